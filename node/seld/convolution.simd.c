#include "node/seld/convolution.h"

#include <string.h>

#include "node/paper/winograd_lanes.h"

INLINE void keep_highest(const Lanes *sums, int count, ptrdiff_t at, float *out, int32_t *winners) {
    Lanes highest = sums[0];
    UNROLL for (int i = 1; i < count; i++) highest = lanes_max(highest, sums[i]);
    if (!winners) {
        lanes_store(out + at, lanes_max(highest, lanes_all(0)));
        return;
    }
    IntLanes winner = {0}, later = ~winner;
    UNROLL for (int i = 0; i < count - 1; i++) {
        later &= sums[i] < highest;
        winner -= later;
    }
    lanes_store(out + at, highest);
    memcpy(winners + at, &winner, sizeof winner);
}

void SIMD(convolution_pool)(const Convolution *convolution, int frames, ptrdiff_t stride,
                            float *out, int32_t *winners) {
    int pool = convolution->shape.pool, channels = convolution->shape.channels;
    for (ptrdiff_t frame = 0, at = 0; frame < frames; frame++) {
        for (int channel = 0; channel < channels; channel += LANES, at += LANES) {
            const float *candidates = convolution->candidates + at;
            Lanes bias = lanes_load(convolution->bias + channel), sums[WINOGRAD_TILE];
            if (pool == WINOGRAD_TILE) {
                winograd_tile(&convolution->points, candidates, stride, bias, sums);
                keep_highest(sums, WINOGRAD_TILE, at, out, winners);
            } else {
                sums[0] = bias + lanes_load(candidates);
                sums[1] = bias + lanes_load(candidates + (pool - 1) * stride);
                keep_highest(sums, 2, at, out, winners);
            }
        }
    }
}
