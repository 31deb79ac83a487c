#include "node/classes/encoder.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/stopwatch.h"
#include "node/classes/bearings.h"
#include "node/classes/network.h"

// A patch is 16 steps long, so a guess stands for a few steps unless the bearings change.
enum { GUESS_STEPS = 2 };
#define SAME_BEARING 0.2

typedef struct {
    Encoder base;
    _Alignas(64) Patch patches[GUESSES];
    Encoder *steered;
    SiteNode node;
    Bearings *bearings; // NULL on a wide node.
    PatchMaker *maker;
    ClassNetwork network;
    ClassPass pass;
    int window, classes;
    // Of the guesses that `pass` holds.
    GuessHead heads[GUESSES];
    int count, age;
    int next_mic; // On a wide node.
} Guesser;

static void run_network(Guesser *guesser, int count) {
    class_network_run(&guesser->network, guesser->patches, count, &guesser->pass);
    guesser->count = count;
    guesser->age = 0;
}

static void guess_by_bearing(Guesser *guesser, MicSet usable, const float *harmonics) {
    Bearing found[GUESSES];
    Vec3 directions[GUESSES];
    int count = bearings_step(guesser->bearings, harmonics, found);
    count = __builtin_popcount(usable) < 2 ? 0 : count;
    bool stale = ++guesser->age >= GUESS_STEPS || count > guesser->count;
    for (int i = 0; i < count; i++) {
        GuessHead *head = &guesser->heads[i];
        Vec3 to = directions[i] = found[i].direction;
        stale |= bearings_separation(guesser->bearings, to, guess_place(head)) > SAME_BEARING;
        *head = guess_head(to, found[i].strength);
    }
    guesser->count = count;
    if (stale && count) {
        patch_maker_cut(guesser->maker, usable, directions, count, guesser->patches);
        run_network(guesser, count);
    }
}

// Its microphones are too far apart to listen in one direction, so they take turns.
static void guess_by_microphone(Guesser *guesser, MicSet usable) {
    int count = 0;
    for (int tries = 0; tries < guesser->node.mic_count && count < GUESSES; tries++) {
        int mic = guesser->next_mic = (guesser->next_mic + 1) % guesser->node.mic_count;
        if (usable >> mic & 1) {
            patch_maker_cut(guesser->maker, (MicSet)1 << mic, NULL, 0, &guesser->patches[count]);
            guesser->heads[count++] = guess_head(guesser->node.mics[mic], 1);
        }
    }
    run_network(guesser, count);
}

static bool step(Encoder *encoder, const Window *window, float *vector) {
    Guesser *guesser = (Guesser *)encoder;
    float *steered = vector + encoder->layout.plain;
    guesser->steered->step(guesser->steered, window, steered);
    stopwatch_lap(STAGE_PAIRS);
    patch_maker_hear(guesser->maker, window, guesser->window);
    if (guesser->bearings)
        guess_by_bearing(guesser, window->usable, steered);
    else
        guess_by_microphone(guesser, window->usable);
    memset(vector, 0, encoder->layout.plain * sizeof *vector);
    for (int i = 0; i < guesser->count; i++, vector += guess_size(guesser->classes)) {
        memcpy(vector, &guesser->heads[i], sizeof(GuessHead));
        class_pass_log_probabilities(&guesser->pass, &guesser->network, i, vector + GUESS_HEAD);
    }
    stopwatch_lap(STAGE_CLASSES);
    return true;
}

static void destroy(Encoder *encoder) {
    Guesser *guesser = (Guesser *)encoder;
    class_pass_release(&guesser->pass);
    class_network_release(&guesser->network);
    patch_maker_destroy(guesser->maker);
    bearings_destroy(guesser->bearings);
    encoder_destroy(guesser->steered);
    free(guesser);
}

Encoder *class_encoder_create(const Model *model, const SiteNode *node, Encoder *steered,
                              Error *error) {
    if (!steered)
        return NULL;
    Guesser *guesser = NEW(Guesser, 1);
    guesser->base = (Encoder){.layout = steered->layout, .step = step, .destroy = destroy};
    guesser->base.preparation = steered->preparation;
    guesser->base.layout.plain = GUESSES * guess_size(model->classes.count);
    guesser->steered = steered;
    guesser->node = *node;
    guesser->window = model->framing.window;
    guesser->classes = model->classes.count;
    if (!class_network_bind(&guesser->network, model->tensors, guesser->classes, error)) {
        destroy(&guesser->base);
        return NULL;
    }
    class_pass_init(&guesser->pass, &guesser->network, GUESSES);
    guesser->maker = patch_maker_create(node);
    guesser->bearings = steered->layout.harmonics ? bearings_create(node) : NULL;
    return &guesser->base;
}
