// Runs a simulated scene through the node and aggregator pipelines, and measures what they cost.
#pragma once

#include "common/model.h"
#include "common/site.h"
#include "common/stopwatch.h"

typedef struct {
    int nodes, mics, talkers, rate;
    Vec3 room; // All zero for directions.
    double seconds;
} Trial;

typedef struct {
    double shares[STAGES];             // Of one core; the node's stages are for one node.
    double node_heap, aggregator_heap; // Bytes.
    double vector_rate;                // Bytes a second from one node, before framing.
} Cost;

// How many microphones a model needs that knows only one array, or else 0.
int trial_fixed_mics(const Model *model);
bool trial_run(const Trial *trial, const Model *model, Cost *cost, Error *error);
