// One node's file turned into packed vectors, a batch of steps at a time, in the stages of a Relay.
#pragma once

#include "common/layout.h"
#include "common/model.h"

typedef struct {
    int length; // Windows in a batch.
    int ahead;  // Batches whose results are kept.
    int hands;  // Batches that are under way at once.
    bool split; // Into as many stages as the encoder allows; otherwise there is one.
} FeedPlan;

// How far the feed had come after a batch.
typedef struct {
    int64_t steps;
    bool ended;
    const Error *failure; // Why it ended early, or NULL.
} FeedProgress;

typedef struct Feed Feed;

// The model and the site must outlive it.
Feed *feed_open(const Model *model, const Site *site, int node, FeedPlan plan, Error *error);
void feed_close(Feed *feed);

const Layout *feed_layout(const Feed *feed);
double feed_seconds(const Feed *feed);
int feed_stages(const Feed *feed);

void feed_run(Feed *feed, int hand, int64_t batch, int stage);
// For a batch that is through and still kept.
FeedProgress feed_progress(const Feed *feed, int64_t batch);
// For a step of that batch, or one of the last framing.delay before it.
const uint8_t *feed_vector(const Feed *feed, int64_t step);
