// SELDnet's layers over one sequence, from the features to the heads' outputs.
#pragma once

#include "common/seld.h"

typedef struct SeldNetwork SeldNetwork;

SeldNetwork *seld_network_create(const Tensors *tensors, const SeldSettings *settings, int classes,
                                 Error *error);
void seld_network_destroy(SeldNetwork *network);

// Adds a frame to the sequence, and says where the caller is to put its features: those of its
// first bin, with `stride` floats from bin to bin. Allocates nothing.
float *seld_network_add(SeldNetwork *network, ptrdiff_t *stride);
// Ends a sequence of at most settings->sequence frames. Allocates nothing.
void seld_network_end(SeldNetwork *network);
// One frame of the sequence that ended last, as a vector.
void seld_network_output(const SeldNetwork *network, int frame, float *vector);
