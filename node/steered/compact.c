#include "node/steered/encoder.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/stopwatch.h"
#include "node/pairs.h"
#include "node/steered/mask.h"
#include "node/steered/pair_network.h"
#include "node/steering.h"

#define BEST_SPACING 0.12
#define CORRELATION_GAIN 8.F
#define OUTPUT_GAIN 8.F
enum { ROWS = LAGS / 2, FACTS = 3, GEOMETRY_WIDTH = 16 };
enum { LEVEL, GEOMETRY1, GEOMETRY2, LAYERS };

// What the geometry layers make of a pair's spacing and of the array it is in.
typedef struct {
    float log_gains[CHANNELS], bias[PAIR_WIDTH], slope[PAIR_WIDTH], log_scale[SIMD_WIDTH];
} Tuning;

typedef struct {
    _Alignas(64) LagTable tables[RESOLUTIONS];
    Axis axis;
    float gains[CHANNELS], bias[ROWS][PAIR_WIDTH], *state;
    float spacing, scale;
    Pair mics;
} CompactPair;

// The pairs are most of a large array's work, so they are two phases.
enum { TEAMS = 2 };
enum { PHASE_SPECTRA, PHASE_MASK, PHASE_PAIRS, PHASES = PHASE_PAIRS + TEAMS };

typedef struct {
    _Alignas(64) PairNetwork *network;
    MicSet tuned_for;
} Team;

typedef struct {
    float curve[LAGS], scale;
} PairResult;

typedef struct {
    _Alignas(64) float level_bias[PAIR_WIDTH];
    Spectra *spectra[RESOLUTIONS];
    PairResult *results;
    int usable_pairs;
} Draft;

typedef struct {
    Encoder base;
    Steering steering;
    Team teams[TEAMS];
    Dense layers[LAYERS];
    Mask *mask;
    CompactPair *pairs;
    Draft *spare;
    int mic_count, pair_count, window;
    float aperture;
} Compact;

static void tune_pair(const Compact *compact, MicSet usable, CompactPair *pair) {
    float facts[FACTS] = {cues_aperture_input(pair->spacing), cues_count_input(usable),
                          cues_aperture_input(compact->aperture)};
    float hidden[GEOMETRY_WIDTH];
    Tuning tuning;
    dense_apply(&compact->layers[GEOMETRY1], facts, FACTS, 1, hidden);
    for (int i = 0; i < GEOMETRY_WIDTH; i++)
        hidden[i] = tanhf(hidden[i]);
    dense_apply(&compact->layers[GEOMETRY2], hidden, GEOMETRY_WIDTH, 1, (float *)&tuning);
    for (int channel = 0; channel < CHANNELS; channel++)
        pair->gains[channel] = CORRELATION_GAIN * expf(tuning.log_gains[channel]);
    for (int row = 0; row < ROWS; row++) {
        float edge = (float)cos(2 * M_PI * (row + 0.5) / ROWS); // 1 along the axis, -1 across it.
        for (int i = 0; i < PAIR_WIDTH; i++)
            pair->bias[row][i] = tuning.bias[i] + edge * tuning.slope[i];
    }
    pair->scale = OUTPUT_GAIN * expf(tuning.log_scale[0]);
}

static void run_pair(PairNetwork *network, CompactPair *pair, const Draft *draft,
                     PairResult *result) {
    float *input = pair_network_input(network);
    for (ptrdiff_t i = 0; i < RESOLUTIONS; i++) {
        const Spectrum *mics = draft->spectra[i]->mics;
        SIMD_CALL(correlation_compute)
        (&mics[pair->mics.first], &mics[pair->mics.second], &pair->tables[i],
         pair->gains + i * BANDS, input + i * BANDS);
    }
    pair_network_step(network, LAGS, (float *)pair->bias, draft->level_bias, pair->state,
                      result->curve);
    result->scale = pair->scale;
}

static void run_team(Compact *compact, int number, MicSet usable, Draft *draft) {
    Team *team = &compact->teams[number];
    int count = compact->pair_count;
    for (int i = count * number / TEAMS; i < count * (number + 1) / TEAMS; i++) {
        if (team->tuned_for != usable)
            tune_pair(compact, usable, &compact->pairs[i]);
        if (pair_usable(compact->pairs[i].mics, usable))
            run_pair(team->network, &compact->pairs[i], draft, &draft->results[i]);
    }
    team->tuned_for = usable;
}

static void weigh_bins(Compact *compact, MicSet usable, Draft *draft) {
    _Alignas(64) Weights weights;
    float levels[CHANNELS];
    mask_step(compact->mask, draft->spectra, usable, weights, levels);
    stopwatch_lap(STAGE_MASK);
    dense_apply(&compact->layers[LEVEL], levels, CHANNELS, 1, draft->level_bias);
    for (int i = 0; i < RESOLUTIONS; i++)
        spectra_whiten(draft->spectra[i], weights[i]);
}

static int count_usable(const Compact *compact, MicSet usable) {
    int count = 0;
    for (int i = 0; i < compact->pair_count; i++)
        count += pair_usable(compact->pairs[i].mics, usable);
    return count;
}

static void run_phase(void *context, int phase, const Window *window, void *memory) {
    Compact *compact = context;
    Draft *draft = memory;
    if (phase == PHASE_SPECTRA)
        draft->usable_pairs = count_usable(compact, window->usable);
    if (!draft->usable_pairs)
        return;
    if (phase == PHASE_SPECTRA) {
        for (int i = 0; i < RESOLUTIONS; i++)
            spectra_compute(draft->spectra[i], window, compact->window);
        stopwatch_lap(STAGE_FEATURES);
    } else if (phase == PHASE_MASK) {
        weigh_bins(compact, window->usable, draft);
    } else {
        run_team(compact, phase - PHASE_PAIRS, window->usable, draft);
    }
}

static bool step(Encoder *encoder, const Window *window, float *vector) {
    Compact *compact = (Compact *)encoder;
    const Draft *draft = preparation_draft(&encoder->preparation, window, compact->spare);
    for (int i = 0; i < compact->pair_count; i++)
        if (pair_usable(compact->pairs[i].mics, window->usable))
            steering_add(&compact->steering, &compact->pairs[i].axis, draft->results[i].curve,
                         draft->results[i].scale);
    float gain = draft->usable_pairs ? 1 / (float)draft->usable_pairs : 0;
    steering_finish(&compact->steering, gain, vector);
    return true;
}

static void *create_draft(void *context) {
    const Compact *compact = context;
    Draft *draft = NEW(Draft, 1);
    for (int i = 0; i < RESOLUTIONS; i++)
        draft->spectra[i] = spectra_create(i, compact->mic_count);
    draft->results = NEW(PairResult, compact->pair_count);
    return draft;
}

static void destroy_draft(void *memory) {
    Draft *draft = memory;
    if (!draft)
        return;
    for (int i = 0; i < RESOLUTIONS; i++)
        spectra_destroy(draft->spectra[i]);
    free(draft->results);
    free(draft);
}

static void destroy(Encoder *encoder) {
    Compact *compact = (Compact *)encoder;
    for (int i = 0; i < compact->pair_count; i++)
        free(compact->pairs[i].state);
    free(compact->pairs);
    for (int i = 0; i < TEAMS; i++)
        pair_network_destroy(compact->teams[i].network);
    mask_destroy(compact->mask);
    destroy_draft(compact->spare);
    dense_release_all(compact->layers, LAYERS);
    steering_release(&compact->steering);
    free(encoder);
}

static void create_pairs(Compact *compact, const SiteNode *node) {
    Pair chosen[MAX_PAIRS];
    compact->pair_count = pairs_choose(node, BEST_SPACING, MAX_PAIRS, chosen);
    compact->pairs = NEW(CompactPair, compact->pair_count);
    for (int i = 0; i < compact->pair_count; i++) {
        CompactPair *pair = &compact->pairs[i];
        Vec3 span = pair_span(node, chosen[i]);
        pair->mics = chosen[i];
        pair->spacing = (float)vec3_length(span);
        pair->state = NEW(float, pair_network_state_size(LAGS));
        for (int k = 0; k < RESOLUTIONS; k++)
            lag_table_init(&pair->tables[k], k, vec3_length(span));
        axis_init(&pair->axis, span);
    }
}

Encoder *compact_encoder_create(const Model *model, const SiteNode *node, Error *error) {
    static const DenseShape shapes[LAYERS] = {
        [LEVEL] = {"level", PAIR_WIDTH, CHANNELS, false},
        [GEOMETRY1] = {"geometry1", GEOMETRY_WIDTH, FACTS, false},
        [GEOMETRY2] = {"geometry2", CHANNELS + 2 * PAIR_WIDTH + 1, GEOMETRY_WIDTH, false},
    };
    Compact *compact = NEW(Compact, 1);
    compact->base = (Encoder){.layout.harmonics = HARMONICS, .step = step, .destroy = destroy};
    compact->mic_count = node->mic_count;
    compact->window = model->framing.window;
    compact->aperture = (float)pairs_aperture(node);
    compact->mask = mask_create(model->tensors, compact->aperture, error);
    PairNetwork *network =
        compact->mask ? pair_network_create(model->tensors, "compact.pair", CHANNELS, LAGS, error)
                      : NULL;
    compact->teams[0].network = network;
    if (!network ||
        !dense_bind_all(compact->layers, model->tensors, "compact", shapes, LAYERS, error)) {
        destroy(&compact->base);
        return NULL;
    }
    for (int i = 1; i < TEAMS; i++)
        compact->teams[i].network = pair_network_share(network);
    steering_init(&compact->steering);
    create_pairs(compact, node);
    compact->spare = create_draft(compact);
    compact->base.preparation =
        (Preparation){compact, PHASES, run_phase, create_draft, destroy_draft};
    return &compact->base;
}
