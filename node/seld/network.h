// SELDnet's layers over one sequence, from the features to the heads' outputs.
#pragma once

#include "common/seld.h"

typedef struct SeldNetwork SeldNetwork;

SeldNetwork *seld_network_create(const Tensors *tensors, const SeldSettings *settings, int classes,
                                 Error *error);
void seld_network_destroy(SeldNetwork *network);

// Where a frame's features go: those of its first bin, with `stride` floats from bin to bin.
float *seld_network_input(SeldNetwork *network, int frame, ptrdiff_t *stride);
// Takes the first `frames` frames as a whole sequence. Allocates nothing.
void seld_network_run(SeldNetwork *network, int frames);
// One frame of the latest run, as a vector.
void seld_network_output(const SeldNetwork *network, int frame, float *vector);
