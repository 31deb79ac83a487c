// A layer of gated recurrent units, as PyTorch defines it, over a batch of streams.
#pragma once

#include "common/dense.h"

typedef struct {
    int width, streams;
    Dense from_input, from_state;     // Each gives the reset, update and new gates.
    float *input_gates, *state_gates; // [stream][3][width]
    float *state;                     // [stream][width]: the layer's output.
} Recurrent;

// From PyTorch's tensors NAME.weight_ih_PART and so on, where `part` is such as "l0". `width` is a
// multiple of SIMD_WIDTH. The weights expect an input of [channels][lags]; it will be given as
// [lags][channels].
bool recurrent_bind(Recurrent *layer, const Tensors *tensors, const char *name, const char *part,
                    int width, int channels, int lags, int streams, Error *error);
// Takes a zeroed layer too.
void recurrent_release(Recurrent *layer);
void recurrent_step(Recurrent *layer, const float *inputs);
// The same, for a caller that has filled `input_gates`.
void recurrent_advance(Recurrent *layer);

// Kernels.
SIMD_DECLARE(void, recurrent_update, (Recurrent * layer));
// The hyperbolic tangent of the state, in rows `stride` floats apart.
SIMD_DECLARE(void, recurrent_squash, (const Recurrent *layer, float *out, ptrdiff_t stride));
