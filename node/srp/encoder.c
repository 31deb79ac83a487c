#include "node/srp/encoder.h"

#include <stdlib.h>

#include "common/memory.h"
#include "node/pairs.h"
#include "node/steering.h"

#define SMOOTHING 0.9F   // What a step keeps of the one before.
#define BEST_SPACING 0.1 // Metres.
// Beyond this, even the lowest band is finer than the harmonics can hold.
#define MAX_SPACING 1.0

typedef struct {
    Pair pair;
    LagTable table;
    Axis axis;
    float gains[BANDS];
} SrpPair;

typedef struct {
    Encoder base;
    int window;
    Spectra *spectra;
    float weights[STEP_BINS];
    Steering steering;
    float smoothed[HARMONICS];
    int pair_count;
    SrpPair *pairs;
} SrpEncoder;

static void pair_init(SrpPair *pair, const SiteNode *node, Pair mics) {
    Vec3 span = pair_span(node, mics);
    pair->pair = mics;
    lag_table_init(&pair->table, LONG_FRAMES, vec3_length(span));
    axis_init(&pair->axis, span);
    // A band whose phase turns further over the sphere than the harmonics' order is left out.
    double turn_per_band = M_PI * SAMPLE_RATE / BANDS * vec3_length(span) / SOUND_SPEED;
    int bands = (int)fmin(BANDS, fmax(1, HARMONIC_ORDER / turn_per_band + 0.5));
    for (int band = 0; band < bands; band++)
        pair->gains[band] = (float)BANDS / (float)(bands * STEP_BINS);
}

static void add_pair(SrpEncoder *encoder, const SrpPair *pair) {
    const Spectrum *mics = encoder->spectra->mics;
    float correlations[LAGS][CHANNELS], curve[LAGS] = {0};
    SIMD_CALL(correlation_compute)
    (&mics[pair->pair.first], &mics[pair->pair.second], &pair->table, pair->gains,
     (float *)correlations);
    for (int band = 0; band < BANDS; band++)
        for (int lag = 0; lag < LAGS; lag++)
            curve[lag] += correlations[lag][band];
    steering_add(&encoder->steering, &pair->axis, curve, 1);
}

static bool step(Encoder *base, const Window *window, float *vector) {
    SrpEncoder *encoder = (SrpEncoder *)base;
    spectra_compute(encoder->spectra, window, encoder->window);
    spectra_whiten(encoder->spectra, encoder->weights);
    int used = 0;
    for (const SrpPair *pair = encoder->pairs; pair < encoder->pairs + encoder->pair_count;
         pair++) {
        if (pair_usable(pair->pair, window->usable)) {
            add_pair(encoder, pair);
            used++;
        }
    }
    steering_finish(&encoder->steering, used ? (1 - SMOOTHING) / (float)used : 0, vector);
    for (int i = 0; i < HARMONICS; i++)
        encoder->smoothed[i] = vector[i] += used ? SMOOTHING * encoder->smoothed[i] : 0;
    vector[0] = 0; // The mean tells no direction.
    return true;
}

static void destroy(Encoder *base) {
    SrpEncoder *encoder = (SrpEncoder *)base;
    spectra_destroy(encoder->spectra);
    steering_release(&encoder->steering);
    free(encoder->pairs);
    free(encoder);
}

Encoder *srp_encoder_create(const Model *model, const Site *site, int node, Error *error) {
    const SiteNode *own = &site->nodes[node];
    if (pairs_aperture(own) > MAX_SPACING) {
        error_set(error,
                  "node '%s' is %.1f m across, and SRP-PHAT takes arrays of up to %g m: use the "
                  "built-in model",
                  own->name, pairs_aperture(own), MAX_SPACING);
        return NULL;
    }
    SrpEncoder *encoder = NEW(SrpEncoder, 1);
    encoder->base = (Encoder){.layout.harmonics = HARMONICS, .step = step, .destroy = destroy};
    encoder->window = model->framing.window;
    encoder->spectra = spectra_create(LONG_FRAMES, own->mic_count);
    steering_init(&encoder->steering);
    for (int i = 0; i < STEP_BINS; i++)
        encoder->weights[i] = 1;
    Pair pairs[MAX_PAIRS];
    encoder->pair_count = pairs_choose(own, BEST_SPACING, MAX_PAIRS, pairs);
    encoder->pairs = NEW(SrpPair, encoder->pair_count);
    for (int i = 0; i < encoder->pair_count; i++)
        pair_init(&encoder->pairs[i], own, pairs[i]);
    return &encoder->base;
}
