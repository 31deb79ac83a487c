#include "node/seld/features.h"

#include <stdlib.h>

#include "common/memory.h"
#include "node/spectra.h"

struct SeldFeatures {
    float taper[SELD_FRAME];
    int mic_count;
    bool logarithm;
    const float *mean, *scale;
    Fft *fft;
    float *values; // Shaped as `mean`.
};

SeldFeatures *seld_features_create(int mic_count, bool logarithm, const float *mean,
                                   const float *scale) {
    SeldFeatures *features = NEW(SeldFeatures, 1);
    *features = (SeldFeatures){.mic_count = mic_count,
                               .logarithm = logarithm,
                               .mean = mean,
                               .scale = scale,
                               .fft = fft_create(SELD_FRAME),
                               .values = NEW(float, 2 * mic_count * SELD_BINS)};
    fft_hann(features->taper, SELD_FRAME);
    return features;
}

void seld_features_destroy(SeldFeatures *features) {
    if (!features)
        return;
    fft_destroy(features->fft);
    free(features->values);
    free(features);
}

void seld_features_compute(SeldFeatures *features, const float *const *mics, int start, float *out,
                           ptrdiff_t stride) {
    Fft *fft = features->fft;
    float *values = features->values;
    int mic_count = features->mic_count;
    for (ptrdiff_t mic = 0; mic < mic_count; mic++) {
        SIMD_CALL(spectrum_taper)(mics[mic] + start, features->taper, SELD_FRAME, fft->samples);
        fft_forward(fft);
        SIMD_CALL(seld_features_polar)
        (fft->spectrum + 2, features->logarithm, values + mic * SELD_BINS,
         values + (mic_count + mic) * SELD_BINS);
    }
    SIMD_CALL(seld_features_standardise)
    (values, features->mean, features->scale, 2 * mic_count * SELD_BINS);
    for (ptrdiff_t bin = 0; bin < SELD_BINS; bin++)
        for (ptrdiff_t input = 0; input < 2L * mic_count; input += 2) {
            out[bin * stride + input] = values[input * SELD_BINS + bin];
            out[bin * stride + input + 1] = values[(input + 1) * SELD_BINS + bin];
        }
}
