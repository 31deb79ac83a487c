#include "tools/feed.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/simd.h"
#include "node/file_source.h"

// A batch, from stage to stage.
typedef struct {
    Window *windows;
    float *samples; // Their copies, as the source moves on.
    void **drafts;
    int count;
} Load;

struct Feed {
    FeedPlan plan;
    int mics, window;
    FileSource *source;
    Encoder *encoder;
    Load *loads; // For each hand, if it is split.

    bool read, failed; // The first stage's. Once the file is read, they stay as they are.
    Error error;

    float *vector; // The last stage's, as is what follows.
    FeedProgress now, *progress;
    uint8_t *packed; // A ring of `kept` vectors.
    size_t size;
    int kept;
};

Feed *feed_open(const Model *model, const Site *site, int node, FeedPlan plan, Error *error) {
    FileSource *source = file_source_open(model, site, node, error);
    if (!source)
        return NULL;
    Feed *feed = NEW(Feed, 1);
    Encoder *encoder = file_source_encoder(source);
    *feed = (Feed){.plan = plan,
                   .mics = site->nodes[node].mic_count,
                   .window = model->framing.window,
                   .source = source,
                   .encoder = encoder,
                   .loads = NEW(Load, plan.split ? plan.hands : 0),
                   .vector = NEW(float, simd_round_up(layout_size(&encoder->layout))),
                   .progress = NEW(FeedProgress, plan.ahead),
                   .size = layout_packed_size(&encoder->layout),
                   .kept = plan.ahead * plan.length + 2 * model->framing.delay};
    feed->packed = memory_allocate(feed->kept, feed->size);
    return feed;
}

static void load_init(Load *load, const Feed *feed) {
    const Preparation *preparation = &feed->encoder->preparation;
    size_t length = feed->plan.length;
    load->windows = NEW(Window, length);
    load->samples = NEW(float, length * feed->mics * feed->window);
    load->drafts = NEW(void *, length);
    for (size_t i = 0; preparation->phases && i < length; i++)
        load->drafts[i] = preparation->create_draft(preparation->context);
}

static void load_release(Load *load, const Feed *feed) {
    for (int i = 0; load->drafts && i < feed->plan.length && load->drafts[i]; i++)
        feed->encoder->preparation.destroy_draft(load->drafts[i]);
    free(load->windows);
    free(load->samples);
    free(load->drafts);
}

void feed_close(Feed *feed) {
    if (!feed)
        return;
    for (int hand = 0; feed->plan.split && hand < feed->plan.hands; hand++)
        load_release(&feed->loads[hand], feed);
    file_source_close(feed->source);
    free(feed->loads);
    free(feed->vector);
    free(feed->progress);
    free(feed->packed);
    free(feed);
}

const Layout *feed_layout(const Feed *feed) {
    return &feed->encoder->layout;
}

double feed_seconds(const Feed *feed) {
    return file_source_seconds(feed->source);
}

int feed_stages(const Feed *feed) {
    return feed->plan.split ? feed->encoder->preparation.phases + 2 : 1;
}

static bool read_window(Feed *feed, Window *window) {
    if (feed->read)
        return false;
    int status = file_source_next_window(feed->source, window, &feed->error);
    feed->failed = status < 0;
    feed->read = status <= 0;
    return status > 0;
}

static void fill_load(Feed *feed, Load *load) {
    if (!load->windows)
        load_init(load, feed);
    float *copy = load->samples;
    for (load->count = 0; load->count < feed->plan.length; load->count++) {
        Window *window = &load->windows[load->count];
        if (!read_window(feed, window))
            return;
        for (int mic = 0; mic < feed->mics; mic++, copy += feed->window)
            window->mics[mic] = memcpy(copy, window->mics[mic], feed->window * sizeof *copy);
    }
}

static uint8_t *place_of(const Feed *feed, int64_t step) {
    return feed->packed + step % feed->kept * feed->size;
}

static void keep_vector(Feed *feed) {
    layout_pack(&feed->encoder->layout, feed->vector, place_of(feed, feed->now.steps++));
}

static void encode(Feed *feed, const Window *window) {
    if (feed->encoder->step(feed->encoder, window, feed->vector))
        keep_vector(feed);
}

static void close_batch(Feed *feed, int64_t batch, int windows) {
    Encoder *encoder = feed->encoder;
    if (windows < feed->plan.length && !feed->now.ended) {
        feed->now.ended = true;
        feed->now.failure = feed->failed ? &feed->error : NULL;
        while (!feed->failed && encoder->drain && encoder->drain(encoder, feed->vector))
            keep_vector(feed);
    }
    feed->progress[batch % feed->plan.ahead] = feed->now;
}

static void run_whole(Feed *feed, int64_t batch) {
    int count = 0;
    for (Window window; count < feed->plan.length && read_window(feed, &window); count++)
        encode(feed, &window);
    close_batch(feed, batch, count);
}

static void run_part(Feed *feed, Load *load, int64_t batch, int stage) {
    const Preparation *preparation = &feed->encoder->preparation;
    if (stage == 0) {
        fill_load(feed, load);
    } else if (stage <= preparation->phases) {
        for (int i = 0; i < load->count; i++)
            preparation->run(preparation->context, stage - 1, &load->windows[i], load->drafts[i]);
    } else {
        for (int i = 0; i < load->count; i++) {
            load->windows[i].draft = load->drafts[i];
            encode(feed, &load->windows[i]);
        }
        close_batch(feed, batch, load->count);
    }
}

void feed_run(Feed *feed, int hand, int64_t batch, int stage) {
    if (feed->plan.split)
        run_part(feed, &feed->loads[hand], batch, stage);
    else
        run_whole(feed, batch);
}

FeedProgress feed_progress(const Feed *feed, int64_t batch) {
    return feed->progress[batch % feed->plan.ahead];
}

const uint8_t *feed_vector(const Feed *feed, int64_t step) {
    return place_of(feed, step);
}
