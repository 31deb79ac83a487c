#include "node/paper/recurrent.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/memory.h"

static bool bind_gates(Dense *gates, const Tensors *tensors, const char *name, const char *side,
                       const char *part, int width, int channels, int lags, Error *error) {
    int outputs = 3 * width, inputs = channels * lags;
    char key[64];
    snprintf(key, sizeof key, "%s.weight_%s_%s", name, side, part);
    const float *weights = tensors_bind(tensors, key, 2, (int[]){outputs, inputs}, error);
    snprintf(key, sizeof key, "%s.bias_%s_%s", name, side, part);
    const float *bias = weights ? tensors_bind(tensors, key, 1, &outputs, error) : NULL;
    if (!bias)
        return false;
    float *reordered = NEW(float, outputs *inputs);
    for (int output = 0; output < outputs; output++)
        for (int channel = 0; channel < channels; channel++)
            for (int lag = 0; lag < lags; lag++)
                reordered[output * inputs + lag * channels + channel] = *weights++;
    dense_init(gates, outputs, inputs, reordered, bias);
    free(reordered);
    return true;
}

bool recurrent_bind(Recurrent *layer, const Tensors *tensors, const char *name, const char *part,
                    int width, int channels, int lags, int streams, Error *error) {
    *layer = (Recurrent){.width = width,
                         .streams = streams,
                         .input_gates = NEW(float, 3 * width * streams),
                         .state_gates = NEW(float, 3 * width * streams),
                         .state = NEW(float, width *streams)};
    return bind_gates(&layer->from_input, tensors, name, "ih", part, width, channels, lags,
                      error) &&
           bind_gates(&layer->from_state, tensors, name, "hh", part, width, width, 1, error);
}

void recurrent_release(Recurrent *layer) {
    dense_release(&layer->from_input);
    dense_release(&layer->from_state);
    free(layer->input_gates);
    free(layer->state_gates);
    free(layer->state);
}

void recurrent_step(Recurrent *layer, const float *inputs) {
    dense_apply(&layer->from_input, inputs, layer->from_input.inputs, layer->streams,
                layer->input_gates);
    recurrent_advance(layer);
}

void recurrent_advance(Recurrent *layer) {
    dense_apply(&layer->from_state, layer->state, layer->width, layer->streams, layer->state_gates);
    SIMD_CALL(recurrent_update)(layer);
}
