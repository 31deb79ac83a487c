// The way back from Winograd's points, for *.simd.c files only.
#pragma once

#include "common/lanes.h"
#include "node/paper/winograd.h"

enum { WINOGRAD_ZERO = 2 * WINOGRAD_RADII, WINOGRAD_INFINITE };

// A tile's outputs, from the products at each point, which are `stride` floats apart.
INLINE void winograd_tile(const WinogradPoints *points, const float *values, ptrdiff_t stride,
                          Lanes bias, Lanes sums[WINOGRAD_TILE]) {
    UNROLL for (int i = 0; i < WINOGRAD_TILE; i++) sums[i] = bias;
    sums[0] += lanes_load(values + WINOGRAD_ZERO * stride);
    sums[WINOGRAD_TILE - 1] += lanes_load(values + WINOGRAD_INFINITE * stride);
    UNROLL for (ptrdiff_t r = 0; r < WINOGRAD_RADII; r++) {
        Lanes plus = lanes_load(values + 2 * r * stride);
        Lanes minus = lanes_load(values + (2 * r + 1) * stride);
        UNROLL for (int i = 0; i < WINOGRAD_TILE; i++) {
            sums[i] += points->powers[r][i] * (i % 2 ? plus - minus : plus + minus);
        }
    }
}
