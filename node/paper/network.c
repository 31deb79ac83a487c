#include "node/paper/network.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "node/paper/recurrent.h"
#include "node/paper/winograd.h"

enum { BLOCKS = 3, POOLED_LAGS = PAPER_LAGS >> BLOCKS };
enum { BATCH = 72 }; // Pairs for each pass over the weights, which outgrow a core's own cache.

struct PaperNetwork {
    PaperSettings settings;
    int pair_count;
    Block blocks[BLOCKS];
    Winograd *second, *third;
    Recurrent recurrent[2];
    Dense pairwise[2];

    int64_t calls;
    bool present[BLOCKS]; // Whether each block's latest output is for a step of the stream.
    float *activations;   // [BATCH][PAPER_LAGS / 2][channels]
    float *pooled;        // [pair][POOLED_LAGS][channels]
    float *joined;        // [pair][width + PAPER_COORDINATES]
    float *hidden, *vectors;
};

static bool bind_layers(PaperNetwork *network, const Tensors *tensors, Error *error) {
    const PaperSettings *settings = &network->settings;
    int width = settings->width, pairs = network->pair_count;
    for (int i = 0; i < BLOCKS; i++)
        if (!block_bind(&network->blocks[i], tensors, settings, i, error))
            return false;
    return recurrent_bind(&network->recurrent[0], tensors, "gru", "l0", width, settings->channels,
                          POOLED_LAGS, pairs, error) &&
           recurrent_bind(&network->recurrent[1], tensors, "gru", "l1", width, width, 1, pairs,
                          error) &&
           paper_bind_layer(&network->pairwise[0], tensors, "fnn_pairwise", 0, width,
                            width + PAPER_COORDINATES, true, error) &&
           paper_bind_layer(&network->pairwise[1], tensors, "fnn_pairwise", 1, width, width, true,
                            error);
}

PaperNetwork *paper_network_create(const Tensors *tensors, const PaperSettings *settings,
                                   int pair_count, const float *coordinates, Error *error) {
    PaperNetwork *network = NEW(PaperNetwork, 1);
    network->settings = *settings;
    network->pair_count = pair_count;
    if (!bind_layers(network, tensors, error)) {
        paper_network_destroy(network);
        return NULL;
    }
    network->second = winograd_create(&network->blocks[1], PAPER_LAGS / 2, pair_count, BATCH);
    network->third = winograd_create(&network->blocks[2], PAPER_LAGS / 4, pair_count, BATCH);
    ptrdiff_t width = settings->width, joined_size = width + PAPER_COORDINATES;
    network->activations = NEW(float, BATCH *PAPER_LAGS / 2 * settings->channels);
    network->pooled = NEW(float, pair_count *POOLED_LAGS * settings->channels);
    network->joined = NEW(float, pair_count *joined_size);
    network->hidden = NEW(float, pair_count *width);
    network->vectors = NEW(float, pair_count *width);
    for (ptrdiff_t pair = 0; pair < pair_count; pair++)
        memcpy(network->joined + pair * joined_size + width, coordinates + pair * PAPER_COORDINATES,
               PAPER_COORDINATES * sizeof *coordinates);
    return network;
}

void paper_network_destroy(PaperNetwork *network) {
    if (!network)
        return;
    winograd_destroy(network->second);
    winograd_destroy(network->third);
    for (int i = 0; i < BLOCKS; i++)
        block_release(&network->blocks[i]);
    for (int i = 0; i < 2; i++) {
        recurrent_release(&network->recurrent[i]);
        dense_release(&network->pairwise[i]);
    }
    free(network->activations);
    free(network->pooled);
    free(network->joined);
    free(network->hidden);
    free(network->vectors);
    free(network);
}

// Each block pads its own input with zeros before and after the stream.
static void convolve(PaperNetwork *network, const float *frames, int first, int count) {
    const PaperSettings *settings = &network->settings;
    ptrdiff_t pair_frames = (ptrdiff_t)paper_network_frames(settings) * BLOCK_FRAME;
    ptrdiff_t channels = settings->channels, pair_size = PAPER_LAGS / 2 * channels;
    float *activations = network->activations;
    if (!frames)
        memset(activations, 0, count * pair_size * sizeof *activations);
    for (int i = 0; frames && i < count; i++)
        SIMD_CALL(block_apply_first)
    (network->blocks, frames + (first + i) * pair_frames, settings->pool,
     activations + i * pair_size);
    winograd_apply(network->second, network->calls, first, count, activations, activations);
    if (!network->present[1])
        memset(activations, 0, count * pair_size / 2 * sizeof *activations);
    // Counting from 1 puts this block's costly steps between the other's.
    winograd_apply(network->third, network->calls + 1, first, count, activations,
                   network->pooled + channels * POOLED_LAGS * first);
}

const float *paper_network_step(PaperNetwork *network, const float *frames) {
    for (int i = BLOCKS - 1; i >= 0; i--)
        network->present[i] =
            i && !network->settings.causal ? network->present[i - 1] : frames != NULL;
    int pairs = network->pair_count, width = network->settings.width;
    for (int first = 0; first < pairs; first += BATCH)
        convolve(network, frames, first, pairs - first < BATCH ? pairs - first : BATCH);
    network->calls++;
    if (!network->present[BLOCKS - 1])
        return NULL;
    recurrent_step(&network->recurrent[0], network->pooled);
    recurrent_step(&network->recurrent[1], network->recurrent[0].state);
    SIMD_CALL(recurrent_squash)(&network->recurrent[1], network->joined, width + PAPER_COORDINATES);
    dense_apply(&network->pairwise[0], network->joined, width + PAPER_COORDINATES, pairs,
                network->hidden);
    dense_apply(&network->pairwise[1], network->hidden, width, pairs, network->vectors);
    return network->vectors;
}
