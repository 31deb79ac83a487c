#include "tools/bench/kernels.h"

#include <stdlib.h>

#include "aggregator/view.h"
#include "common/dense.h"
#include "common/memory.h"
#include "common/stopwatch.h"
#include "node/steered/mask.h"
#include "node/steered/pair_network.h"

// Each takes zeros to work on and a place for its results, and returns its multiply-adds.
typedef double Kernel(const float *zeros, float *out);
enum { SCRATCH_FLOATS = 1 << 16 };

static double spin(const float *zeros, float *out) {
    *out = *zeros;
    return SIMD_CALL(kernels_spin)(out);
}

static double multiply(const float *zeros, float *out, int rows, int depth, int columns) {
    Dense layer = {depth,          columns, columns, (float *)zeros + SCRATCH_FLOATS / 2,
                   (float *)zeros, true,    0};
    dense_apply(&layer, zeros, depth, rows, out);
    return (double)rows * depth * columns;
}

static double small_product(const float *zeros, float *out) {
    return multiply(zeros, out, LAGS / 2, 4 * CHANNELS, PAIR_WIDTH);
}

static double large_product(const float *zeros, float *out) {
    return multiply(zeros, out, 96, 128, 128);
}

static double correlate(const float *zeros, float *out) {
    const Spectrum *spectra = (const Spectrum *)zeros;
    const LagTable *table = (const LagTable *)(spectra + 2);
    SIMD_CALL(correlation_compute)(spectra, spectra + 1, table, zeros, out);
    return 4.0 * STEP_BINS + 2.0 * GROUPS * HALF_LAGS;
}

static double weigh(const float *zeros, float *out) {
    SIMD_CALL(mask_weigh_bins)(zeros, 0, zeros + 1024, zeros + 8192, out);
    return (double)BINS * MASK_WIDTH * BIN_LAYER_ROW;
}

static double synthesise(const float *zeros, float *out) {
    SIMD_CALL(view_synthesise)((const MapTables *)zeros, zeros, out);
    return MAP_COLUMNS * (HARMONICS + MAP_ROWS * (2.0 * HARMONIC_ORDER + 1));
}

// The best of several short runs, as other work on the machine can only slow one down.
static double best_rate(Kernel *kernel, const float *zeros, float *out) {
    double best = 0;
    for (int run = 0; run < 20; run++) {
        double start = stopwatch_now(), work = 0;
        while (work < 2e7)
            work += kernel(zeros, out);
        best = fmax(best, work / (stopwatch_now() - start));
    }
    return best;
}

void kernels_measure(KernelRate rates[KERNEL_RATES]) {
    static const struct {
        const char *name;
        Kernel *kernel;
    } kernels[KERNEL_RATES] = {{"peak", spin},
                               {"product 16x64x32", small_product},
                               {"product 96x128x128", large_product},
                               {"correlation", correlate},
                               {"mask", weigh},
                               {"sphere map", synthesise}};
    float *zeros = NEW(float, SCRATCH_FLOATS), *out = NEW(float, SCRATCH_FLOATS);
    for (int i = 0; i < KERNEL_RATES; i++)
        rates[i] = (KernelRate){kernels[i].name, best_rate(kernels[i].kernel, zeros, out)};
    free(zeros);
    free(out);
}
