// Packed vectors in, a frame out: the decoder, with a place to unpack each node's vector before it
// and the site's zones after it.
#pragma once

#include "aggregator/decoder.h"

typedef struct Fusion Fusion;

// The model and the site must outlive it.
Fusion *fusion_create(const Model *model, const Site *site, Error *error);
void fusion_destroy(Fusion *fusion);

// As the decoder's join.
bool fusion_join(Fusion *fusion, int node, const Layout *layout, Error *error);
// NULL until the node has joined.
const Layout *fusion_layout(const Fusion *fusion, int node);

// Gives a node that has joined its vector for the coming step. One that is refused is left out.
bool fusion_put(Fusion *fusion, int node, const uint8_t *packed, size_t size, Error *error);
// Fills all of `frame` but its time, and logs a node that the decoder starts or stops doubting.
void fusion_step(Fusion *fusion, Frame *frame);
bool fusion_doubts(const Fusion *fusion, int node);
// The summed likelihood, straight after a step; NULL for a family that has none.
const Field *fusion_field(Fusion *fusion);
