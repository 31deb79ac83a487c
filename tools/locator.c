// A relay of threads encodes batches of steps. The caller decodes them, and encodes while it would
// otherwise wait.
#include "tools/locator.h"

#include <stdlib.h>
#include <uv.h>

#include "aggregator/fusion.h"
#include "common/memory.h"
#include "tools/feed.h"
#include "tools/relay.h"

// Up to this many nodes are too few stages to keep threads apart, so each node is split.
enum { MOST_SPLIT = 3 };
// A batch, in samples. A split one carries its spectra along, which should stay in cache.
enum { BATCH = 16384, SPLIT_BATCH = 8192 };

typedef struct {
    Feed *feed;
    int part;
} Leg;

struct Locator {
    const Model *model;
    const Site *site;
    Feed **feeds;
    Leg *legs; // The relay's stages.
    int leg_count;
    Relay *relay;
    Fusion *fusion;
    double seconds;
    int64_t batch, step;
};

static void run_leg(void *context, int hand, int64_t batch, int stage) {
    const Leg *leg = &((Locator *)context)->legs[stage];
    feed_run(leg->feed, hand, batch, leg->part);
}

static bool open_feed(Locator *locator, int node, FeedPlan plan, Error *error) {
    const SiteNode *entry = &locator->site->nodes[node];
    if (!entry->file)
        return error_set(error,
                         "node '%s' has no 'file'; for live sound, run 'earshot node' and "
                         "'earshot aggregator'",
                         entry->name);
    Feed *feed = locator->feeds[node] = feed_open(locator->model, locator->site, node, plan, error);
    if (!feed)
        return false;
    int parts = feed_stages(feed);
    locator->legs = memory_resize(locator->legs, locator->leg_count + parts, sizeof(Leg));
    for (int part = 0; part < parts; part++)
        locator->legs[locator->leg_count++] = (Leg){feed, part};
    locator->seconds = fmax(locator->seconds, feed_seconds(feed));
    return fusion_join(locator->fusion, node, feed_layout(feed), error);
}

static FeedPlan make_plan(const Model *model, const Site *site, int threads) {
    FeedPlan plan = {.ahead = 4 * threads, .hands = RELAY_HANDS * threads};
    plan.split = threads > 1 && site->node_count <= MOST_SPLIT;
    plan.length =
        ((plan.split ? SPLIT_BATCH : BATCH) + model->framing.hop - 1) / model->framing.hop;
    return plan;
}

Locator *locator_create(const Model *model, const Site *site, int threads, Error *error) {
    Locator *locator = NEW(Locator, 1);
    *locator = (Locator){.model = model,
                         .site = site,
                         .feeds = NEW(Feed *, site->node_count),
                         .fusion = fusion_create(model, site, error),
                         .batch = -1};
    threads = threads ? threads : (int)uv_available_parallelism();
    FeedPlan plan = make_plan(model, site, threads);
    bool ok = locator->fusion != NULL;
    for (int node = 0; ok && node < site->node_count; node++)
        ok = open_feed(locator, node, plan, error);
    if (!ok) {
        locator_destroy(locator);
        return NULL;
    }
    int runners = threads <= locator->leg_count ? threads : locator->leg_count + 1;
    locator->relay = relay_create(runners, plan.ahead, locator->leg_count, run_leg, locator);
    return locator;
}

void locator_destroy(Locator *locator) {
    if (!locator)
        return;
    relay_destroy(locator->relay);
    for (int node = 0; node < locator->site->node_count; node++)
        feed_close(locator->feeds[node]);
    fusion_destroy(locator->fusion);
    free(locator->legs);
    free(locator->feeds);
    free(locator);
}

double locator_seconds(const Locator *locator) {
    return locator->seconds;
}

// Whether every node has either given the next step or ended.
static bool is_step_settled(const Locator *locator) {
    for (int node = 0; node < locator->site->node_count; node++) {
        FeedProgress progress = feed_progress(locator->feeds[node], locator->batch);
        if (progress.steps <= locator->step && !progress.ended)
            return false;
    }
    return true;
}

// Returns how many nodes have this step, or -1.
static int gather_vectors(Locator *locator, Error *error) {
    int present = 0;
    for (int node = 0; node < locator->site->node_count; node++) {
        const Feed *feed = locator->feeds[node];
        FeedProgress progress = feed_progress(feed, locator->batch);
        if (locator->step < progress.steps) {
            if (!fusion_put(locator->fusion, node, feed_vector(feed, locator->step),
                            layout_packed_size(feed_layout(feed)), error)) {
                error_prefix(error, "node '%s'", locator->site->nodes[node].name);
                return -1;
            }
            present++;
        } else if (progress.failure) {
            *error = *progress.failure;
            return -1;
        }
    }
    return present;
}

int locator_next(Locator *locator, Frame *frame, Error *error) {
    while (locator->batch < 0 || !is_step_settled(locator))
        locator->batch = relay_next(locator->relay);
    int present = gather_vectors(locator, error);
    if (present <= 0)
        return present;
    fusion_step(locator->fusion, frame);
    frame->time = framing_time(&locator->model->framing, locator->step++);
    return 1;
}
