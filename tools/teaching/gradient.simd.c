#include "tools/teaching/gradient.h"

#include <string.h>

#include "common/lanes.h"

INLINE Lanes where_active(Lanes input, Lanes gradient) {
    return lanes_select(input > 0, gradient, lanes_all(0));
}

void SIMD(gradient_scatter)(const ClassLayer *layer, const float *rows, const float *input,
                            float *out) {
    ptrdiff_t line = (ptrdiff_t)layer->in.bands * layer->in.channels,
              size = layer->in.frames * line;
    ptrdiff_t run = (ptrdiff_t)layer->bands * layer->in.channels;
    for (int patch = 0; patch < GRADIENT_PATCHES; patch++, input += size, out += size) {
        memset(out, 0, size * sizeof *out);
        for (int place = 0; place < class_layer_places(layer); place++) {
            float *to =
                out + class_layer_corner(layer, place / layer->out.bands, place % layer->out.bands);
            for (int k = 0; k < layer->frames; k++, to += line, rows += run)
                for (int i = 0; i < run; i += LANES)
                    lanes_store(to + i, lanes_load(to + i) + lanes_load(rows + i));
        }
        for (int i = 0; i < size; i += LANES)
            lanes_store(out + i, where_active(lanes_load(input + i), lanes_load(out + i)));
    }
}

void SIMD(gradient_unpool)(const ClassLayer *layer, const float *rows, const float *pooled,
                           const float *input, float *out) {
    ptrdiff_t line = layer->inputs / 2, frames = layer->in.frames;
    for (ptrdiff_t row = 0; row < GRADIENT_PATCHES * frames; row++) {
        ptrdiff_t means = row / frames * 2 * line, maxima = means + line;
        for (int i = 0; i < line; i += LANES) {
            Lanes value = lanes_load(input + row * line + i);
            Lanes of_maximum = lanes_select(value == lanes_load(pooled + maxima + i),
                                            lanes_load(rows + maxima + i), lanes_all(0));
            lanes_store(
                out + row * line + i,
                where_active(value, of_maximum + lanes_load(rows + means + i) / (float)frames));
        }
    }
}
