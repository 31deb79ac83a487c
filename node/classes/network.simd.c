#include "node/classes/network.h"

#include "common/lanes.h"

void SIMD(class_layer_gather)(const ClassLayer *layer, const float *input, int count, float *rows) {
    ptrdiff_t channels = layer->in.channels, line = layer->in.bands * channels;
    ptrdiff_t run = layer->bands * channels;
    for (int patch = 0; patch < count; patch++, input += layer->in.frames * line) {
        for (int frame = 0; frame < layer->out.frames; frame++) {
            for (int band = 0; band < layer->out.bands; band++) {
                const float *from = input + class_layer_corner(layer, frame, band);
                for (int k = 0; k < layer->frames; k++, from += line, rows += run)
                    for (int i = 0; i < run; i += LANES)
                        lanes_store(rows + i, lanes_load(from + i));
            }
        }
    }
}

void SIMD(class_layer_pool)(const ClassLayer *layer, const float *input, int count, float *rows) {
    ptrdiff_t line = layer->inputs / 2, frames = layer->in.frames;
    for (int patch = 0; patch < count; patch++, input += frames * line, rows += 2 * line) {
        for (int i = 0; i < line; i += LANES) {
            Lanes sum = {0}, highest = {0};
            for (int frame = 0; frame < frames; frame++) {
                sum += lanes_load(input + frame * line + i);
                highest = lanes_max(highest, lanes_load(input + frame * line + i));
            }
            lanes_store(rows + i, sum / (float)frames);
            lanes_store(rows + line + i, highest);
        }
    }
}
