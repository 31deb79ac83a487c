#include "node/seld/convolution.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { RUN = 66 }; // Frames whose candidates stay in cache until they are pooled.

static bool is_tiled(const ConvolutionShape *shape) {
    return shape->pool == WINOGRAD_TILE;
}

static void fill_layer(Convolution *convolution, int index, const float *weights) {
    ptrdiff_t inputs = convolution->shape.inputs, channels = convolution->shape.channels;
    double shares[CONVOLUTION_TAPS];
    for (int tap = 0; tap < CONVOLUTION_TAPS; tap++)
        shares[tap] = is_tiled(&convolution->shape) ? winograd_tap_share(index, tap) : tap == index;
    float *mixed = NEW(float, channels *CONVOLUTION_TAPS *inputs);
    for (ptrdiff_t channel = 0; channel < channels; channel++)
        for (ptrdiff_t input = 0; input < inputs; input++)
            for (int time = 0; time < CONVOLUTION_TAPS; time++, weights += CONVOLUTION_TAPS)
                mixed[(channel * CONVOLUTION_TAPS + time) * inputs + input] =
                    (float)(shares[0] * weights[0] + shares[1] * weights[1] +
                            shares[2] * weights[2]);
    dense_init(&convolution->layers[index], (int)channels, CONVOLUTION_TAPS * (int)inputs, mixed,
               NULL);
    free(mixed);
}

Convolution *convolution_create(ConvolutionShape shape, const float *weights, const float *bias) {
    Convolution *convolution = NEW(Convolution, 1);
    convolution->shape = shape;
    winograd_fill_points(&convolution->points);
    for (int i = 0; weights && i < (is_tiled(&shape) ? WINOGRAD_POINTS : CONVOLUTION_TAPS); i++)
        fill_layer(convolution, i, weights);
    convolution->bias = NEW(float, shape.channels);
    if (bias)
        memcpy(convolution->bias, bias, shape.channels * sizeof *bias);
    // Kernels read whole vectors, up to one for each tap past the end of a bin.
    convolution->stride =
        simd_round_up((shape.capacity + 2) * shape.inputs) + CONVOLUTION_TAPS * SIMD_WIDTH;
    convolution->padded = NEW(float, (shape.bins + 2) * convolution->stride);
    int run = shape.capacity < RUN ? shape.capacity : RUN;
    size_t points = is_tiled(&shape) ? WINOGRAD_POINTS : shape.pool;
    convolution->values = NEW(float, points *simd_round_up((run + 2) * shape.inputs));
    convolution->candidates = NEW(float, points *run *shape.channels);
    return convolution;
}

void convolution_destroy(Convolution *convolution) {
    if (!convolution)
        return;
    dense_release_all(convolution->layers, WINOGRAD_POINTS);
    free(convolution->bias);
    free(convolution->padded);
    free(convolution->values);
    free(convolution->candidates);
    free(convolution);
}

float *convolution_input(const Convolution *convolution) {
    return convolution->padded + convolution->stride +
           (1L + convolution->waiting) * convolution->shape.inputs;
}

// Frame 0 is the one before the first that is to be put out.
static void clear_frame(Convolution *convolution, ptrdiff_t frame) {
    ptrdiff_t inputs = convolution->shape.inputs;
    for (int bin = 1; bin <= convolution->shape.bins; bin++)
        memset(convolution->padded + bin * convolution->stride + frame * inputs, 0,
               inputs * sizeof(float));
}

static void keep_two_frames(Convolution *convolution, ptrdiff_t first) {
    ptrdiff_t inputs = convolution->shape.inputs;
    for (int bin = 1; bin <= convolution->shape.bins; bin++) {
        float *row = convolution->padded + bin * convolution->stride;
        memmove(row, row + first * inputs, 2 * inputs * sizeof *row);
    }
}

// `corner` is the padded input one bin below and one frame before the first output.
static void filter_tile(Convolution *convolution, const float *corner, int frames) {
    ptrdiff_t inputs = convolution->shape.inputs, stride = convolution->stride;
    ptrdiff_t size = simd_round_up((frames + 2) * (int)inputs);
    SIMD_CALL(winograd_spread)
    (&convolution->points, corner, corner + stride, corner + (WINOGRAD_TILE + 1) * stride, stride,
     size, convolution->values, size);
    for (ptrdiff_t point = 0; point < WINOGRAD_POINTS; point++)
        dense_apply(&convolution->layers[point], convolution->values + point * size, inputs, frames,
                    convolution->candidates + point * frames * convolution->shape.channels);
}

static void filter_bin(const Convolution *convolution, const float *corner, int bin, int frames,
                       float *out) {
    int first = bin == 0, end = CONVOLUTION_TAPS - (bin == convolution->shape.bins - 1);
    for (int tap = first; tap < end; tap++) {
        Product product =
            dense_product(&convolution->layers[tap], corner + tap * convolution->stride,
                          convolution->shape.inputs, frames, out);
        product.start = tap == first ? NULL : out;
        product.start_stride = product.out_stride;
        SIMD_CALL(product_compute)(&product);
    }
}

static void filter_all(Convolution *convolution, int frames, float *out, ptrdiff_t out_stride,
                       int32_t *winners) {
    const ConvolutionShape *shape = &convolution->shape;
    for (int bin = 0; bin < shape->bins; bin += shape->pool) {
        for (ptrdiff_t frame = 0; frame < frames; frame += RUN) {
            int count = frames - frame < RUN ? frames - (int)frame : RUN;
            ptrdiff_t size = (ptrdiff_t)count * shape->channels, stride = convolution->stride;
            const float *corner = convolution->padded + bin * stride + frame * shape->inputs;
            if (is_tiled(shape))
                filter_tile(convolution, corner, count);
            for (int i = 0; !is_tiled(shape) && i < shape->pool; i++)
                filter_bin(convolution, corner + i * stride, bin + i, count,
                           convolution->candidates + i * size);
            ptrdiff_t at = bin / shape->pool * out_stride + frame * shape->channels;
            SIMD_CALL(convolution_pool)
            (convolution, count, size, out + at, winners ? winners + at : NULL);
        }
    }
}

int convolution_apply(Convolution *convolution, int added, bool ended, float *out,
                      ptrdiff_t out_stride, int32_t *winners) {
    int frames = convolution->waiting + added;
    assert(frames <= convolution->shape.capacity && (frames || ended));
    convolution->waiting = !ended;
    frames -= convolution->waiting;
    if (ended)
        clear_frame(convolution, frames + 1);
    filter_all(convolution, frames, out, out_stride, winners);
    if (ended)
        clear_frame(convolution, 0);
    else
        keep_two_frames(convolution, frames);
    return frames;
}
