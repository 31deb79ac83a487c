#include "tools/teaching/optimiser.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "tools/simulator/signal.h"
#include "tools/teaching/matrices.h"

#define MOMENTUM 0.9F
#define WEIGHT_DECAY 0.05F
enum { ITERATIONS = 4 };
// Of the odd polynomial that pushes singular values in (0, 1] towards 1.
#define LINEAR 3.4445F
#define CUBIC (-4.775F)
#define QUINTIC 2.0315F

void optimiser_init(Optimiser *optimiser, const ClassNetwork *network) {
    parameters_init(&optimiser->momentum, network);
    for (int i = 0; i < CLASS_LAYERS; i++) {
        const LayerParameters *layer = &optimiser->momentum.layers[i];
        optimiser->scratch[i] = NEW(float, layer->rows *(layer->columns + 2 * layer->rows));
    }
}

void optimiser_release(Optimiser *optimiser) {
    parameters_release(&optimiser->momentum);
    for (int i = 0; i < CLASS_LAYERS; i++)
        free(optimiser->scratch[i]);
}

static void normalise(float *values, int count) {
    float scale = (float)(1 / sqrt(SIMD_CALL(signal_energy)(values, count) + 1e-30));
    SIMD_CALL(matrix_mix)(values, scale, values, 0, count);
}

// No layer has more rows than columns.
static void orthogonalise(float *matrix, int rows, int columns, float *scratch) {
    int count = rows * columns, small = rows * rows;
    float *gram = scratch + count, *factor = gram + small;
    normalise(matrix, count);
    for (int i = 0; i < ITERATIONS; i++) {
        SIMD_CALL(matrix_transpose)(matrix, rows, columns, scratch);
        matrix_multiply(matrix, scratch, NULL, rows, columns, rows, gram);
        matrix_multiply(gram, gram, NULL, rows, rows, rows, factor);
        SIMD_CALL(matrix_mix)(factor, QUINTIC, gram, CUBIC, small);
        matrix_multiply(factor, matrix, NULL, rows, rows, columns, scratch);
        SIMD_CALL(matrix_mix)(matrix, LINEAR, scratch, 1, count);
    }
}

void optimiser_step(Optimiser *optimiser, int layer, const LayerParameters *gradient, float rate,
                    const LayerParameters *values) {
    int rows = values->rows, count = rows * values->columns;
    float *momentum = optimiser->momentum.layers[layer].weights;
    // The bias follows the weights in memory. Looking ahead is Nesterov's rule.
    SIMD_CALL(matrix_mix)(momentum, MOMENTUM, gradient->weights, 1, count + rows);
    SIMD_CALL(matrix_mix)(gradient->weights, 1, momentum, MOMENTUM, count + rows);
    orthogonalise(gradient->weights, rows, values->columns, optimiser->scratch[layer]);
    normalise(gradient->bias, rows);
    SIMD_CALL(matrix_mix)
    (values->weights, 1 - rate * WEIGHT_DECAY, gradient->weights, -rate, count + rows);
}
