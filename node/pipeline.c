#include "node/pipeline.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/resampler.h"
#include "common/samples.h"
#include "common/stopwatch.h"
#include "node/health/rotation.h"
#include "node/history.h"

// Positions count samples at SAMPLE_RATE from the first input frame; so do these sizes.
enum {
    BLOCK = 1024, // Input is taken this much at a time, which stays in cache.
    SLIP = 512,   // How far back an anchor may move the next window; less than HEALTH_CHUNK.
    SLACK = 8192, // Covers what the resampler holds back, and makes moving the history rare.
};

struct NodePipeline {
    const SiteNode *node;
    Framing framing;
    int rate, channels;
    int row_of[MAX_CHANNELS]; // Each input channel's row in the histories, or -1.

    History input;        // At the input's rate.
    Resampler *resampler; // NULL at SAMPLE_RATE.
    History resampled;
    History *audio; // At SAMPLE_RATE: one of those two.
    int64_t frames; // Pushed so far.
    bool finished;

    int64_t offset;      // A position plus this is a sample of the timeline.
    int64_t unbroken;    // No gap is known after this position.
    int64_t next_window; // The step that the next window belongs to.
    int64_t next_vector; // And the next vector, which may lag.

    Health *health;
    int64_t examined; // Where the last chunk for `health` ended.
    bool may_rotate;
    int rotation;
    float *negated; // A window for each microphone.

    Encoder *encoder;
    float *vector;
    uint8_t *packed;
};

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t divide_up(int64_t value, int64_t divisor) {
    return value / divisor + (value % divisor > 0);
}

static int64_t frame_at(const NodePipeline *pipeline, int64_t position) {
    return position * pipeline->rate / SAMPLE_RATE;
}

// The first position that is not before the frame.
static int64_t position_of(const NodePipeline *pipeline, int64_t frame) {
    return divide_up(frame * SAMPLE_RATE, pipeline->rate);
}

static int64_t window_start(const NodePipeline *pipeline) {
    const Framing *framing = &pipeline->framing;
    return pipeline->next_window * framing->hop + framing->start - pipeline->offset;
}

static int64_t window_end(const NodePipeline *pipeline) {
    return window_start(pipeline) + pipeline->framing.window;
}

// The next chunk may start before the next window.
static int64_t oldest_needed(const NodePipeline *pipeline) {
    return window_start(pipeline) - HEALTH_CHUNK;
}

static int mic_row(const NodePipeline *pipeline, int mic) {
    return pipeline
        ->row_of[(pipeline->node->channels[mic] + pipeline->rotation) % pipeline->channels];
}

static bool check_channels(const SiteNode *node, int channels, Error *error) {
    const char *plural = channels == 1 ? "" : "s";
    if (channels > MAX_CHANNELS)
        return error_set(error, "the input has %d channels; the limit is %d", channels,
                         MAX_CHANNELS);
    if (channels < node->mic_count)
        return error_set(error,
                         "too few channels: the input has %d channel%s, but node '%s' has %d "
                         "microphones",
                         channels, plural, node->name, node->mic_count);
    for (int mic = 0; mic < node->mic_count; mic++)
        if (node->channels[mic] >= channels)
            return error_set(error,
                             "too few channels: the input has %d channel%s, but node '%s' uses "
                             "channel %d (counting from 0); `channels` in the site file says "
                             "which are the microphones",
                             channels, plural, node->name, node->channels[mic]);
    if (channels > node->mic_count && !node->channels_given)
        return error_set(error,
                         "the input has %d channels, but node '%s' has %d microphones: say which "
                         "channels they are with `channels` in the site file",
                         channels, node->name, node->mic_count);
    return true;
}

// Returns how many channels are kept.
static int assign_rows(NodePipeline *pipeline) {
    const SiteNode *node = pipeline->node;
    uint64_t kept = pipeline->may_rotate ? UINT64_MAX : 0;
    for (int mic = 0; mic < node->mic_count; mic++)
        kept |= 1ULL << node->channels[mic];
    int rows = 0;
    for (int channel = 0; channel < pipeline->channels; channel++)
        pipeline->row_of[channel] = kept >> channel & 1 ? rows++ : -1;
    return rows;
}

static bool create_histories(NodePipeline *pipeline, Error *error) {
    const Framing *framing = &pipeline->framing;
    int rows = assign_rows(pipeline), capacity = framing->window + SLACK;
    pipeline->audio = &pipeline->input;
    if (pipeline->rate != SAMPLE_RATE) {
        pipeline->resampler = resampler_create(pipeline->rate, SAMPLE_RATE, rows, error);
        if (!pipeline->resampler)
            return false;
        history_initialise(&pipeline->input, rows, (int)frame_at(pipeline, capacity), 0);
        pipeline->audio = &pipeline->resampled;
    }
    history_initialise(pipeline->audio, rows, capacity, framing->start < 0 ? framing->start : 0);
    return true;
}

NodePipeline *node_pipeline_create(const Model *model, const Site *site, int node, int rate,
                                   int channels, Error *error) {
    if (!check_channels(&site->nodes[node], channels, error))
        return NULL;
    NodePipeline *pipeline = NEW(NodePipeline, 1);
    pipeline->node = &site->nodes[node];
    pipeline->framing = model->framing;
    pipeline->rate = rate;
    pipeline->unbroken = INT64_MIN;
    pipeline->channels = channels;
    pipeline->may_rotate = pipeline->node->loopback && channels == pipeline->node->stream_channels;
    pipeline->health = health_create(pipeline->node);
    pipeline->negated = NEW(float, (size_t)pipeline->node->mic_count * model->framing.window);
    if (create_histories(pipeline, error))
        pipeline->encoder = encoder_create(model, site, node, error);
    if (!pipeline->encoder) {
        node_pipeline_destroy(pipeline);
        return NULL;
    }
    pipeline->vector = NEW(float, simd_round_up(layout_size(&pipeline->encoder->layout)));
    pipeline->packed = NEW(uint8_t, layout_packed_size(&pipeline->encoder->layout));
    return pipeline;
}

void node_pipeline_destroy(NodePipeline *pipeline) {
    if (!pipeline)
        return;
    encoder_destroy(pipeline->encoder);
    resampler_destroy(pipeline->resampler);
    history_release(&pipeline->input);
    history_release(&pipeline->resampled);
    free(pipeline->health);
    free(pipeline->negated);
    free(pipeline->vector);
    free(pipeline->packed);
    free(pipeline);
}

const Layout *node_pipeline_layout(const NodePipeline *pipeline) {
    return &pipeline->encoder->layout;
}

// Passes the newest `count` input frames on, or after the end, what the resampler still holds.
static void resample(NodePipeline *pipeline, int count) {
    History *input = &pipeline->input, *audio = pipeline->audio;
    int room = history_make_room(audio, oldest_needed(pipeline), SLACK / 3);
    float *in[MAX_CHANNELS], *out[MAX_CHANNELS];
    for (int row = 0; row < audio->rows; row++) {
        in[row] = history_at(input, row, input->end - count);
        out[row] = history_at(audio, row, audio->end);
    }
    audio->end += resampler_run(pipeline->resampler, count ? in : NULL, count, out, room);
}

static void take_block(NodePipeline *pipeline, const float *frames, int count) {
    History *input = &pipeline->input;
    int room = history_make_room(input, frame_at(pipeline, oldest_needed(pipeline)), count);
    assert(room >= count);
    (void)room;
    float *rows[MAX_CHANNELS];
    for (int channel = 0; channel < pipeline->channels; channel++) {
        int row = pipeline->row_of[channel];
        rows[channel] = row < 0 ? NULL : history_at(input, row, input->end);
    }
    SIMD_CALL(samples_split)(frames, pipeline->channels, count, rows);
    input->end += count;
    pipeline->frames += count;
    if (pipeline->resampler)
        resample(pipeline, count);
}

int node_pipeline_push(NodePipeline *pipeline, const float *frames, int count) {
    assert(!pipeline->finished);
    int taken = 0, block = (int)frame_at(pipeline, BLOCK);
    while (taken < count && pipeline->audio->end < window_end(pipeline)) {
        int part = count - taken < block ? count - taken : block;
        take_block(pipeline, frames + (ptrdiff_t)taken * pipeline->channels, part);
        taken += part;
    }
    return taken;
}

int node_pipeline_missing(const NodePipeline *pipeline) {
    int64_t missing = frame_at(pipeline, window_end(pipeline)) - pipeline->frames;
    return missing < 1 ? 1 : missing > INT32_MAX ? INT32_MAX : (int)missing;
}

void node_pipeline_finish(NodePipeline *pipeline) {
    pipeline->finished = true;
}

// Whether there is a next window. Past the end of the input, it is completed with zeros.
static bool complete_window(NodePipeline *pipeline) {
    History *audio = pipeline->audio;
    if (!pipeline->finished)
        return audio->end >= window_end(pipeline);
    int64_t instant = window_start(pipeline) - pipeline->framing.start + pipeline->framing.instant;
    if (instant >= position_of(pipeline, pipeline->frames))
        return false;
    if (pipeline->resampler)
        resample(pipeline, 0);
    history_make_room(audio, oldest_needed(pipeline), (int)(window_end(pipeline) - audio->end));
    history_pad(audio, window_end(pipeline));
    return true;
}

static void examine_chunk(NodePipeline *pipeline, int64_t start) {
    if (pipeline->may_rotate) {
        const float *channels[MAX_CHANNELS];
        for (int channel = 0; channel < pipeline->channels; channel++)
            channels[channel] = history_at(pipeline->audio, channel, start);
        pipeline->rotation = rotation_find(pipeline->node, channels, pipeline->rotation);
    }
    int64_t frame = frame_at(pipeline, start);
    Chunk chunk = {.input_count = (int)(frame_at(pipeline, start + HEALTH_CHUNK) - frame)};
    for (int mic = 0; mic < pipeline->node->mic_count; mic++) {
        chunk.mics[mic] = history_at(pipeline->audio, mic_row(pipeline, mic), start);
        chunk.inputs[mic] = history_at(&pipeline->input, mic_row(pipeline, mic), frame);
    }
    health_update(pipeline->health, &chunk);
}

// Chunks end where the window does, so that a step knows of a fault in its newest samples and of
// nothing later. They overlap a little where an anchor has moved the window back.
static void examine_until(NodePipeline *pipeline, int64_t end) {
    int64_t kept = later(pipeline->audio->first, position_of(pipeline, pipeline->input.first));
    int64_t from = later(pipeline->examined - HEALTH_CHUNK / 16, later(kept, 0));
    for (int64_t chunks = (end - from) / HEALTH_CHUNK; chunks > 0; chunks--) {
        examine_chunk(pipeline, end - chunks * HEALTH_CHUNK);
        pipeline->examined = end;
    }
}

static const float *upright_window(NodePipeline *pipeline, int mic, int64_t start) {
    const float *samples = history_at(pipeline->audio, mic_row(pipeline, mic), start);
    if (!mics_have(health_report(pipeline->health)->inverted, mic))
        return samples;
    float *negated = pipeline->negated + (ptrdiff_t)mic * pipeline->framing.window;
    for (int i = 0; i < pipeline->framing.window; i++)
        negated[i] = -samples[i];
    return negated;
}

static bool cut_window(NodePipeline *pipeline, Window *window) {
    if (!complete_window(pipeline))
        return false;
    int64_t start = window_start(pipeline), left = position_of(pipeline, pipeline->frames) - start;
    *window = (Window){.valid = pipeline->framing.window};
    if (left < window->valid)
        window->valid = left > 0 ? (int)left : 0;
    examine_until(pipeline, start + window->valid);
    window->usable = health_report(pipeline->health)->usable;
    for (int mic = 0; mic < pipeline->node->mic_count; mic++)
        window->mics[mic] = upright_window(pipeline, mic, start);
    pipeline->next_window++;
    stopwatch_lap(STAGE_HEALTH);
    return true;
}

static void report_health(const NodePipeline *pipeline, NodeStep *step) {
    const HealthReport *report = health_report(pipeline->health);
    *step = (NodeStep){.rotation = pipeline->rotation, .inverted = report->inverted};
    memcpy(step->levels, report->levels, sizeof step->levels);
    memcpy(step->states, report->states, sizeof step->states);
    memcpy(step->twins, report->twins, sizeof step->twins);
}

bool node_pipeline_cut(NodePipeline *pipeline, Window *window, NodeStep *step) {
    if (!cut_window(pipeline, window))
        return false;
    report_health(pipeline, step);
    return true;
}

Encoder *node_pipeline_encoder(NodePipeline *pipeline) {
    return pipeline->encoder;
}

static bool next_vector(NodePipeline *pipeline) {
    Encoder *encoder = pipeline->encoder;
    for (Window window; cut_window(pipeline, &window);)
        if (encoder->step(encoder, &window, pipeline->vector))
            return true;
    return pipeline->finished && encoder->drain && encoder->drain(encoder, pipeline->vector);
}

bool node_pipeline_pull(NodePipeline *pipeline, NodeStep *step) {
    if (!next_vector(pipeline))
        return false;
    const Layout *layout = &pipeline->encoder->layout;
    layout_pack(layout, pipeline->vector, pipeline->packed);
    report_health(pipeline, step);
    step->step = pipeline->next_vector++;
    step->packed = pipeline->packed;
    step->size = layout_packed_size(layout);
    return true;
}

void node_pipeline_anchor(NodePipeline *pipeline, int64_t frame, double time) {
    const Framing *framing = &pipeline->framing;
    int64_t offset = llround((time - (double)frame / pipeline->rate) * SAMPLE_RATE);
    int slip = framing->hop / 2 < SLIP ? framing->hop / 2 : SLIP;
    if (llabs(offset - pipeline->offset) > SLIP)
        pipeline->unbroken = position_of(pipeline, frame);
    int64_t earliest =
        later(window_start(pipeline) - slip, later(pipeline->audio->first, pipeline->unbroken));
    int64_t window = divide_up(earliest + offset - framing->start, framing->hop);
    pipeline->next_vector += window - pipeline->next_window;
    pipeline->next_window = window;
    pipeline->offset = offset;
}
