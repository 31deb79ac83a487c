#include "node/steered/encoder.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/stopwatch.h"
#include "node/pairs.h"
#include "node/steered/onsets.h"
#include "node/steered/pair_network.h"

#define BEST_SPACING 2.0
#define MARGIN 0.15 // Metres of path beyond the spacing, for errors in the geometry.
#define OUTPUT_GAIN 4.F

typedef struct {
    Encoder base;
    Onsets *onsets;
    PairNetwork *network;
    float *states[MAX_CURVES];
    float *spare;
    int window;
} Wide;

// A draft is the curves' correlations, one after another.
static void *create_draft(void *context) {
    return NEW(float, layout_size(&((Wide *)context)->base.layout) * WIDE_CHANNELS);
}

static void correlate(void *context, int phase, const Window *window, void *draft) {
    (void)phase;
    Wide *wide = context;
    const Layout *layout = &wide->base.layout;
    float *rows = draft;
    onsets_step(wide->onsets, window, wide->window);
    stopwatch_lap(STAGE_FEATURES);
    for (const Curve *curve = layout->curves; curve < layout->curves + layout->curve_count;
         curve++) {
        if (pair_usable(curve->pair, window->usable))
            onsets_correlate(wide->onsets, curve, rows);
        rows += (ptrdiff_t)curve->bins * WIDE_CHANNELS;
    }
}

static bool step(Encoder *encoder, const Window *window, float *vector) {
    Wide *wide = (Wide *)encoder;
    const float *rows = preparation_draft(&encoder->preparation, window, wide->spare);
    for (int i = 0; i < encoder->layout.curve_count; i++) {
        const Curve *curve = &encoder->layout.curves[i];
        size_t size = (size_t)curve->bins * WIDE_CHANNELS;
        memset(vector, 0, curve->bins * sizeof *vector);
        if (pair_usable(curve->pair, window->usable)) {
            memcpy(pair_network_input(wide->network), rows, size * sizeof *rows);
            pair_network_step(wide->network, curve->bins, NULL, NULL, wide->states[i], vector);
        }
        rows += size;
        for (int bin = 0; bin < curve->bins; bin++)
            *vector++ *= OUTPUT_GAIN;
    }
    return true;
}

static void destroy(Encoder *encoder) {
    Wide *wide = (Wide *)encoder;
    for (int i = 0; i < encoder->layout.curve_count; i++)
        free(wide->states[i]);
    onsets_destroy(wide->onsets);
    pair_network_destroy(wide->network);
    free(wide->spare);
    free(wide);
}

Encoder *wide_encoder_create(const Model *model, const SiteNode *node, Error *error) {
    PairNetwork *network =
        pair_network_create(model->tensors, "wide.pair", WIDE_CHANNELS, MAX_CURVE_BINS, error);
    if (!network)
        return NULL;
    Wide *wide = NEW(Wide, 1);
    wide->base = (Encoder){.step = step, .destroy = destroy};
    wide->network = network;
    wide->onsets = onsets_create(node->mic_count);
    wide->window = model->framing.window;
    Layout *layout = &wide->base.layout;
    Pair pairs[MAX_PAIRS];
    layout->curve_count = pairs_choose(node, BEST_SPACING, MAX_CURVES, pairs);
    for (int i = 0; i < layout->curve_count; i++) {
        double half = ceil((vec3_length(pair_span(node, pairs[i])) + MARGIN) / CURVE_BIN_METRES);
        layout->curves[i] = (Curve){pairs[i], (int)fmin(2 * half, MAX_CURVE_BINS)};
        wide->states[i] = NEW(float, pair_network_state_size(layout->curves[i].bins));
    }
    wide->spare = create_draft(wide);
    wide->base.preparation = (Preparation){wide, 1, correlate, create_draft, free};
    return &wide->base;
}
