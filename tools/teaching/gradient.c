#include "tools/teaching/gradient.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "tools/teaching/matrices.h"

Gradient *gradient_create(const ClassNetwork *network) {
    Gradient *gradient = NEW(Gradient, 1);
    parameters_init(&gradient->sum, network);
    class_pass_init(&gradient->pass, network, GRADIENT_PATCHES);
    // The first layer has the most of both.
    const ClassLayer *first = network->shapes;
    size_t rows = (size_t)GRADIENT_PATCHES * class_layer_places(first);
    gradient->outputs = NEW(float, rows * first->out.channels);
    gradient->turned = NEW(float, rows * first->out.channels);
    gradient->rows = NEW(float, rows * first->inputs);
    return gradient;
}

void gradient_destroy(Gradient *gradient) {
    parameters_release(&gradient->sum);
    class_pass_release(&gradient->pass);
    free(gradient->outputs);
    free(gradient->turned);
    free(gradient->rows);
    free(gradient);
}

void gradient_clear(Gradient *gradient) {
    memset(gradient->sum.values, 0, gradient->sum.count * sizeof(float));
    gradient->loss = 0;
}

static void start_at_logits(Gradient *gradient, const ClassNetwork *network) {
    const Dense *last = &network->layers[CLASS_LAYERS - 1];
    memset(gradient->outputs, 0, sizeof(float) * GRADIENT_PATCHES * last->columns);
    for (int patch = 0; patch < GRADIENT_PATCHES; patch++) {
        float *row = gradient->outputs + (ptrdiff_t)patch * last->columns;
        class_pass_log_probabilities(&gradient->pass, network, patch, row);
        for (int i = 0; i < last->outputs; i++) {
            gradient->loss -= gradient->shares[patch][i] * row[i];
            row[i] = expf(row[i]) - gradient->shares[patch][i];
        }
    }
}

void gradient_add(Gradient *gradient, const ClassNetwork *network, const Parameters *parameters) {
    const ClassPass *pass = &gradient->pass;
    class_network_run(network, gradient->patches, GRADIENT_PATCHES, &gradient->pass);
    start_at_logits(gradient, network);
    for (int i = CLASS_LAYERS - 1;; i--) {
        const ClassLayer *shape = &network->shapes[i];
        const LayerParameters *sum = &gradient->sum.layers[i];
        int places = GRADIENT_PATCHES * class_layer_places(shape);
        SIMD_CALL(matrix_add_rows)(gradient->outputs, places, sum->rows, sum->bias);
        SIMD_CALL(matrix_transpose)(gradient->outputs, places, sum->rows, gradient->turned);
        matrix_multiply(gradient->turned, pass->rows[i], sum->weights, sum->rows, places,
                        sum->columns, sum->weights);
        if (i == 0)
            return;
        matrix_multiply(gradient->outputs, parameters->layers[i].weights, NULL, places, sum->rows,
                        sum->columns, gradient->rows);
        if (i == CLASS_POOLED)
            SIMD_CALL(gradient_unpool)
        (shape, gradient->rows, pass->rows[i], pass->outputs[i - 1], gradient->outputs);
        else SIMD_CALL(gradient_scatter)(shape, gradient->rows, pass->outputs[i - 1],
                                         gradient->outputs);
    }
}
