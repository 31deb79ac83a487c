// Holds the SELDnet family to PyTorch's outputs, from the samples to the sources.
#include "tests/support/check.h"

#include "aggregator/decoder.h"
#include "common/seld.h"
#include "tests/support/reference.h"

#define SMALL SOURCE_DIR "/tests/data/seld/"
#define TOLERANCE 1e-4

static Reference reference;
static Decoder *decoder;
static double worst;

static const float *expected(const char *name, ptrdiff_t step, int size) {
    const Tensor *tensor = tensors_find(reference.expected, name);
    assert_true(step < tensor->shape[0]);
    return tensor->values + step * size;
}

static void check_output(double value, double wanted) {
    assert_near(value, wanted, TOLERANCE);
    worst = fmax(worst, fabs(value - wanted));
}

static void check_step(const float *vector, int step) {
    int classes = reference.model->classes.count, count = 0;
    const float *activity = expected("activity", step, classes);
    const float *way = expected("direction", step, 3 * classes);
    for (int i = 0; i < 3 * classes; i++)
        check_output(tanhf(vector[classes + i]), way[i]);
    Frame frame;
    decoder->step(decoder, &vector, &frame);
    for (int label = 0; label < classes; label++, way += 3) {
        check_output(1 / (1 + expf(-vector[label])), activity[label]);
        if (activity[label] <= 0.5)
            continue;
        assert_true(count < frame.source_count);
        const Source *source = &frame.sources[count++];
        assert_int_equal(source->class_number, label);
        assert_near(source->confidence, activity[label], TOLERANCE);
        if (!source->unobserved)
            assert_near(vec3_angle(source->place, (Vec3){way[0], way[1], way[2]}), 0, 0.1);
    }
    assert_int_equal(frame.source_count, count);
}

static void check_in_blocks(int largest_block) {
    assert_int_equal(reference_stream(&reference, decoder, largest_block, check_step),
                     tensors_find(reference.expected, "activity")->shape[0]);
}

static void check_at_once(void) {
    check_in_blocks(100000);
}

static void matches_pytorch(void **state) {
    reference = reference_load(*state);
    Error error;
    decoder = decoder_create(reference.model, reference.site, &error);
    assert_non_null(decoder);
    worst = 0;
    check_each_simd(check_at_once);
    check_in_blocks(100);
    print_message("largest difference: %.1e\n", worst);
    decoder_destroy(decoder);
    reference_release(&reference);
}

// With an argument, checks that model alone: the path of what training wrote, without its ending.
int main(int count, char **arguments) {
    if (count == 2) {
        const struct CMUnitTest given[] = {
            cmocka_unit_test_prestate(matches_pytorch, arguments[1])};
        return cmocka_run_group_tests(given, NULL, NULL);
    }
    const struct CMUnitTest tests[] = {
        {"Ambisonics, recurrent", matches_pytorch, .initial_state = SMALL "ambisonic"},
        {"an array, no recurrent layers", matches_pytorch, .initial_state = SMALL "array"},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
