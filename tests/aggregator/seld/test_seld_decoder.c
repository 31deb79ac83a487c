#include "tests/support/check.h"

#include "aggregator/seld/decoder.h"
#include "common/random.h"
#include "common/seld.h"

static SiteNode node;
static Model model;

static Decoder *create(int classes) {
    node = (SiteNode){.mic_count = 4, .ambisonic = true, .rotation = mat3_from_angles(0, 0, 0)};
    model = (Model){.family = FAMILY_SELD, .classes.count = classes};
    return seld_decoder_create(&model, &(Site){.node_count = 1, .nodes = &node});
}

// The id of the only class's source, or -1.
static int64_t id_after(Decoder *decoder, const float *vector) {
    Frame frame = {0};
    decoder->step(decoder, &vector, &frame);
    return frame.source_count ? frame.sources[0].id : -1;
}

static void an_id_lasts_from_onset_to_offset(void **state) {
    (void)state;
    const float on[] = {2, 1, 0, 0}, off[] = {0, 1, 0, 0};
    const float *vectors[] = {off, on, on, NULL, on, off, on};
    const int64_t ids[] = {-1, 0, 0, -1, 0, -1, 1};
    Decoder *decoder = create(1);
    for (size_t i = 0; i < COUNT(ids); i++)
        assert_int_equal(id_after(decoder, vectors[i]), ids[i]);
    decoder_destroy(decoder);
}

static void a_full_frame_keeps_the_likeliest(void **state) {
    (void)state;
    Decoder *decoder = create(MAX_CLASSES);
    Random random = random_seed(1, 0);
    for (int trial = 0; trial < 300; trial++) {
        float vector[SELD_CLASS_VALUES * MAX_CLASSES] = {0};
        int active = 0;
        for (int label = 0; label < MAX_CLASSES; label++) {
            vector[label] = (float)(3 - random_below(&random, 1 + trial / 10)); // With many ties.
            active += vector[label] > 0;
        }
        Frame frame = {0};
        decoder->step(decoder, &(const float *){vector}, &frame);
        assert_int_equal(frame.source_count, active < MAX_SOURCES ? active : MAX_SOURCES);
        float least = INFINITY;
        for (int i = 0; i < frame.source_count; i++) {
            assert_near(vec3_length(frame.sources[i].place), 1, 1e-9);
            least = fminf(least, vector[frame.sources[i].class_number]);
            vector[frame.sources[i].class_number] = 0;
        }
        for (int label = 0; label < MAX_CLASSES; label++)
            assert_true(vector[label] <= least);
    }
    decoder_destroy(decoder);
}

static void vectors_of_another_size_are_refused(void **state) {
    (void)state;
    Decoder *decoder = create(3);
    Error error;
    assert_false(decoder->join(decoder, 0, &(Layout){.plain = 8}, &error));
    assert_error_says(&error, "12 plain numbers");
    decoder_destroy(decoder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_lasts_from_onset_to_offset),
        cmocka_unit_test(a_full_frame_keeps_the_likeliest),
        cmocka_unit_test(vectors_of_another_size_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
