#include "node/paper/winograd.h"

#include "node/paper/pool_lanes.h"
#include "node/paper/winograd_lanes.h"

// The sum of every other input, weighted by a polynomial whose leading coefficient is 1.
INLINE Lanes weigh(const float *polynomial, int degree, const Lanes *inputs) {
    Lanes sum = inputs[2 * (ptrdiff_t)degree];
    UNROLL for (ptrdiff_t i = 0; i < degree; i++) sum += polynomial[i] * inputs[2 * i];
    return sum;
}

void SIMD(winograd_spread)(const WinogradPoints *points, const float *before, const float *lags,
                           const float *after, ptrdiff_t lag_stride, ptrdiff_t channels,
                           float *values, ptrdiff_t stride) {
    for (ptrdiff_t c = 0; c < channels; c += LANES) {
        Lanes inputs[WINOGRAD_POINTS];
        inputs[0] = lanes_load(before + c);
        UNROLL for (int i = 0; i < WINOGRAD_TILE; i++) inputs[i + 1] =
            lanes_load(lags + i * lag_stride + c);
        inputs[WINOGRAD_TILE + 1] = lanes_load(after + c);
        UNROLL for (ptrdiff_t r = 0; r < WINOGRAD_RADII; r++) {
            Lanes even = weigh(points->others[r], WINOGRAD_RADII - 1, inputs + 2);
            Lanes odd = weigh(points->others[r], WINOGRAD_RADII - 1, inputs + 1) * points->radii[r];
            lanes_store(values + 2 * r * stride + c, even + odd);
            lanes_store(values + (2 * r + 1) * stride + c, even - odd);
        }
        lanes_store(values + WINOGRAD_ZERO * stride + c,
                    weigh(points->all, WINOGRAD_RADII, inputs));
        lanes_store(values + WINOGRAD_INFINITE * stride + c,
                    weigh(points->all, WINOGRAD_RADII, inputs + 1));
    }
}

void SIMD(winograd_gather)(const WinogradPoints *points, const Block *block, const float *values,
                           ptrdiff_t stride, float *out) {
    for (ptrdiff_t c = 0, channels = block->channels; c < channels; c += LANES) {
        Lanes sums[WINOGRAD_TILE];
        winograd_tile(points, values + c, stride, lanes_load(block->bias + c), sums);
        UNROLL for (int i = 0; i < WINOGRAD_TILE; i += 2) {
            lanes_store(out + i / 2 * channels + c,
                        lanes_rectify_pool(sums[i], sums[i + 1], block->slope));
        }
    }
}

void SIMD(winograd_split_even)(const float *input, float *even, const float *odd, ptrdiff_t size,
                               float *terms) {
    for (ptrdiff_t i = 0; i < size; i += LANES) {
        Lanes d0 = lanes_load(even + i), d1 = lanes_load(odd + i), d2 = lanes_load(input + i);
        lanes_store(terms + i, d0 - d2);
        lanes_store(terms + size + i, d1 + d2);
        lanes_store(terms + 2 * size + i, d2 - d1);
        lanes_store(even + i, d2);
    }
}

void SIMD(winograd_join_even)(const float *products, ptrdiff_t size, float *result, float *carry) {
    for (ptrdiff_t i = 0; i < size; i += LANES) {
        Lanes sum = lanes_load(products + size + i),
              difference = lanes_load(products + 2 * size + i);
        lanes_store(result + i, lanes_load(products + i) + sum + difference);
        lanes_store(carry + i, sum - difference);
    }
}

void SIMD(winograd_split_odd)(const float *input, float *odd, ptrdiff_t size, float *term) {
    for (ptrdiff_t i = 0; i < size; i += LANES) {
        Lanes d3 = lanes_load(input + i);
        lanes_store(term + i, d3 - lanes_load(odd + i));
        lanes_store(odd + i, d3);
    }
}
