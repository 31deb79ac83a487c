// SELDnet's input: each channel's magnitude and phase, standardised bin by bin.
#pragma once

#include "common/seld.h"
#include "common/simd.h"

typedef struct SeldFeatures SeldFeatures;

// `mean` and `scale` are [2 * mic_count][SELD_BINS], magnitudes first, and must outlive the result.
SeldFeatures *seld_features_create(int mic_count, bool logarithm, const float *mean,
                                   const float *scale);
void seld_features_destroy(SeldFeatures *features);

// From the SELD_FRAME samples of each microphone that begin at `start`. Each bin's 2 * mic_count
// values go to `out`, `stride` floats after those of the bin before.
void seld_features_compute(SeldFeatures *features, const float *const *mics, int start, float *out,
                           ptrdiff_t stride);

// Kernels. `bins` is SELD_BINS complex numbers, interleaved.
SIMD_DECLARE(void, seld_features_polar,
             (const float *bins, bool logarithm, float *magnitudes, float *phases));
SIMD_DECLARE(void, seld_features_standardise,
             (float *values, const float *mean, const float *scale, int count));
