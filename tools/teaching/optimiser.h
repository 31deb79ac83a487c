// Momentum whose step has all its singular values near 1 (Muon; Jordan et al., 2024). It needs
// about half the examples that Adam does, and only matrix products.
#pragma once

#include "tools/teaching/parameters.h"

typedef struct {
    Parameters momentum;
    // Scratch for each layer, so that layers can be stepped at once.
    float *scratch[CLASS_LAYERS];
} Optimiser;

void optimiser_init(Optimiser *optimiser, const ClassNetwork *network);
void optimiser_release(Optimiser *optimiser);

// Moves one layer against its gradient, whose scale does not matter, and which it overwrites.
void optimiser_step(Optimiser *optimiser, int layer, const LayerParameters *gradient, float rate,
                    const LayerParameters *values);
