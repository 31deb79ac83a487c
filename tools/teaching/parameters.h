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

// First values: those of `base`'s class network, which must be whole, or random ones if it has
// none. The last layer stays zero.
void parameters_start(Parameters *parameters, const ClassNetwork *network, const Model *base,
                      Random *random);
// Makes them the network's weights.
void parameters_apply(const Parameters *parameters, ClassNetwork *network);
// Writes a model that locates as `base` does.
bool parameters_save(const Parameters *parameters, const ClassNetwork *network,
                     const ClassNames *classes, const Model *base, const char *path, Error *error);
