// Scores whole events: one is right if both its class and its place are.
#pragma once

#include "tools/evaluation/numbers.h"
#include "tools/evaluation/tally.h"
#include "tools/evaluation/timeline.h"

typedef struct {
    char name[MAX_LABEL];
    Tally tally;
} ClassTally;

// Over any number of scenes. Start with {0}, and free `classes`.
typedef struct {
    ClassTally *classes;
    int class_count;
    bool named; // Whether the tracks have given any class.
} EventScore;

// One scene's. Give it the timelines, and zeros.
typedef struct {
    const Timeline *truth, *tracks;
    Numbers meetings;
} EventScorer;

// For each frame, each active true source and each estimate.
void events_meet(EventScorer *scorer, const Mark *source, const Mark *estimate, bool near);
// Also frees what the scorer holds.
void events_finish(EventScorer *scorer, EventScore *score);

// The mean F1 of the classes that the truth has. NaN unless both sides name classes.
double events_macro_f1(const EventScore *score);
