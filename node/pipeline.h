// The node's pipeline: input frames -> channels -> resample -> health -> encoder -> packed vector.
// It does no I/O. `earshot node` and `earshot locate` both run it, each on one thread at a time.
#pragma once

#include "node/encoder.h"
#include "node/health/health.h"

// One step's result; valid until the next call on the pipeline.
typedef struct {
    int64_t step;
    const uint8_t *packed; // layout_packed_size bytes.
    size_t size;
    float levels[MAX_MICS]; // dB of full scale.
    MicState states[MAX_MICS];
    uint8_t twins[MAX_MICS]; // For a duplicate: a microphone with the same signal.
    int rotation;            // By how many channels the board's stream is turned; already undone.
    MicSet inverted;         // Microphones of opposite polarity; already undone.
} NodeStep;

typedef struct NodePipeline NodePipeline;

// For input of `rate` and `channels`. The model and the site must outlive the pipeline.
NodePipeline *node_pipeline_create(const Model *model, const Site *site, int node, int rate,
                                   int channels, Error *error);
void node_pipeline_destroy(NodePipeline *pipeline);
const Layout *node_pipeline_layout(const NodePipeline *pipeline);

// Takes interleaved frames and returns how many: fewer than `count` when steps must be pulled
// first.
int node_pipeline_push(NodePipeline *pipeline, const float *frames, int count);
// How many more frames the next window needs at the least.
int node_pipeline_missing(const NodePipeline *pipeline);
// No more input will come. Steps follow for every instant within the input.
void node_pipeline_finish(NodePipeline *pipeline);
// Runs the next step, if its audio is there.
bool node_pipeline_pull(NodePipeline *pipeline, NodeStep *step);
// In place of that, for a caller that runs the encoder itself: the next window, if its audio is
// there, and the health in `step`. Both are valid until the next call on the pipeline.
bool node_pipeline_cut(NodePipeline *pipeline, Window *window, NodeStep *step);
Encoder *node_pipeline_encoder(NodePipeline *pipeline);

// For live input: input frame number `frame` (counting all pushed, from 0) was heard at `time`, in
// seconds on the timeline whose steps the aggregator counts. Later steps are cut and numbered on
// that timeline; without any call, frame 0 is at time 0. Step numbers may then jump either way.
// After a change of more than 32 ms, which may be a gap in the input, no earlier frame is used.
void node_pipeline_anchor(NodePipeline *pipeline, int64_t frame, double time);
