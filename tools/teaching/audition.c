#include "tools/teaching/audition.h"

#include <stdlib.h>

#include "common/memory.h"
#include "node/classes/bearings.h"
#include "node/steered/encoder.h"
#include "tools/simulator/signal.h"

#define FITTING_BEARING 0.35
#define STRAY_BEARING 0.5
#define LEAST_ENERGY (0.002 * SAMPLE_RATE) // Within RECENT, of a sound whose power is 1.
enum { RECENT = 6 * SAMPLE_RATE / 10, LATELY = SAMPLE_RATE };
enum { LONE_MICROPHONE_EVERY = 12, UNCLEAR = -2 };

typedef struct {
    _Alignas(64) Patch patches[GUESSES];
    const Venue *venue;
    Bearings *bearings;
    PatchMaker *maker;
    AuditionVisit *visit;
    void *context;
} Audition;

static bool sounded_within(const Play *play, int now, int samples) {
    int end = (int)fmin(now - play->start - FRAME_SIZE, play->cue.count);
    int start = (int)fmax(0, now - play->start - samples);
    return end > start &&
           SIMD_CALL(signal_energy)(play->cue.samples + start, end - start) > LEAST_ENERGY;
}

// Of the one sound in a direction, or of the only sound without one.
static int find_label(const Audition *audition, const Vec3 *direction, int now) {
    const Venue *venue = audition->venue;
    int label = EMPTY_PLACE, count = 0;
    for (const Play *play = venue->plays; play < venue->plays + venue->play_count; play++) {
        double apart = direction ? bearings_separation(audition->bearings, *direction,
                                                       venue_direction(venue, play, now))
                                 : 0;
        if (apart < FITTING_BEARING && sounded_within(play, now, RECENT))
            label = count++ ? UNCLEAR : play->cue.label;
        else if (!count && apart < STRAY_BEARING && sounded_within(play, now, LATELY))
            label = UNCLEAR;
    }
    return label;
}

static void visit_bearings(Audition *audition, const Bearing *found, int count, int now) {
    Vec3 directions[GUESSES];
    int labels[GUESSES];
    bool any = false;
    for (int i = 0; i < count; i++) {
        directions[i] = found[i].direction;
        labels[i] = find_label(audition, &directions[i], now);
        any |= labels[i] != UNCLEAR;
    }
    if (any)
        patch_maker_cut(audition->maker, site_node_all_mics(&audition->venue->node), directions,
                        count, audition->patches);
    for (int i = 0; i < count; i++)
        if (labels[i] != UNCLEAR)
            audition->visit(audition->context, &audition->patches[i], labels[i], found[i].strength);
}

// As a wide node listens.
static void visit_microphone(Audition *audition, int now) {
    int label = find_label(audition, NULL, now);
    if (label >= 0) {
        patch_maker_cut(audition->maker, 1, NULL, 0, audition->patches);
        audition->visit(audition->context, audition->patches, label, 1);
    }
}

void audition_run(const Model *model, const Venue *venue, int every, Random *random,
                  AuditionVisit *visit, void *context) {
    const SiteNode *node = &venue->node;
    Audition *audition = NEW(Audition, 1);
    audition->venue = venue;
    audition->bearings = bearings_create(node);
    audition->maker = patch_maker_create(node);
    audition->visit = visit;
    audition->context = context;
    Error impossible;
    Encoder *encoder = compact_encoder_create(model, node, &impossible);
    Window window = {.valid = model->framing.window, .usable = site_node_all_mics(node)};
    for (int now = window.valid; now <= venue->samples; now += model->framing.hop) {
        for (ptrdiff_t mic = 0; mic < node->mic_count; mic++)
            window.mics[mic] = venue->audio + mic * venue->samples + now - window.valid;
        float harmonics[HARMONICS];
        Bearing found[GUESSES];
        encoder->step(encoder, &window, harmonics);
        patch_maker_hear(audition->maker, &window, window.valid);
        int count = bearings_step(audition->bearings, harmonics, found);
        if (!random_below(random, every))
            visit_bearings(audition, found, count, now);
        if (!random_below(random, every * LONE_MICROPHONE_EVERY))
            visit_microphone(audition, now);
    }
    encoder_destroy(encoder);
    patch_maker_destroy(audition->maker);
    bearings_destroy(audition->bearings);
    free(audition);
}
