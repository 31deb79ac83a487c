#include "aggregator/classes/decoder.h"

#include <stdlib.h>
#include <string.h>

#include "aggregator/classes/ballots.h"
#include "common/class_vector.h"
#include "common/matrix.h"
#include "common/memory.h"
#include "common/symmetry.h"

#define BEARING_ERROR 0.2  // Radians.
#define USUAL_DISTANCE 2.5 // Metres. From nearer, a node hears a sound more clearly.
#define NEAREST 0.3        // Metres. No source counts as nearer to a microphone.

typedef struct {
    bool wide;
    Vec3 centre;
    Mat3 acuity; // In the site's frame.
} Listener;

typedef struct {
    Decoder base;
    Decoder *steered;
    const ClassNames *classes;
    const Site *site;
    int plain;
    Listener *listeners;
    const float **rests; // Each node's vector after its guesses.
    Ballots ballots;
} Namer;

static bool join(Decoder *decoder, int node, const Layout *layout, Error *error) {
    Namer *namer = (Namer *)decoder;
    const SiteNode *owner = &namer->site->nodes[node];
    if (layout->plain != namer->plain)
        return error_set(error, "node '%s' sends %d values about classes, and this model needs %d",
                         owner->name, layout->plain, namer->plain);
    Layout rest = *layout;
    rest.plain = 0;
    if (!layout_check(&rest, owner, error) ||
        !namer->steered->join(namer->steered, node, &rest, error))
        return false;
    namer->listeners[node] = (Listener){
        .wide = !layout->harmonics,
        .centre = site_node_place(owner, vec3_mean(owner->mics, owner->mic_count)),
        .acuity = symmetry_of_node(owner).acuity,
    };
    return true;
}

typedef struct {
    double fit; // From 0 to 1.
    double distance;
} Match;

static Match match_guess(const Namer *namer, int node, Vec3 place, const Source *source) {
    const SiteNode *owner = &namer->site->nodes[node];
    const Listener *listener = &namer->listeners[node];
    Vec3 way = source->place;
    double distance = USUAL_DISTANCE, spread = source->uncertainty * DEGREE;
    if (namer->site->has_room) {
        way = vec3_subtract(way, listener->wide ? site_node_place(owner, place) : listener->centre);
        distance = fmax(NEAREST, vec3_length(way));
        spread = source->uncertainty / distance;
    }
    if (listener->wide)
        return (Match){USUAL_DISTANCE / (USUAL_DISTANCE + distance * distance), distance};
    Vec3 apart = vec3_subtract(mat3_apply(&owner->rotation, place), vec3_normalise(way));
    double variance = BEARING_ERROR * BEARING_ERROR + 0.5 * fmin(spread * spread, 0.1);
    return (Match){exp(-0.5 * fabs(mat3_form(&listener->acuity, apart)) / variance), distance};
}

// A guess that fits two sources says little about either: the node hears them as one.
static void share_guess(const Namer *namer, int node, const float *guess, const Frame *frame,
                        Poll *polls) {
    GuessHead head;
    memcpy(&head, guess, sizeof head);
    if (head.strength <= 0)
        return;
    Match matches[MAX_SOURCES];
    double total = 1e-30;
    for (int i = 0; i < frame->source_count; i++) {
        matches[i] = match_guess(namer, node, guess_place(&head), &frame->sources[i]);
        total += matches[i].fit;
    }
    for (int i = 0; i < frame->source_count; i++) {
        double share = matches[i].fit / total;
        double weight = fminf(head.strength, 1) * matches[i].fit * share * share * share;
        if (weight > 1e-3)
            poll_add(&polls[i], guess + GUESS_HEAD, namer->classes->count, (float)weight,
                     (float)(USUAL_DISTANCE / matches[i].distance));
    }
}

static void step(Decoder *decoder, const float *const *vectors, Frame *frame) {
    Namer *namer = (Namer *)decoder;
    for (int node = 0; node < namer->site->node_count; node++)
        namer->rests[node] = vectors[node] ? vectors[node] + namer->plain : NULL;
    namer->steered->step(namer->steered, namer->rests, frame);
    Poll polls[MAX_SOURCES] = {0};
    for (int node = 0; node < namer->site->node_count; node++)
        for (int at = 0; vectors[node] && at < namer->plain; at += namer->plain / GUESSES)
            share_guess(namer, node, vectors[node] + at, frame, polls);
    ballots_step(&namer->ballots, polls, namer->classes, frame);
}

static const Field *last_field(Decoder *decoder) {
    Decoder *steered = ((Namer *)decoder)->steered;
    return steered->field(steered);
}

static void destroy(Decoder *decoder) {
    Namer *namer = (Namer *)decoder;
    decoder_destroy(namer->steered);
    free(namer->listeners);
    free(namer->rests);
    free(namer);
}

Decoder *class_decoder_create(const Model *model, const Site *site, Decoder *steered) {
    if (!steered)
        return NULL;
    Namer *namer = NEW(Namer, 1);
    *namer = (Namer){
        .base = {.join = join, .step = step, .destroy = destroy, .field = last_field},
        .steered = steered,
        .classes = &model->classes,
        .site = site,
        .plain = GUESSES * guess_size(model->classes.count),
        .listeners = NEW(Listener, site->node_count),
        .rests = NEW(const float *, site->node_count),
    };
    return &namer->base;
}
