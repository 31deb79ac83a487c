#include "node/seld/network.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "node/paper/norm.h"
#include "node/paper/recurrent.h"
#include "node/seld/convolution.h"

enum { MAX_BLOCKS = 5, POOLED_BLOCKS = 3, LAST_BINS = 2, GRU_LAYERS = 2, WAYS = 2 };
enum { ACTIVITY, DIRECTION, HEADS };
// The blocks take this many frames at a time, which keeps their memory small and spreads the work.
enum { PART = 32 };

static const int POOLS[MAX_BLOCKS] = {8, 8, 2, 1, 1};

struct SeldNetwork {
    SeldSettings settings;
    int block_count;
    Convolution *blocks[MAX_BLOCKS];
    int fresh, convolved; // Frames that the blocks have yet to take, and have put out.
    Recurrent grus[GRU_LAYERS][WAYS];
    Dense heads[HEADS][2];
    float *rows, *next_rows; // [frame][value]: between the layers that follow the blocks.
    float *gates;            // [frame][3 * width]
    float *outputs[HEADS];   // [frame][column of the head's last layer]
};

static bool bind_blocks(SeldNetwork *network, const Tensors *tensors, Error *error) {
    const SeldSettings *settings = &network->settings;
    ConvolutionShape shape = {.inputs = 2 * settings->mic_count,
                              .channels = settings->channels,
                              .bins = SELD_BINS,
                              .capacity = PART + MAX_BLOCKS};
    for (int i = 0; i < network->block_count; i++) {
        char prefix[32];
        snprintf(prefix, sizeof prefix, "blocks.%d", i);
        int sizes[] = {shape.channels, shape.inputs, CONVOLUTION_TAPS, CONVOLUTION_TAPS};
        float *weights = NEW(float, (size_t)sizes[0] * sizes[1] * sizes[2] * sizes[3]);
        float bias[SELD_MAX_WIDTH];
        shape.pool = POOLS[i];
        if (norm_fold(tensors, prefix, sizes, weights, bias, error))
            network->blocks[i] = convolution_create(shape, weights, bias);
        free(weights);
        if (!network->blocks[i])
            return false;
        shape.inputs = shape.channels;
        shape.bins /= shape.pool;
    }
    return true;
}

static bool bind_grus(SeldNetwork *network, const Tensors *tensors, Error *error) {
    int width = network->settings.width;
    for (int layer = 0; layer < GRU_LAYERS; layer++) {
        char prefix[32];
        snprintf(prefix, sizeof prefix, "grus.%d", layer);
        int inputs = layer ? width : LAST_BINS * network->settings.channels;
        for (int way = 0; way < WAYS; way++)
            if (!recurrent_bind(&network->grus[layer][way], tensors, prefix,
                                way ? "l0_reverse" : "l0", width, inputs, 1, 1, error))
                return false;
    }
    return true;
}

static bool bind_heads(SeldNetwork *network, const Tensors *tensors, int classes, Error *error) {
    const SeldSettings *settings = &network->settings;
    int width = settings->width;
    int inputs = settings->recurrent ? width : LAST_BINS * settings->channels;
    for (int head = 0; head < HEADS; head++) {
        int outputs = head == ACTIVITY ? classes : 3 * classes;
        DenseShape shapes[] = {{"0", width, inputs, false}, {"1", outputs, width, false}};
        if (!dense_bind_all(network->heads[head], tensors,
                            head == ACTIVITY ? "activity" : "direction", shapes, 2, error))
            return false;
        network->outputs[head] = NEW(float, (size_t)settings->sequence *simd_round_up(outputs));
    }
    return true;
}

SeldNetwork *seld_network_create(const Tensors *tensors, const SeldSettings *settings, int classes,
                                 Error *error) {
    SeldNetwork *network = NEW(SeldNetwork, 1);
    network->settings = *settings;
    network->block_count = settings->recurrent ? POOLED_BLOCKS : MAX_BLOCKS;
    if (!bind_blocks(network, tensors, error) ||
        (settings->recurrent && !bind_grus(network, tensors, error)) ||
        !bind_heads(network, tensors, classes, error)) {
        seld_network_destroy(network);
        return NULL;
    }
    size_t frames = settings->sequence, widest = LAST_BINS * settings->channels + settings->width;
    network->rows = NEW(float, frames *widest);
    network->next_rows = NEW(float, frames *widest);
    network->gates = NEW(float, frames * 3 * settings->width);
    return network;
}

void seld_network_destroy(SeldNetwork *network) {
    if (!network)
        return;
    for (int i = 0; i < MAX_BLOCKS; i++)
        convolution_destroy(network->blocks[i]);
    for (int i = 0; i < GRU_LAYERS * WAYS; i++)
        recurrent_release(&network->grus[i / WAYS][i % WAYS]);
    for (int head = 0; head < HEADS; head++) {
        dense_release_all(network->heads[head], 2);
        free(network->outputs[head]);
    }
    free(network->rows);
    free(network->next_rows);
    free(network->gates);
    free(network);
}

// Each block writes straight into the next one's input, and the last into `next_rows`, as
// [bin][frame][channel].
static void run_blocks(SeldNetwork *network, bool ended) {
    int last = network->block_count - 1, frames = network->fresh;
    for (int i = 0; i < last; i++) {
        Convolution *next = network->blocks[i + 1];
        frames = convolution_apply(network->blocks[i], frames, ended, convolution_input(next),
                                   next->stride, NULL);
    }
    ptrdiff_t channels = network->settings.channels;
    float *out = network->next_rows + network->convolved * channels;
    network->convolved += convolution_apply(network->blocks[last], frames, ended, out,
                                            network->settings.sequence * channels, NULL);
    network->fresh = 0;
}

float *seld_network_add(SeldNetwork *network, ptrdiff_t *stride) {
    if (network->fresh == PART)
        run_blocks(network, false);
    const Convolution *first = network->blocks[0];
    *stride = first->stride;
    return convolution_input(first) + (ptrdiff_t)network->fresh++ * first->shape.inputs;
}

// Leaves [frame][channel][bin] in `rows`, and returns the frames.
static int end_blocks(SeldNetwork *network) {
    run_blocks(network, true);
    ptrdiff_t channels = network->settings.channels, stride = network->settings.sequence * channels;
    int frames = network->convolved;
    for (ptrdiff_t i = 0; i < frames * channels; i++)
        for (ptrdiff_t bin = 0; bin < LAST_BINS; bin++)
            network->rows[i * LAST_BINS + bin] = network->next_rows[bin * stride + i];
    network->convolved = 0;
    return frames;
}

// The forward sweep fills `next_rows`, and the backward one multiplies them.
static void sweep(SeldNetwork *network, const Recurrent *gru, bool backward, int frames) {
    ptrdiff_t width = gru->width;
    dense_apply(&gru->from_input, network->rows, gru->from_input.inputs, frames, network->gates);
    memset(gru->state, 0, width * sizeof *gru->state);
    Recurrent now = *gru;
    for (int i = 0; i < frames; i++) {
        ptrdiff_t frame = backward ? frames - 1 - i : i;
        now.input_gates = network->gates + frame * 3 * width;
        recurrent_advance(&now);
        float *row = network->next_rows + frame * width;
        for (ptrdiff_t unit = 0; unit < width; unit++)
            row[unit] = backward ? row[unit] * gru->state[unit] : gru->state[unit];
    }
}

void seld_network_end(SeldNetwork *network) {
    int frames = end_blocks(network);
    for (int layer = 0; network->settings.recurrent && layer < GRU_LAYERS; layer++) {
        for (int way = 0; way < WAYS; way++)
            sweep(network, &network->grus[layer][way], way, frames);
        float *spent = network->rows;
        network->rows = network->next_rows;
        network->next_rows = spent;
    }
    for (int head = 0; head < HEADS; head++) {
        const Dense *layers = network->heads[head];
        dense_apply(&layers[0], network->rows, layers[0].inputs, frames, network->next_rows);
        dense_apply(&layers[1], network->next_rows, layers[1].inputs, frames,
                    network->outputs[head]);
    }
}

void seld_network_output(const SeldNetwork *network, int frame, float *vector) {
    for (int head = 0; head < HEADS; head++) {
        const Dense *last = &network->heads[head][1];
        vector = mempcpy(vector, network->outputs[head] + (ptrdiff_t)frame * last->columns,
                         last->outputs * sizeof *vector);
    }
}
