// What the sensors show, against a plain search of the last steps.
#include "aggregator/activity.h"
#include "common/random.h"
#include "tests/support/check.h"

enum { STEPS = 4000, ZONES = 3, CLASSES = 4, HOLD_STEPS = 47 }; // 3 s in steps of 64 ms.

static ClassSet heard_lately(const Frame *frames, int step, int area) {
    ClassSet heard = 0;
    for (int i = step; i >= 0 && i > step - HOLD_STEPS; i--)
        for (int k = 0; k < frames[i].source_count; k++)
            if (area == AREA_SITE || frames[i].sources[k].zones >> area & 1)
                heard |= 1U << frames[i].sources[k].class_number;
    return heard;
}

static void a_sensor_shows_the_last_three_seconds(void **state) {
    (void)state;
    static Frame frames[STEPS];
    static Activity activity;
    Random random = random_seed(7, 0);
    activity_init(&activity, &(Model){.framing.hop = 1024}, &(Site){.zone_count = ZONES});
    int quiet = 0;
    for (int step = 0; step < STEPS; step++) {
        Frame *frame = &frames[step];
        frame->time = (double)(random_bits(&random) % 1000); // The wall clock must not matter.
        frame->source_count = random_bits(&random) % 40 ? 0 : 2;
        for (int i = 0; i < frame->source_count; i++)
            frame->sources[i] = (Source){.class_name = "a class",
                                         .class_number = (int)(random_bits(&random) % CLASSES),
                                         .zones = random_bits(&random) % (1 << ZONES)};
        activity_step(&activity, frame);
        for (int zone = 0; zone <= ZONES; zone++) {
            int area = zone < ZONES ? zone : AREA_SITE;
            ClassSet heard = heard_lately(frames, step, area);
            assert_int_equal(activity_classes(&activity, area), heard);
            assert_int_equal(activity_sounds(&activity, area), heard != 0);
            quiet += !heard;
        }
    }
    assert_in_range(quiet, STEPS / 2, 3 * STEPS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_sensor_shows_the_last_three_seconds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
