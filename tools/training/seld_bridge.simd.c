#include "tools/training/seld_bridge.h"

#include "node/paper/recurrent_lanes.h"

enum { TAPS = CONVOLUTION_TAPS };
enum { RUN = 16 }; // Frames whose inputs stay in the first cache while the channels pass over them.

// One channel's share of RUN frames of one pool, for TAPS vectors of each row of its weights.
typedef struct {
    const int32_t *winners;
    const float *by_out;
    int frames;
    ptrdiff_t corner;                   // In the padded input.
    ptrdiff_t row;                      // Floats in a row of weights.
    ptrdiff_t inputs, channels, stride; // The convolution's.
} Patch;

INLINE ptrdiff_t patch_start(const Patch *patch, ptrdiff_t frame) {
    return patch->corner + frame * patch->inputs +
           patch->winners[frame * patch->channels] * patch->stride;
}

INLINE void add_to_weights(const Patch *patch, const float *padded, float *by_weights) {
    Lanes sums[TAPS * TAPS];
    UNROLL for (ptrdiff_t i = 0; i < TAPS * TAPS; i++) {
        sums[i] = lanes_load(by_weights + i / TAPS * patch->row + i % TAPS * LANES);
    }
    for (ptrdiff_t frame = 0; frame < patch->frames; frame++) {
        const float *input = padded + patch_start(patch, frame);
        float by_out = patch->by_out[frame * patch->channels];
        UNROLL for (ptrdiff_t i = 0; i < TAPS * TAPS; i++) {
            sums[i] += by_out * lanes_load(input + i / TAPS * patch->stride + i % TAPS * LANES);
        }
    }
    UNROLL for (ptrdiff_t i = 0; i < TAPS * TAPS; i++) {
        lanes_store(by_weights + i / TAPS * patch->row + i % TAPS * LANES, sums[i]);
    }
}

INLINE void add_to_input(const Patch *patch, const float *weights, float *by_padded) {
    Lanes factors[TAPS * TAPS];
    UNROLL for (ptrdiff_t i = 0; i < TAPS * TAPS; i++) {
        factors[i] = lanes_load(weights + i / TAPS * patch->row + i % TAPS * LANES);
    }
    for (ptrdiff_t frame = 0; frame < patch->frames; frame++) {
        float *by_input = by_padded + patch_start(patch, frame);
        float by_out = patch->by_out[frame * patch->channels];
        UNROLL for (ptrdiff_t i = 0; i < TAPS * TAPS; i++) {
            float *sum = by_input + i / TAPS * patch->stride + i % TAPS * LANES;
            lanes_store(sum, lanes_load(sum) + by_out * factors[i]);
        }
    }
}

void SIMD(convolution_backward)(const Convolution *convolution, const float *weights,
                                const int32_t *winners, const float *by_out, float *by_weights,
                                float *by_padded) {
    ConvolutionShape shape = convolution->shape;
    Patch patch = {.inputs = shape.inputs,
                   .channels = shape.channels,
                   .stride = convolution->stride,
                   .row = (ptrdiff_t)TAPS * simd_round_up(shape.inputs)};
    for (ptrdiff_t pool = 0; pool < shape.bins / shape.pool; pool++) {
        for (ptrdiff_t frame = 0; frame < shape.capacity; frame += RUN) {
            ptrdiff_t at = (pool * shape.capacity + frame) * shape.channels;
            patch.frames = shape.capacity - frame < RUN ? shape.capacity - (int)frame : RUN;
            for (int column = 0; column < TAPS * shape.inputs; column += TAPS * LANES) {
                patch.corner =
                    pool * shape.pool * convolution->stride + frame * shape.inputs + column;
                for (ptrdiff_t channel = 0; channel < shape.channels; channel++) {
                    patch.winners = winners + at + channel;
                    patch.by_out = by_out + at + channel;
                    add_to_weights(&patch, convolution->padded,
                                   by_weights + channel * TAPS * patch.row + column);
                    if (by_padded)
                        add_to_input(&patch, weights + channel * TAPS * patch.row + column,
                                     by_padded);
                }
            }
        }
    }
}

void SIMD(recurrent_backward)(Recurrent *layer, const float *by_state, float *carried) {
    ptrdiff_t width = layer->width;
    for (ptrdiff_t at = 0; at < layer->streams * width; at += LANES) {
        ptrdiff_t gate = at + at / width * 2 * width;
        float *a = layer->input_gates + gate, *b = layer->state_gates + gate;
        RecurrentGates gates = recurrent_gates(a, b, width);
        Lanes total = lanes_load(carried + at) + lanes_load(by_state + at);
        Lanes by_fresh = total * (1 - gates.keep) * (1 - gates.fresh * gates.fresh);
        Lanes by_reset = by_fresh * lanes_load(b + 2 * width) * gates.reset * (1 - gates.reset);
        Lanes by_keep =
            total * (lanes_load(layer->state + at) - gates.fresh) * gates.keep * (1 - gates.keep);
        lanes_store(a, by_reset);
        lanes_store(b, by_reset);
        lanes_store(a + width, by_keep);
        lanes_store(b + width, by_keep);
        lanes_store(a + 2 * width, by_fresh);
        lanes_store(b + 2 * width, by_fresh * gates.reset);
        lanes_store(carried + at, total * gates.keep);
    }
}
