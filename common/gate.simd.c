#include "common/gate.h"

#include <stddef.h>

#include "common/lanes.h"

void SIMD(gate_update)(const float *input, float *state, int rows, int width) {
    for (int row = 0; row < rows; row++, input += 2 * (ptrdiff_t)width, state += width) {
        for (int at = 0; at < width; at += SIMD_WIDTH) {
            Lanes fresh[STRIP];
            UNROLL for (int i = 0; i < STRIP; i++) {
                int column = at + i * LANES;
                Lanes old = lanes_load(state + column);
                fresh[i] = old + (lanes_load(input + width + column) - old) /
                                     (1 + lanes_exp(-lanes_load(input + column)));
            }
            UNROLL for (ptrdiff_t i = 0; i < STRIP; i++)
                lanes_store(state + at + i * LANES, fresh[i]);
        }
    }
}
