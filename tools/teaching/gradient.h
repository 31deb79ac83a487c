// The gradient of the class network's cross-entropy, by back-propagation.
#pragma once

#include "tools/teaching/parameters.h"

enum { GRADIENT_PATCHES = 4 }; // At once. More would not stay in the cache.

typedef struct {
    _Alignas(64) Patch patches[GRADIENT_PATCHES];
    float shares[GRADIENT_PATCHES][MAX_ANSWERS]; // The right answers.
    Parameters sum;
    double loss;
    ClassPass pass;
    // Scratch: the gradients of a layer's output, of that transposed, and of its rows.
    float *outputs, *turned, *rows;
} Gradient;

Gradient *gradient_create(const ClassNetwork *network);
void gradient_destroy(Gradient *gradient);

void gradient_clear(Gradient *gradient);
// Adds that of `patches` to `sum` and `loss`. `parameters` must be the network's.
void gradient_add(Gradient *gradient, const ClassNetwork *network, const Parameters *parameters);

// The reverse of class_layer_gather and class_layer_pool, and of the rectifier that gave `input`.
SIMD_DECLARE(void, gradient_scatter,
             (const ClassLayer *layer, const float *rows, const float *input, float *out));
SIMD_DECLARE(void, gradient_unpool,
             (const ClassLayer *layer, const float *rows, const float *pooled, const float *input,
              float *out));
