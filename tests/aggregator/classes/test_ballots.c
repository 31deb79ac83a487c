#include "tests/support/check.h"

#include "aggregator/classes/ballots.h"
#include "common/class_vector.h"
#include "common/random.h"

enum { DOG, CAT, OTHER, EMPTY, NODES = 4 };
static const ClassNames CLASSES = {3, {"dog", "cat", "other"}};

// Some steps of one track, about which every node gives one answer. Returns the last frame.
static Frame hear(Ballots *ballots, bool in_room, int64_t track, int answer, int steps) {
    float guess[] = {-4, -4, -4, -4};
    guess[answer] = -0.06F;
    Frame frame = {0};
    while (steps-- > 0) {
        Poll poll = {0};
        for (int node = 0; node < NODES; node++)
            poll_add(&poll, guess, CLASSES.count, 1, 1);
        frame = (Frame){.positions = in_room,
                        .source_count = 1,
                        .sources = {{.id = track, .confidence = 0.95}}};
        ballots_step(ballots, &poll, &CLASSES, &frame);
    }
    return frame;
}

static void a_passing_mistake_changes_nothing(void **state) {
    (void)state;
    Ballots ballots = {0};
    Source dog = hear(&ballots, true, 7, DOG, 30).sources[0];
    assert_string_equal(dog.class_name, "dog");
    assert_true(dog.class_confidence > 0.9);
    Source later = hear(&ballots, true, 7, CAT, 4).sources[0];
    assert_int_equal(later.class_number, DOG);
    assert_int_equal(later.id, dog.id);
}

static void another_sound_gets_its_class_soon_and_in_a_room_a_new_id(void **state) {
    (void)state;
    for (int in_room = 0; in_room < 2; in_room++) {
        Ballots ballots = {0};
        Source dog = hear(&ballots, in_room, 7, DOG, 200).sources[0];
        Source cat = hear(&ballots, in_room, 7, CAT, 12).sources[0];
        assert_int_equal(cat.class_number, CAT);
        assert_int_equal(cat.id != dog.id, in_room);
    }
}

static void a_track_keeps_its_id_and_class_while_others_sound(void **state) {
    (void)state;
    Ballots ballots = {0};
    Source dog = hear(&ballots, true, 1, DOG, 30).sources[0];
    for (int track = 2; track < 30; track++)
        assert_int_equal(hear(&ballots, true, track, CAT, 1).sources[0].class_number, CAT);
    Source again = hear(&ballots, true, 1, OTHER, 1).sources[0];
    assert_int_equal(again.id, dog.id);
    assert_int_equal(again.class_number, DOG);
}

static void an_empty_place_is_withheld_until_something_sounds_there(void **state) {
    (void)state;
    Ballots ballots = {0};
    Source dog = hear(&ballots, true, 1, DOG, 30).sources[0];
    assert_int_equal(hear(&ballots, true, 1, EMPTY, 1).source_count, 1);
    assert_int_equal(hear(&ballots, true, 1, EMPTY, 4).source_count, 0);
    Frame back = hear(&ballots, true, 1, DOG, 5);
    assert_int_equal(back.source_count, 1);
    assert_int_equal(back.sources[0].id, dog.id);
}

static void any_guesses_give_classes_and_distinct_ids(void **state) {
    (void)state;
    Ballots ballots = {0};
    Random random = random_seed(1, 0);
    for (int step = 0; step < 2000; step++) {
        Frame frame = {.positions = true, .source_count = random_below(&random, MAX_SOURCES + 1)};
        Poll polls[MAX_SOURCES] = {0};
        for (int i = 0; i < frame.source_count; i++) {
            frame.sources[i] =
                (Source){.id = 1 + i + MAX_SOURCES * random_below(&random, 6), .confidence = 1};
            float guess[EMPTY + 1];
            for (int k = 0; k <= EMPTY; k++)
                guess[k] =
                    (float)(random_uniform(&random, -1, 0.5) * random_scale(&random, 1e-3, 1e9));
            if (random_below(&random, 4))
                poll_add(&polls[i], guess, CLASSES.count, (float)random_uniform(&random, 0, 1), 8);
        }
        ballots_step(&ballots, polls, &CLASSES, &frame);
        for (const Source *source = frame.sources; source < frame.sources + frame.source_count;
             source++) {
            assert_near(source->class_confidence, 0.5, 0.5);
            assert_ptr_equal(source->class_name, CLASSES.names[source->class_number]);
            for (const Source *other = frame.sources; other < source; other++)
                assert_int_not_equal(other->id, source->id);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_passing_mistake_changes_nothing),
        cmocka_unit_test(another_sound_gets_its_class_soon_and_in_a_room_a_new_id),
        cmocka_unit_test(a_track_keeps_its_id_and_class_while_others_sound),
        cmocka_unit_test(an_empty_place_is_withheld_until_something_sounds_there),
        cmocka_unit_test(any_guesses_give_classes_and_distinct_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
