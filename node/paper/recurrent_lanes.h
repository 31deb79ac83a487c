// The gates of a recurrent unit, for *.simd.c files only.
#pragma once

#include <stddef.h>

#include "common/lanes.h"

typedef struct {
    Lanes reset, keep, fresh;
} RecurrentGates;

// From what the input and the state give each gate, `width` floats apart.
INLINE RecurrentGates recurrent_gates(const float *input, const float *state, ptrdiff_t width) {
    Lanes reset = lanes_sigmoid(lanes_load(input) + lanes_load(state));
    return (RecurrentGates){
        reset, lanes_sigmoid(lanes_load(input + width) + lanes_load(state + width)),
        lanes_tanh(lanes_load(input + 2 * width) + reset * lanes_load(state + 2 * width))};
}
