#include "node/seld/encoder.h"

#include <stdlib.h>

#include "common/memory.h"
#include "node/seld/features.h"
#include "node/seld/network.h"

typedef struct {
    Encoder base;
    SeldSettings settings;
    SeldFeatures *features;
    SeldNetwork *network;
    int heard;           // Frames of the sequence that is being collected.
    int computed, given; // And of the one before it.
} SeldEncoder;

static void end_sequence(SeldEncoder *encoder) {
    seld_network_end(encoder->network);
    encoder->computed = encoder->heard;
    encoder->heard = encoder->given = 0;
}

static bool give(SeldEncoder *encoder, float *vector) {
    if (encoder->given == encoder->computed)
        return false;
    seld_network_output(encoder->network, encoder->given++, vector);
    return true;
}

// The network knows one array, so it takes every microphone, usable or not.
static bool step(Encoder *base, const Window *window, float *vector) {
    SeldEncoder *encoder = (SeldEncoder *)base;
    if (window->valid < SELD_FRAME)
        return false;
    ptrdiff_t stride;
    float *input = seld_network_add(encoder->network, &stride);
    seld_features_compute(encoder->features, window->mics, 0, input, stride);
    if (++encoder->heard == encoder->settings.sequence)
        end_sequence(encoder);
    return give(encoder, vector);
}

static bool drain(Encoder *base, float *vector) {
    SeldEncoder *encoder = (SeldEncoder *)base;
    if (encoder->given == encoder->computed && encoder->heard)
        end_sequence(encoder);
    return give(encoder, vector);
}

static void destroy(Encoder *base) {
    SeldEncoder *encoder = (SeldEncoder *)base;
    seld_features_destroy(encoder->features);
    seld_network_destroy(encoder->network);
    free(encoder);
}

static SeldFeatures *bind_features(const Tensors *tensors, const SeldSettings *settings,
                                   Error *error) {
    int shape[] = {2 * settings->mic_count, SELD_BINS};
    const float *mean = tensors_bind(tensors, "mean", 2, shape, error);
    const float *scale = mean ? tensors_bind(tensors, "scale", 2, shape, error) : NULL;
    return scale ? seld_features_create(settings->mic_count, settings->logarithm, mean, scale)
                 : NULL;
}

Encoder *seld_encoder_create(const Model *model, Error *error) {
    SeldEncoder *encoder = NEW(SeldEncoder, 1);
    int classes = model->classes.count;
    encoder->base = (Encoder){.layout.plain = SELD_CLASS_VALUES * classes,
                              .step = step,
                              .drain = drain,
                              .destroy = destroy};
    if (seld_settings_read(model->tensors, &encoder->settings, error))
        encoder->features = bind_features(model->tensors, &encoder->settings, error);
    if (encoder->features)
        encoder->network = seld_network_create(model->tensors, &encoder->settings, classes, error);
    if (encoder->network)
        return &encoder->base;
    destroy(&encoder->base);
    return NULL;
}
