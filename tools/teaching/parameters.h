// A number for each weight of the class network: its value, its gradient or its momentum.
#pragma once

#include "common/random.h"
#include "node/classes/network.h"

// As in a model file, but with zero rows up to a multiple of SIMD_WIDTH.
typedef struct {
    int rows, columns;
    float *weights, *bias;
} LayerParameters;

typedef struct {
    float *values; // Of all layers.
    int count;
    LayerParameters layers[CLASS_LAYERS];
} Parameters;

// All zero.
void parameters_init(Parameters *parameters, const ClassNetwork *network);
void parameters_release(Parameters *parameters);

// First values: random, or for all but the last layer those of `start` where that is not NULL.
void parameters_start(Parameters *parameters, const ClassNetwork *network, const Tensors *start,
                      Random *random);
// Makes them the network's weights.
void parameters_apply(const Parameters *parameters, ClassNetwork *network);
bool parameters_save(const Parameters *parameters, const ClassNetwork *network,
                     const ClassNames *classes, const char *path, Error *error);
