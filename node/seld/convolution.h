// One of SELDnet's blocks: a 3 x 3 convolution with zero padding, max-pooling over frequency, and
// ReLU. It takes a sequence in parts of any length.
//
// Activations are [bin][frame][channel], so three frames of a bin are one row of a matrix product.
// Where 8 bins are pooled, they are one tile of Winograd's filtering, which takes 10 such products
// in place of 24.
#pragma once

#include "node/paper/winograd.h"

enum { CONVOLUTION_TAPS = 3 };

typedef struct {
    int inputs, channels;
    int bins, pool; // `pool` is 1, 2 or WINOGRAD_TILE, and divides `bins`.
    int capacity;   // The frames that each bin of the input has room for.
} ConvolutionShape;

typedef struct {
    ConvolutionShape shape;
    WinogradPoints points;
    Dense layers[WINOGRAD_POINTS]; // For each point or, without Winograd's filtering, each tap.
    float *bias;
    float *padded;     // The input, with zeros round it,
    ptrdiff_t stride;  // and its floats per bin.
    int waiting;       // Frames of it that have not been put out: 0 or 1.
    float *values;     // [point][frame][input]
    float *candidates; // [point, or bin in the pool][frame][channel]
} Convolution;

// `weights` is [channel][input][time][frequency]. It and `bias` are copied. Training may leave
// out the bias, and for padding alone the weights too.
Convolution *convolution_create(ConvolutionShape shape, const float *weights, const float *bias);
void convolution_destroy(Convolution *convolution);

// Where the first bin of the next frame goes. Bins are `stride` floats apart.
float *convolution_input(const Convolution *convolution);
// Takes `added` further frames, and returns how many it has put out: the newest waits for the one
// after it, unless the sequence has `ended`. The bins of `out` are `out_stride` floats apart.
// Training passes `winners`, shaped as `out`, to learn which bin of its pool each result came from;
// it then gets the results before the ReLU.
int convolution_apply(Convolution *convolution, int added, bool ended, float *out,
                      ptrdiff_t out_stride, int32_t *winners);

// Pools `frames` frames of the candidates, which are `stride` floats apart.
SIMD_DECLARE(void, convolution_pool,
             (const Convolution *convolution, int frames, ptrdiff_t stride, float *out,
              int32_t *winners));
