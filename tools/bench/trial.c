#include "tools/bench/trial.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "aggregator/fusion.h"
#include "aggregator/json_line.h"
#include "common/memory.h"
#include "common/resampler.h"
#include "common/seld.h"
#include "node/pipeline.h"
#include "tools/simulator/scene.h"

#define ARRAY_RADIUS 0.05
#define WALL_GAP 0.2

// One node's packed vectors, step after step.
typedef struct {
    Layout layout;
    uint8_t *packed;
    int steps;
} Sent;

// In a room, nodes hang on the four walls in turn, facing in.
static void hang_node(SiteNode *node, Vec3 room, int index) {
    double along = 0.1 + 0.8 * fmod(0.3 + index * 0.618, 1);
    double inset = index % 4 < 2 ? WALL_GAP : -WALL_GAP;
    node->position = index % 2 ? (Vec3){along * room.x, fmod(room.y + inset, room.y), 0}
                               : (Vec3){fmod(room.x + inset, room.x), along * room.y, 0};
    node->position.z = fmin(room.z, 3) * (0.3 + 0.45 * fmod(index * 0.414, 1));
    node->rotation = mat3_from_angles(90 * (index % 4), 90, 0);
}

int trial_fixed_mics(const Model *model) {
    SiteNode node = {0};
    if (model->family == FAMILY_SELD)
        seld_trained_array(model, &node);
    return node.mic_count;
}

// Up to six microphones lie on a ring, as on a board; more cover a sphere.
static Site make_site(const Trial *trial, const Model *model) {
    Site site = {.has_room = trial->room.x > 0,
                 .room_size = trial->room,
                 .node_count = trial->nodes,
                 .nodes = NEW(SiteNode, trial->nodes)};
    for (int index = 0; index < trial->nodes; index++) {
        SiteNode *node = &site.nodes[index];
        *node = (SiteNode){.mic_count = trial->mics, .rotation = mat3_from_angles(0, 0, 0)};
        snprintf(node->name, sizeof node->name, "node%d", index);
        for (int mic = 0; mic < trial->mics; mic++) {
            Vec3 way = trial->mics > 6 ? direction_on_spiral(mic, trial->mics)
                                       : direction_from_angles(360.0 * mic / trial->mics, 0);
            node->mics[mic] = vec3_scale(way, ARRAY_RADIUS);
            node->channels[mic] = mic;
        }
        if (trial->mics == trial_fixed_mics(model))
            seld_trained_array(model, node);
        if (site.has_room)
            hang_node(node, trial->room, index);
    }
    return site;
}

// As a sound card gives it: interleaved, at the trial's rate, and well below full scale.
static float *capture(const Trial *trial, float *rows, int samples, int *frames, Error *error) {
    Resampler *resampler = resampler_create(SAMPLE_RATE, trial->rate, trial->mics, error);
    if (!resampler)
        return NULL;
    int room = (int)((int64_t)samples * trial->rate / SAMPLE_RATE);
    float *planar = NEW(float, (size_t)room * trial->mics), *in[MAX_MICS], *out[MAX_MICS];
    for (int mic = 0; mic < trial->mics; mic++) {
        in[mic] = rows + (size_t)mic * samples;
        out[mic] = planar + (size_t)mic * room;
    }
    *frames = resampler_run(resampler, in, samples, out, room);
    float *audio = NEW(float, (size_t)*frames * trial->mics);
    for (size_t i = 0; i < (size_t)*frames * trial->mics; i++)
        audio[i] = 0.01F * out[i % trial->mics][i / trial->mics];
    free(planar);
    resampler_destroy(resampler);
    return audio;
}

static double heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static void encode(NodePipeline *pipeline, const float *audio, int frames, int mics, Sent *sent) {
    NodeStep step;
    for (int taken = 0; taken < frames;) {
        taken += node_pipeline_push(pipeline, audio + (size_t)taken * mics, frames - taken);
        if (taken == frames) // A model that looks ahead still owes the work on its last steps.
            node_pipeline_finish(pipeline);
        stopwatch_lap(STAGE_INPUT);
        while (node_pipeline_pull(pipeline, &step)) {
            memcpy(sent->packed + sent->steps++ * step.size, step.packed, step.size);
            stopwatch_lap(STAGE_PAIRS);
        }
    }
}

typedef struct {
    const Trial *trial;
    const Model *model;
    Site site;
    Sent *sent;
    Stopwatch stopwatch;
    Cost *cost;
} Run;

static bool run_node(Run *run, int node, float *rows, int samples, Error *error) {
    const Trial *trial = run->trial;
    int frames;
    float *audio = capture(trial, rows, samples, &frames, error);
    double before = heap_in_use();
    NodePipeline *pipeline =
        audio ? node_pipeline_create(run->model, &run->site, node, trial->rate, trial->mics, error)
              : NULL;
    if (pipeline) {
        Sent *sent = &run->sent[node];
        run->cost->node_heap = heap_in_use() - before;
        sent->layout = *node_pipeline_layout(pipeline);
        sent->packed = NEW(uint8_t, layout_packed_size(&sent->layout) *
                                        (samples / run->model->framing.hop + 2));
        stopwatch_attach(&run->stopwatch);
        encode(pipeline, audio, frames, trial->mics, sent);
        stopwatch_attach(NULL);
    }
    node_pipeline_destroy(pipeline);
    free(audio);
    return pipeline;
}

static bool run_aggregator(Run *run, Error *error) {
    double before = heap_in_use();
    Fusion *fusion = fusion_create(run->model, &run->site, error);
    bool ok = fusion;
    for (int node = 0; ok && node < run->site.node_count; node++)
        ok = fusion_join(fusion, node, &run->sent[node].layout, error);
    run->cost->aggregator_heap = heap_in_use() - before;
    stopwatch_attach(&run->stopwatch);
    for (int step = 0; ok && step < run->sent[0].steps; step++) {
        for (int node = 0; ok && node < run->site.node_count; node++) {
            size_t size = layout_packed_size(&run->sent[node].layout);
            ok = fusion_put(fusion, node, run->sent[node].packed + step * size, size, error);
        }
        Frame frame = {0};
        char line[JSON_LINE_SIZE];
        fusion_step(fusion, &frame);
        json_line_format(&frame, line);
        stopwatch_lap(STAGE_JUDGE);
    }
    stopwatch_attach(NULL);
    fusion_destroy(fusion);
    return ok;
}

static bool run_scene(Run *run, const Scene *scene, Error *error) {
    float *audio = scene_render(scene);
    bool ok = true;
    for (int node = 0; ok && node < run->site.node_count; node++)
        ok = run_node(run, node, audio + (size_t)node * run->trial->mics * scene->samples,
                      scene->samples, error);
    free(audio);
    if (ok && !run->sent[0].steps)
        return error_set(error, "%g s is too short for this model to give a step",
                         run->trial->seconds);
    return ok && run_aggregator(run, error);
}

bool trial_run(const Trial *trial, const Model *model, Cost *cost, Error *error) {
    Run run = {trial, model, make_site(trial, model), NEW(Sent, trial->nodes), .cost = cost};
    Recipe recipe = recipe_default(&run.site);
    recipe.seconds = trial->seconds;
    recipe.talkers = trial->talkers;
    recipe.rt60 = (Range){0.5, 0.5};
    recipe.snr = (Range){20, 20};
    Scene *scene = model_check_site(model, &run.site, error) ? scene_plan(&recipe, 0, error) : NULL;
    bool ok = scene && run_scene(&run, scene, error);
    if (ok) {
        double step_seconds = (double)model->framing.hop / SAMPLE_RATE;
        double heard = run.sent[0].steps * step_seconds;
        for (int stage = 0; stage < STAGES; stage++)
            cost->shares[stage] =
                run.stopwatch.seconds[stage] / heard / (stage < STAGE_SUM ? trial->nodes : 1);
        cost->vector_rate = (double)layout_packed_size(&run.sent[0].layout) / step_seconds;
    }
    scene_destroy(scene);
    for (int node = 0; node < trial->nodes; node++)
        free(run.sent[node].packed);
    free(run.sent);
    free(run.site.nodes);
    return ok;
}
