// P's second and third blocks, streamed, by Winograd's minimal filtering.
//
// Along the lags, a tile of 8 outputs takes 10 products instead of 24: inputs and weights are read
// as polynomials and multiplied at 10 points. Along time, two steps take 4 products instead of 6,
// arranged so that the first step does not wait for the second.
#pragma once

#include "node/paper/block.h"

enum { WINOGRAD_TILE = 8, WINOGRAD_POINTS = 10, WINOGRAD_RADII = 4 };

// The points are +r and -r for each radius, then 0, then infinity.
typedef struct {
    float radii[WINOGRAD_RADII];
    // Polynomials in x^2 whose roots are the squared radii: all but radius i, and all.
    float others[WINOGRAD_RADII][WINOGRAD_RADII], all[WINOGRAD_RADII + 1];
    float powers[WINOGRAD_RADII][WINOGRAD_TILE];
} WinogradPoints;

void winograd_fill_points(WinogradPoints *points);
// What one of the three taps along the lags adds to the weights at a point.
double winograd_tap_share(int point, int tap);

typedef struct Winograd Winograd;

// For `pair_count` streams of `lags` lags, of which a call takes at most `batch`. The block must
// outlive it.
Winograd *winograd_create(const Block *block, int lags, int pair_count, int batch);
void winograd_destroy(Winograd *winograd);

// Takes input number `step` of `count` pairs from `first`, as [pair][lags][channels], and gives
// [pair][lags / 2][channels]: for the step before, unless the block is causal. `out` may be
// `input`.
void winograd_apply(Winograd *winograd, int64_t step, int first, int count, const float *input,
                    float *out);

// Kernels. `values` holds a tile's channels for each point, `stride` floats apart.
// `lags` is the tile's first lag, and `before` and `after` are those next to the tile.
SIMD_DECLARE(void, winograd_spread,
             (const WinogradPoints *points, const float *before, const float *lags,
              const float *after, ptrdiff_t lag_stride, ptrdiff_t channels, float *values,
              ptrdiff_t stride));
// Also adds the bias, rectifies and pools: fills [WINOGRAD_TILE / 2][channels].
SIMD_DECLARE(void, winograd_gather,
             (const WinogradPoints *points, const Block *block, const float *values,
              ptrdiff_t stride, float *out));
// With inputs d0, d1, d2, d3 in time, `even` holds d0 and `odd` d1. Given d2, this gives the three
// terms d0 - d2, d1 + d2 and d2 - d1, `size` floats each, and keeps d2 in `even`.
SIMD_DECLARE(void, winograd_split_even,
             (const float *input, float *even, const float *odd, ptrdiff_t size, float *terms));
// From the three terms' products: this step's result, and the part of the next one's that is known.
SIMD_DECLARE(void, winograd_join_even,
             (const float *products, ptrdiff_t size, float *result, float *carry));
// Given d3, this gives the term d3 - d1 and keeps d3 in `odd`.
SIMD_DECLARE(void, winograd_split_odd,
             (const float *input, float *odd, ptrdiff_t size, float *term));
