// The mask's hidden layer for each bin, for *.simd.c files.
#pragma once

#include "common/lanes.h"
#include "node/steered/mask.h"

// Some hidden units, before their rectifier, for the four members of a vector's worth of groups.
INLINE void mask_hidden(const float *layers, const float *cues, const float *context,
                        ptrdiff_t unit, int units, int group, Lanes hidden[][MEMBERS]) {
    UNROLL for (ptrdiff_t i = 0; i < units; i++) {
        UNROLL for (int member = 0; member < MEMBERS; member++) {
            hidden[i][member] = lanes_load(context + (unit + i) * GROUPS + group);
        }
    }
    for (ptrdiff_t cue = 0; cue < BIN_CUES; cue++) {
        UNROLL for (ptrdiff_t member = 0; member < MEMBERS; member++) {
            Lanes value = lanes_load(cues + cue * BINS + member * GROUPS + group);
            UNROLL for (ptrdiff_t i = 0; i < units; i++) {
                hidden[i][member] += layers[(unit + i) * BIN_LAYER_ROW + cue] * value;
            }
        }
    }
}
