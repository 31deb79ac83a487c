#include "node/paper/gcc.h"

#include "common/lanes.h"

void SIMD(gcc_fold)(const float *low, const float *high, int bins, ptrdiff_t size, float *folded) {
    ptrdiff_t k = 0;
    for (; k + LANES <= bins; k += LANES) {
        const float *rising = low + 2 * k, *falling = high - 2 * (k + LANES - 1);
        Lanes a = lanes_load(rising), b = lanes_load(rising + LANES);
        Lanes c = lanes_load(falling), d = lanes_load(falling + LANES);
        lanes_store(folded + k, lanes_evens(a, b));
        lanes_store(folded + size + k, lanes_odds(a, b));
        lanes_store(folded + 2 * size + k, lanes_reverse(lanes_evens(c, d)));
        lanes_store(folded + 3 * size + k, lanes_reverse(lanes_odds(c, d)));
    }
    for (; k < bins; k++) {
        folded[k] = low[2 * k];
        folded[size + k] = low[2 * k + 1];
        folded[2 * size + k] = high[-2 * k];
        folded[3 * size + k] = high[1 - 2 * k];
    }
}

void SIMD(gcc_whiten)(float *folded, ptrdiff_t size) {
    for (float *real = folded; real < folded + GCC_PLANES * size; real += 2 * size) {
        for (ptrdiff_t k = 0; k < size; k += LANES) {
            Lanes x = lanes_load(real + k), y = lanes_load(real + size + k);
            Lanes gain = 1 / (lanes_sqrt(x * x + y * y) + 1e-8F);
            lanes_store(real + k, x * gain);
            lanes_store(real + size + k, y * gain);
        }
    }
}

INLINE void cross_bins(const float *a, const float *b, ptrdiff_t size, Lanes *real,
                       Lanes *imaginary) {
    Lanes ax = lanes_load(a), ay = lanes_load(a + size);
    Lanes bx = lanes_load(b), by = lanes_load(b + size);
    *real = ax * bx + ay * by;
    *imaginary = ay * bx - ax * by;
}

float SIMD(gcc_cross)(const float *a, const float *b, ptrdiff_t size, float *planes) {
    Lanes sum = {0};
    for (ptrdiff_t k = 0; k < size; k += LANES) {
        Lanes low_x, low_y, high_x, high_y;
        cross_bins(a + k, b + k, size, &low_x, &low_y);
        cross_bins(a + 2 * size + k, b + 2 * size + k, size, &high_x, &high_y);
        sum += low_x + high_x;
        lanes_store(planes + k, low_x + high_x);
        lanes_store(planes + size + k, low_x - high_x);
        lanes_store(planes + 2 * size + k, low_y - high_y);
        lanes_store(planes + 3 * size + k, low_y + high_y);
    }
    return lanes_sum(sum);
}
