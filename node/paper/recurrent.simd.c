#include "node/paper/recurrent.h"

#include "node/paper/recurrent_lanes.h"

void SIMD(recurrent_update)(Recurrent *layer) {
    ptrdiff_t width = layer->width;
    for (ptrdiff_t stream = 0; stream < layer->streams; stream++) {
        const float *a = layer->input_gates + 3 * width * stream;
        const float *b = layer->state_gates + 3 * width * stream;
        float *state = layer->state + width * stream;
        for (ptrdiff_t i = 0; i < width; i += LANES) {
            RecurrentGates gates = recurrent_gates(a + i, b + i, width);
            lanes_store(state + i,
                        gates.fresh + gates.keep * (lanes_load(state + i) - gates.fresh));
        }
    }
}

void SIMD(recurrent_squash)(const Recurrent *layer, float *out, ptrdiff_t stride) {
    const float *state = layer->state;
    for (int stream = 0; stream < layer->streams; stream++, state += layer->width, out += stride)
        for (int i = 0; i < layer->width; i += LANES)
            lanes_store(out + i, lanes_tanh(lanes_load(state + i)));
}
