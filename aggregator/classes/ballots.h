// What has lately been said about each track's class: fading sums of log-probabilities, by id.
#pragma once

#include "common/class_names.h"
#include "common/frame.h"

// Weighted sums of log-probabilities.
typedef struct {
    float weight;
    float sums[MAX_CLASSES];
} Votes;

// What all nodes say about one source in one step. Starts as all zero.
typedef struct {
    Votes votes;
    float heard, empty; // The weight of all guesses, and of their saying that nothing is there.
} Poll;

typedef struct {
    int64_t track, id; // The locator's id, and ours. 0 while unused.
    int64_t step;      // When it was last reported.
    Votes standing, recent;
    float presence;
    bool withheld;
} Ballot;

// Starts as all zero.
typedef struct {
    Ballot entries[4 * MAX_SOURCES]; // As many as the locator remembers.
    int64_t step, last_id;
} Ballots;

// `guess` has the log-probabilities of common/class_vector.h; any finite values will do. It is as
// credible as `weight`, and `clarity` scales what it says of the class.
void poll_add(Poll *poll, const float *guess, int classes, float weight, float clarity);

// Call it for every step, with a poll for each of the frame's sources, and it gives them their
// classes. In a room it also gives a new id to a track that has turned into another sound, and
// takes out those at which the nodes hear nothing.
void ballots_step(Ballots *ballots, const Poll *polls, const ClassNames *classes, Frame *frame);
