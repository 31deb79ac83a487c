#include "node/correlation.h"

#include "node/cross_lanes.h"

typedef struct {
    float real[GROUPS], imaginary[GROUPS];
} GroupSums;

// A compact pair's phase hardly turns within a group, so its bins are summed before steering.
static void sum_groups(const Spectrum *first, const Spectrum *second, GroupSums *sums) {
    enum { ABREAST = 2 }; // Vectors, whose eight sums are in flight together.
    for (int group = 0; group < GROUPS; group += ABREAST * LANES) {
        Lanes parts[ABREAST][4] = {0};
        UNROLL for (int row = 0; row < STEP_BINS; row += GROUPS) {
            UNROLL for (int i = 0; i < ABREAST; i++) {
                ComplexLanes a = spectrum_lanes(first, row + group + i * LANES);
                ComplexLanes b = spectrum_lanes(second, row + group + i * LANES);
                parts[i][0] += a.real * b.real;
                parts[i][1] += a.imaginary * b.imaginary;
                parts[i][2] += a.imaginary * b.real;
                parts[i][3] += a.real * b.imaginary;
            }
        }
        UNROLL for (ptrdiff_t i = 0; i < ABREAST; i++) {
            lanes_store(sums->real + group + i * LANES, parts[i][0] + parts[i][1]);
            lanes_store(sums->imaginary + group + i * LANES, parts[i][2] - parts[i][3]);
        }
    }
}

// halves[0] runs from the first lag to the middle, halves[1] from the last lag to the middle.
static void steer_bands(const GroupSums *sums, const LagTable *table, const float *gains,
                        float halves[2][BANDS][HALF_LAGS]) {
    for (int band = 0; band < BANDS; band++) {
        for (int lag = 0; lag < HALF_LAGS; lag += LANES) {
            Lanes even = {0}, odd = {0};
            UNROLL for (int i = 0; i < BAND_GROUPS; i++) {
                int group = band * BAND_GROUPS + i;
                even += sums->real[group] * lanes_load(&table->cosine[group][lag]);
                odd += sums->imaginary[group] * lanes_load(&table->sine[group][lag]);
            }
            lanes_store(&halves[0][band][lag], gains[band] * (even + odd));
            lanes_store(&halves[1][band][lag], gains[band] * (even - odd));
        }
    }
}

void SIMD(correlation_compute)(const Spectrum *first, const Spectrum *second, const LagTable *table,
                               const float *gains, float *out) {
    GroupSums sums;
    float halves[2][BANDS][HALF_LAGS];
    sum_groups(first, second, &sums);
    steer_bands(&sums, table, gains, halves);
    for (ptrdiff_t lag = 0; lag < HALF_LAGS; lag += 4) {
        for (int band = 0; band < BANDS; band += 4) {
            Quad near[4], far[4];
            quads_load_transposed(&halves[0][band][lag], HALF_LAGS, near);
            quads_load_transposed(&halves[1][band][lag], HALF_LAGS, far);
            UNROLL for (int i = 0; i < 4; i++) {
                quad_store(out + (lag + i) * CHANNELS + band, near[i]);
                quad_store(out + (LAGS - 1 - lag - i) * CHANNELS + band, far[i]);
            }
        }
    }
}
