// Any bytes are refused with a message, or are a model whose sources have finite places.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "aggregator/fusion.h"
#include "common/memory.h"
#include "common/random.h"
#include "common/simd.h"
#include "node/encoder.h"
#include "tests/fuzz/fuzz.h"

enum { LENGTH_BYTES = 8, MICS = 3, WINDOWS = 3 };

// Where the data section starts, or 0.
static size_t data_start(const uint8_t *data, size_t size) {
    uint64_t length;
    if (size < LENGTH_BYTES)
        return 0;
    memcpy(&length, data, sizeof length);
    return length <= size - LENGTH_BYTES ? LENGTH_BYTES + length : 0;
}

// Without this, no changed weight would get past the checksum.
static void mend_checksum(uint8_t *data, size_t size) {
    static const char key[] = "\"checksum\":\"";
    size_t start = data_start(data, size), digits = 8;
    uint8_t *found = memmem(data, start, key, strlen(key));
    if (!found || found + strlen(key) + digits > data + start)
        return;
    char sum[16];
    snprintf(sum, sizeof sum, "%08lx", crc32_z(0, data + start, size - start));
    memcpy(found + strlen(key), sum, digits);
}

// Finite weights that make the networks overflow, which changed bytes seldom do.
static void plant_extremes(uint8_t *weights, size_t size, unsigned seed) {
    static const float extremes[] = {3e38F, -3e38F, 1e19F, -1e6F, 1e4F, 0};
    Random random = random_seed(seed, 0);
    int count = (int)(size / sizeof(float)), first = random_below(&random, count);
    int end = first + (1 << random_below(&random, 9));
    const float *value = &extremes[random_below(&random, sizeof extremes / sizeof *extremes)];
    for (int i = first; i < end && i < count; i++)
        memcpy(weights + i * sizeof *value, value, sizeof *value);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

// Mostly changes the header, which is a small part of a file, and keeps its stated length right.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    size_t start = data_start(data, size), rest = size - start;
    if (start <= LENGTH_BYTES || size > most || seed % 3 == 0)
        return LLVMFuzzerMutate(data, size, most);
    if (seed % 12 == 1 && rest >= sizeof(float)) {
        plant_extremes(data + start, rest, seed);
        return size;
    }
    memmove(data + most - rest, data + start, rest);
    uint64_t length =
        LLVMFuzzerMutate(data + LENGTH_BYTES, start - LENGTH_BYTES, most - rest - LENGTH_BYTES);
    memcpy(data, &length, sizeof length);
    memmove(data + LENGTH_BYTES + length, data + most - rest, rest);
    return LENGTH_BYTES + length + rest;
}

static void decode(Fusion *fusion, const Layout *layout, const float *vector) {
    size_t size = layout_packed_size(layout);
    uint8_t *packed = NEW(uint8_t, size);
    layout_pack(layout, vector, packed);
    Error error;
    fusion_put(fusion, 0, packed, size,
               &error); // Absurd weights may give a vector that it refuses.
    Frame frame;
    fusion_step(fusion, &frame);
    assert(frame.source_count >= 0 && frame.source_count <= MAX_SOURCES);
    for (const Source *source = frame.sources; source < frame.sources + frame.source_count;
         source++) {
        assert(fabs(vec3_length(source->place) - 1) < 1e-3);
        assert(source->confidence >= 0 && source->confidence <= 1 && isfinite(source->uncertainty));
        assert(!source->class_name ||
               (source->class_confidence >= 0 && source->class_confidence <= 1));
    }
    free(packed);
}

static void run_steps(const Model *model, int mics, Encoder *encoder, Fusion *fusion) {
    Window window = {.valid = model->framing.window, .usable = (1 << mics) - 1};
    float *noise = NEW(float, window.valid + mics);
    float *vector = NEW(float, simd_round_up(layout_size(&encoder->layout)));
    Random random = random_seed(1, 0);
    for (int i = 0; i < window.valid + mics; i++)
        noise[i] = (float)random_uniform(&random, -1, 1);
    for (int mic = 0; mic < mics; mic++)
        window.mics[mic] = noise + mic;
    for (int i = 0; i < WINDOWS; i++)
        if (encoder->step(encoder, &window, vector))
            decode(fusion, &encoder->layout, vector);
    while (encoder->drain && encoder->drain(encoder, vector))
        decode(fusion, &encoder->layout, vector);
    free(noise);
    free(vector);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SiteNode node = {.mic_count = MICS,
                     .mics = {{0.04, 0, 0}, {0, 0.04, 0}, {-0.04, 0, 0}},
                     .rotation = mat3_from_angles(0, 0, 0)};
    Site site = {.node_count = 1, .nodes = &node};
    uint8_t *mended = memcpy(NEW(uint8_t, size), data, size);
    mend_checksum(mended, size);
    Error error = {""};
    Model *model = model_parse(mended, size, &error);
    free(mended);
    if (model && model->family == FAMILY_SELD && !tensors_find(model->tensors, "mics"))
        node = (SiteNode){.mic_count = 4, .ambisonic = true, .rotation = node.rotation};
    Encoder *encoder = model ? encoder_create(model, &site, 0, &error) : NULL;
    Fusion *fusion = encoder ? fusion_create(model, &site, &error) : NULL;
    if (fusion && fusion_join(fusion, 0, &encoder->layout, &error))
        run_steps(model, node.mic_count, encoder, fusion);
    else
        assert(!fusion && error.message[0]);
    fusion_destroy(fusion);
    encoder_destroy(encoder);
    model_destroy(model);
    return 0;
}
