#include "node/steered/pair_network.h"

#include <stdlib.h>
#include <string.h>

#include "common/gate.h"
#include "common/memory.h"

enum { EMBED, GATE1, MIX1, SKIP1, PEAK, GATE2, MIX2, OUT, LAYERS };

struct PairNetwork {
    int channels, most_rows;
    bool borrowed; // The layers are another's.
    Dense layers[LAYERS];
    float *input; // With a row of zeros before the lags, and room for one after.
    float *first, *gates, *second;
};

static PairNetwork *allocate_rows(PairNetwork *network) {
    size_t rows = network->most_rows;
    network->input = NEW(float, (2 * rows + 2) * network->channels);
    network->first = NEW(float, rows *PAIR_WIDTH);
    network->gates = NEW(float, rows * 2 * PAIR_STATE);
    network->second = NEW(float, rows *PAIR_STATE);
    return network;
}

PairNetwork *pair_network_create(const Tensors *tensors, const char *prefix, int channels,
                                 int most_lags, Error *error) {
    const DenseShape shapes[LAYERS] = {
        [EMBED] = {"embed", PAIR_WIDTH, 4 * channels, true},
        [GATE1] = {"gate1", 2 * PAIR_STATE, PAIR_WIDTH, false},
        [MIX1] = {"mix1", PAIR_STATE, 3 * PAIR_STATE, true},
        [SKIP1] = {"skip1", PAIR_STATE, PAIR_WIDTH, false},
        [PEAK] = {"peak", PAIR_STATE, PAIR_STATE, false},
        [GATE2] = {"gate2", 2 * PAIR_STATE, PAIR_STATE, false},
        [MIX2] = {"mix2", PAIR_STATE, 3 * PAIR_STATE, true},
        [OUT] = {"out", 2, PAIR_STATE, false},
    };
    PairNetwork *network = NEW(PairNetwork, 1);
    if (!dense_bind_all(network->layers, tensors, prefix, shapes, LAYERS, error)) {
        pair_network_destroy(network);
        return NULL;
    }
    // The three terms of the second layer share one bias.
    for (int i = 0; i < PAIR_STATE; i++)
        network->layers[PEAK].bias[i] +=
            network->layers[MIX1].bias[i] + network->layers[SKIP1].bias[i];
    network->channels = channels;
    network->most_rows = most_lags / 2;
    return allocate_rows(network);
}

PairNetwork *pair_network_share(const PairNetwork *owner) {
    PairNetwork *network = NEW(PairNetwork, 1);
    *network = *owner;
    network->borrowed = true;
    return allocate_rows(network);
}

void pair_network_destroy(PairNetwork *network) {
    if (!network)
        return;
    if (!network->borrowed)
        dense_release_all(network->layers, LAYERS);
    free(network->input);
    free(network->first);
    free(network->gates);
    free(network->second);
    free(network);
}

// Two layers' rows, with a row of zeros before, between and after them for the convolutions.
int pair_network_state_size(int lags) {
    return (lags + 3) * PAIR_STATE;
}

float *pair_network_input(PairNetwork *network) {
    return network->input + network->channels;
}

// Applies a layer with `start` in place of its bias.
static void apply_from(const Dense *layer, const float *input, int stride, int rows,
                       const float *start, int start_stride, float *out) {
    Product product = dense_product(layer, input, stride, rows, out);
    product.start = start;
    product.start_stride = start_stride;
    SIMD_CALL(product_compute)(&product);
}

static void embed(PairNetwork *network, int rows, const float *bias, const float *shared) {
    const Dense *layer = &network->layers[EMBED];
    int stride = 2 * network->channels;
    memset(pair_network_input(network) + (ptrdiff_t)rows * stride, 0,
           network->channels * sizeof(float));
    if (!bias) {
        dense_apply(layer, network->input, stride, rows, network->first);
        return;
    }
    float offset[PAIR_WIDTH];
    SIMD_CALL(pair_rows_add)(layer->bias, 1, PAIR_WIDTH, shared, offset);
    SIMD_CALL(pair_rows_add)(bias, rows, PAIR_WIDTH, offset, network->first);
    apply_from(layer, network->input, stride, rows, network->first, PAIR_WIDTH, network->first);
}

void pair_network_step(PairNetwork *network, int lags, const float *bias, const float *shared,
                       float *state, float *curve) {
    const Dense *layers = network->layers;
    int rows = lags / 2;
    float *first = network->first, *second = network->second, *gates = network->gates;
    float *state1 = state + PAIR_STATE, *state2 = state1 + (ptrdiff_t)(rows + 1) * PAIR_STATE;
    float peak[PAIR_STATE], overall[PAIR_STATE];

    embed(network, rows, bias, shared);
    dense_apply(&layers[GATE1], first, PAIR_WIDTH, rows, gates);
    SIMD_CALL(gate_update)(gates, state1, rows, PAIR_STATE);

    SIMD_CALL(pair_rows_peak)(state1, rows, peak);
    dense_apply(&layers[PEAK], peak, PAIR_STATE, 1, overall);
    apply_from(&layers[SKIP1], first, PAIR_WIDTH, rows, overall, 0, second);
    apply_from(&layers[MIX1], state1 - PAIR_STATE, PAIR_STATE, rows, second, PAIR_STATE, second);
    dense_apply(&layers[GATE2], second, PAIR_STATE, rows, gates);
    SIMD_CALL(gate_update)(gates, state2, rows, PAIR_STATE);

    SIMD_CALL(pair_rows_add)(second, rows, PAIR_STATE, layers[MIX2].bias, second);
    apply_from(&layers[MIX2], state2 - PAIR_STATE, PAIR_STATE, rows, second, PAIR_STATE, second);
    dense_apply(&layers[OUT], second, PAIR_STATE, rows, gates);
    for (ptrdiff_t row = 0; row < rows; row++)
        memcpy(curve + 2 * row, gates + row * layers[OUT].columns, 2 * sizeof(float));
}
