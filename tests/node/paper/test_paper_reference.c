// Holds the paper family to PyTorch's outputs, stage by stage and streamed. The published weights
// are in ../shared, and their cases are skipped where it is absent.
#include "tests/support/check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "aggregator/paper/decoder.h"
#include "aggregator/paper/heads.h"
#include "common/memory.h"
#include "node/paper/gcc.h"
#include "node/paper/network.h"
#include "tests/support/reference.h"

#define SMALL SOURCE_DIR "/tests/data/paper/"
#define PUBLISHED SOURCE_DIR "/../shared/neural-srp/"

static Reference reference;
static struct {
    PaperSettings settings;
    PaperPairs pairs;
    PaperHeads heads;
    Decoder *decoder;
    int frame_count, step_count;
} paper;

static void load_reference(const char *stem) {
    reference = reference_load(stem);
    const Tensors *tensors = reference.model->tensors;
    Error error;
    assert_true(paper_settings_read(tensors, &paper.settings, &error));
    assert_true(paper_array_pairs(reference.site, 0, &paper.pairs, &error));
    assert_true(paper_heads_bind(&paper.heads, tensors, &paper.settings, &error));
    paper.decoder = decoder_create(reference.model, reference.site, &error);
    paper.frame_count = tensors_find(reference.expected, "gcc")->shape[1];
    paper.step_count = tensors_find(reference.expected, "pair_vectors")->shape[1];
}

static const float *expected_values(const char *name) {
    return tensors_find(reference.expected, name)->values;
}

// Compares `count` values with those of a tensor from `first` on, within 1e-4 of its largest.
static void check_values(const char *name, const float *values, size_t first, size_t count) {
    const Tensor *tensor = tensors_find(reference.expected, name);
    assert_true(first + count <= tensor->count);
    float scale = 0;
    for (size_t i = 0; i < tensor->count; i++)
        scale = fmaxf(scale, fabsf(tensor->values[i]));
    for (size_t i = 0; i < count; i++)
        check_near(values[i], tensor->values[first + i], 1e-4 * scale, name, __FILE__, __LINE__);
}

// Gives [pair][frame][lag].
static float *compute_features(void) {
    const Reference *r = &reference;
    ptrdiff_t channels = r->format.channels, length = r->format.frames;
    float *planar = NEW(float, channels *length);
    const float *mics[MAX_MICS];
    for (ptrdiff_t mic = 0; mic < channels; mic++) {
        mics[mic] = planar + mic * length;
        for (ptrdiff_t i = 0; i < length; i++)
            planar[mic * length + i] = r->audio[i * channels + mic];
    }
    ptrdiff_t stride = (ptrdiff_t)paper.frame_count * PAPER_LAGS;
    float *features = NEW(float, paper.pairs.count *stride);
    PaperGcc *gcc =
        paper_gcc_create(&paper.settings, (int)channels, paper.pairs.pairs, paper.pairs.count);
    for (int frame = 0; frame < paper.frame_count; frame++)
        paper_gcc_compute(gcc, mics, frame * paper.settings.hop,
                          features + (ptrdiff_t)frame * PAPER_LAGS, stride);
    paper_gcc_destroy(gcc);
    free(planar);
    return features;
}

static void cut_frames(const float *features, int step, float *frames) {
    int count = paper_network_frames(&paper.settings),
        first = step * paper.settings.pool - !paper.settings.causal;
    memset(frames, 0, sizeof *frames * paper.pairs.count * count * BLOCK_FRAME);
    for (ptrdiff_t pair = 0; pair < paper.pairs.count; pair++)
        for (int frame = first; frame < first + count; frame++, frames += BLOCK_FRAME)
            if (frame >= 0 && frame < paper.frame_count)
                memcpy(frames + 1, features + (pair * paper.frame_count + frame) * PAPER_LAGS,
                       PAPER_LAGS * sizeof *frames);
}

static void check_stages(void) {
    const Reference *r = &reference;
    size_t pairs = paper.pairs.count, width = paper.settings.width, steps = paper.step_count;
    check_values("pair_metadata", (const float *)paper.pairs.coordinates, 0,
                 pairs * PAPER_COORDINATES);
    float *features = compute_features();
    check_values("gcc", features, 0, pairs * paper.frame_count * PAPER_LAGS);
    Error error;
    PaperNetwork *network =
        paper_network_create(r->model->tensors, &paper.settings, paper.pairs.count,
                             (const float *)paper.pairs.coordinates, &error);
    assert_non_null(network);
    float *frames = NEW(float, pairs *paper_network_frames(&paper.settings) * BLOCK_FRAME);
    float *all = NEW(float, pairs *steps *width);
    for (int call = 0, step = -r->model->framing.delay; step < paper.step_count; call++, step++) {
        cut_frames(features, call, frames);
        const float *vectors = paper_network_step(network, call < paper.step_count ? frames : NULL);
        assert_int_equal(vectors != NULL, step >= 0);
        for (size_t pair = 0; vectors && pair < pairs; pair++)
            memcpy(all + (pair * steps + step) * width, vectors + pair * width,
                   width * sizeof *all);
    }
    check_values("pair_vectors", all, 0, pairs * steps * width);
    paper_network_destroy(network);
    free(features);
    free(frames);
    free(all);
}

static void check_outputs(const PaperHeads *heads, const float *sum, size_t step) {
    PaperTrack tracks[PAPER_MAX_TRACKS];
    paper_heads_apply(heads, sum, tracks);
    for (size_t count = paper.settings.sources, i = 0; i < count; i++) {
        Vec3 way = tracks[i].direction;
        check_values("direction", (float[]){(float)way.x, (float)way.y, (float)way.z},
                     3 * (step * count + i), 3);
        check_values("activity_logit", &(float){(float)tracks[i].logit}, step * count + i, 1);
    }
}

static void check_frame(Decoder *decoder, const float *sum, ptrdiff_t step) {
    const PaperSettings *settings = &paper.settings;
    Frame frame;
    decoder->step(decoder, &sum, &frame);
    int count = 0;
    for (ptrdiff_t i = 0, row = step * settings->sources; i < settings->sources; i++, row++) {
        if (settings->activity && expected_values("activity_logit")[row] < 0)
            continue;
        const float *way = expected_values("direction") + 3 * row;
        assert_true(count < frame.source_count);
        assert_int_equal(frame.sources[count].id, i);
        assert_near(vec3_angle(frame.sources[count++].place, (Vec3){way[0], way[1], way[2]}), 0,
                    0.1);
    }
    assert_int_equal(frame.source_count, count);
}

static void check_step(const float *sum, int step) {
    check_outputs(&paper.heads, sum, step);
    check_frame(paper.decoder, sum, step);
}

static void check_streamed(int largest_block) {
    assert_int_equal(reference_stream(&reference, paper.decoder, largest_block, check_step),
                     paper.step_count);
}

static void matches_pytorch(void **state) {
    const char *stem = *state;
    bool published = strstr(stem, PUBLISHED);
    if (published && access(PUBLISHED, F_OK) != 0)
        skip();
    load_reference(stem);
    if (published) // They are large, and the small models try every instruction set.
        check_stages();
    else
        check_each_simd(check_stages);
    check_streamed(published ? 5000 : 1);
    if (!published)
        check_streamed(100000);
    paper_heads_release(&paper.heads);
    decoder_destroy(paper.decoder);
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
        {"small, pooled", matches_pytorch, .initial_state = SMALL "pooled"},
        {"small, causal", matches_pytorch, .initial_state = SMALL "causal"},
#ifndef __aarch64__ // One is slow enough under emulation.
        {"published omni", matches_pytorch, .initial_state = PUBLISHED "omni"},
#endif
        {"published rand", matches_pytorch, .initial_state = PUBLISHED "rand"},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
