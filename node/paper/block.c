#include "node/paper/block.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/memory.h"
#include "node/paper/norm.h"

bool block_bind(Block *block, const Tensors *tensors, const PaperSettings *settings, int index,
                Error *error) {
    *block = (Block){.inputs = index ? settings->channels : 1,
                     .channels = settings->channels,
                     .time_taps = settings->causal ? 1 : 3};
    int channels = block->channels, size = block->inputs * block->time_taps * BLOCK_LAG_TAPS;
    int shape[] = {channels, block->inputs, block->time_taps, BLOCK_LAG_TAPS};
    block->weights = NEW(float, size *channels);
    block->bias = NEW(float, channels);
    char prefix[32], key[64];
    snprintf(prefix, sizeof prefix, "conv_block_list.%d", index);
    snprintf(key, sizeof key, "%s.activation.weight", prefix);
    if (!norm_fold(tensors, prefix, shape, block->weights, block->bias, error))
        return false;
    if (index == 0) {
        float *by_channel = block->weights;
        block->weights = NEW(float, size *channels);
        for (int i = 0; i < size * channels; i++)
            block->weights[i % size * channels + i / size] = by_channel[i];
        free(by_channel);
    }
    const float *slope = tensors_bind(tensors, key, 1, (int[]){1}, error);
    block->slope = slope ? *slope : 0;
    return slope;
}

void block_release(Block *block) {
    free(block->weights);
    free(block->bias);
}
