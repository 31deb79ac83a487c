#include "common/paper.h"

#include <stdio.h>

#define FIRST_CONVOLUTION "conv_block_list.0.conv.weight"
#define FIRST_PAIRWISE "fnn_pairwise.blocks.0.0.weight"

enum { MAX_FRAME = 8192 };

bool paper_recognise(const Tensors *tensors) {
    return tensors_find(tensors, FIRST_CONVOLUTION) && tensors_find(tensors, FIRST_PAIRWISE);
}

bool paper_settings_read(const Tensors *tensors, PaperSettings *settings, Error *error) {
    PaperSettings s = {.frame = 4096, .hop = 3072, .absolute = true, .sources = 1};
    int coordinates = 0;
    if (!tensors_outputs(tensors, FIRST_CONVOLUTION, SIMD_WIDTH, PAPER_MAX_WIDTH, &s.channels,
                         error) ||
        !tensors_outputs(tensors, FIRST_PAIRWISE, SIMD_WIDTH, PAPER_MAX_WIDTH, &s.width, error) ||
        !tensors_outputs(tensors, "fnn_doa.blocks.1.0.weight", 3, 3 * PAPER_MAX_TRACKS,
                         &coordinates, error))
        return false;
    s.tracks = coordinates / 3;
    if (!tensors_integer_setting(tensors, "frame", 2 * PAPER_LAGS, MAX_FRAME, &s.frame, error) ||
        !tensors_integer_setting(tensors, "hop", 2 * PAPER_LAGS, MAX_FRAME, &s.hop, error) ||
        !tensors_integer_setting(tensors, "sources", 1, s.tracks, &s.sources, error) ||
        !tensors_flag_setting(tensors, "causal", &s.causal, error) ||
        !tensors_flag_setting(tensors, "absolute", &s.absolute, error) ||
        !tensors_flag_setting(tensors, "activity", &s.activity, error))
        return false;
    if (s.frame % 4)
        return error_set(error, "setting 'frame' is %d, not a multiple of 4", s.frame);
    if (s.hop > s.frame)
        return error_set(error, "setting 'hop' is %d, more than the frame of %d", s.hop, s.frame);
    s.pool = s.causal ? 1 : PAPER_POOL;
    *settings = s;
    return true;
}

Framing paper_framing(const PaperSettings *settings) {
    int span = (settings->pool - 1) * settings->hop + settings->frame;
    Framing framing = {.hop = settings->pool * settings->hop, .window = span, .instant = span / 2};
    if (!settings->causal) {
        // The first convolution looks one frame ahead, and one more tells whether that frame is a
        // file's last, which the authors drop. The other two convolutions each look a step ahead.
        framing.window += 2 * settings->hop;
        framing.delay = 2;
    }
    return framing;
}

bool paper_bind_layer(Dense *layer, const Tensors *tensors, const char *name, int block,
                      int outputs, int inputs, bool rectify, Error *error) {
    char key[64];
    snprintf(key, sizeof key, "%s.blocks.%d.0", name, block);
    if (!dense_bind(layer, tensors, key, outputs, inputs, error))
        return false;
    if (!rectify)
        return true;
    snprintf(key, sizeof key, "%s.blocks.%d.1.weight", name, block);
    const float *slope = tensors_bind(tensors, key, 1, (int[]){1}, error);
    layer->rectify = true;
    layer->slope = slope ? *slope : 0;
    return slope;
}
