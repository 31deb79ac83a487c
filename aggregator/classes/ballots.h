// What has lately been said about each source's class: a fading sum of log-probabilities by id.
#pragma once

#include "common/class_names.h"
#include "common/frame.h"

typedef struct {
    int64_t id; // 0 while unused.
    float weight;
    float sums[MAX_CLASSES];
} Ballot;

// Starts as all zero.
typedef struct {
    Ballot entries[3 * MAX_SOURCES];
} Ballots;

// Lets one step pass, and finds the ballot of each of the frame's sources.
void ballots_step(Ballots *ballots, const Frame *frame, Ballot *found[MAX_SOURCES]);
// Any finite values will do.
void ballot_add(Ballot *ballot, const float *log_probabilities, int classes, float weight);
// Sets the source's class and its confidence.
void ballot_count(const Ballot *ballot, const ClassNames *classes, Source *source);
