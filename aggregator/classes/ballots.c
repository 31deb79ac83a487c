#include "aggregator/classes/ballots.h"

#include "common/class_vector.h"
#include "common/softmax.h"

// What is left after a step. A silent id soon forgets, as another sound may come to inherit it.
#define SOUNDING_DECAY 0.98F
#define SILENT_DECAY 0.93F
#define LOWEST_VOTE (-5.F) // No single guess can rule a class out.
#define DOUBT 0.5F         // The weight at which a ballot is believed by half.

enum { ENTRIES = sizeof(Ballots) / sizeof(Ballot) };

static int source_of(const Frame *frame, int64_t id) {
    for (int i = 0; i < frame->source_count; i++)
        if (frame->sources[i].id == id)
            return i;
    return -1;
}

static Ballot *open_ballot(Ballots *ballots, const Frame *frame, int64_t id) {
    Ballot *lightest = NULL;
    for (Ballot *ballot = ballots->entries; ballot < ballots->entries + ENTRIES; ballot++) {
        if (ballot->id == id)
            return ballot;
        if (source_of(frame, ballot->id) < 0 && (!lightest || ballot->weight < lightest->weight))
            lightest = ballot;
    }
    *lightest = (Ballot){.id = id};
    return lightest;
}

void ballots_step(Ballots *ballots, const Frame *frame, Ballot *found[MAX_SOURCES]) {
    for (Ballot *ballot = ballots->entries; ballot < ballots->entries + ENTRIES; ballot++) {
        float decay = source_of(frame, ballot->id) < 0 ? SILENT_DECAY : SOUNDING_DECAY;
        ballot->weight *= decay;
        for (int i = 0; i < MAX_CLASSES; i++)
            ballot->sums[i] *= decay;
    }
    for (int i = 0; i < frame->source_count; i++)
        found[i] = open_ballot(ballots, frame, frame->sources[i].id);
}

void ballot_add(Ballot *ballot, const float *log_probabilities, int classes, float weight) {
    ballot->weight += weight;
    for (int i = 0; i < classes; i++)
        ballot->sums[i] += weight * fminf(fmaxf(log_probabilities[i], LOWEST_VOTE), 0);
}

void ballot_count(const Ballot *ballot, const ClassNames *classes, Source *source) {
    // Guesses overlap in time and repeat each other's mistakes, so it is their mean that counts.
    float means[MAX_CLASSES];
    for (int i = 0; i < classes->count; i++)
        means[i] = ballot->sums[i] / (ballot->weight + DOUBT);
    int best = log_softmax(means, classes->count, means);
    if (ballot->weight < 1e-3F)
        best = class_names_find(classes, CLASS_OTHER);
    source->class_number = best;
    source->class_name = classes->names[best];
    source->class_confidence = expf(means[best]);
}
