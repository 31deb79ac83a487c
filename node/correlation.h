// A compact pair's weighted cross-correlation over one step, by band and by angle to its axis.
#pragma once

#include "node/spectra.h"

// Lag k stands for a source at (k + 0.5) / LAGS of a half turn from the axis, which points from the
// pair's second microphone to its first.
enum { LAGS = 32, HALF_LAGS = LAGS / 2 };
// Each resolution gives BANDS equal bands; channel = resolution * BANDS + band.
enum { BANDS = 8, BAND_GROUPS = GROUPS / BANDS, CHANNELS = RESOLUTIONS * BANDS };

// The phase of each group at the first half of the lags; the other half mirrors it.
typedef struct {
    float cosine[GROUPS][HALF_LAGS], sine[GROUPS][HALF_LAGS];
} LagTable;

static inline double lag_cosine(int lag) {
    return cos(M_PI * (lag + 0.5) / LAGS);
}

// For microphones `spacing` metres apart.
void lag_table_init(LagTable *table, Resolution resolution, double spacing);

// From whitened spectra to the first BANDS values of LAGS rows of CHANNELS. Each band is multiplied
// by its gain.
SIMD_DECLARE(void, correlation_compute,
             (const Spectrum *first, const Spectrum *second, const LagTable *table,
              const float *gains, float *out));
