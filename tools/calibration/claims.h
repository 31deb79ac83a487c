// A walk cannot show where the nodes are as a whole, and it shows each pose only to a degree or
// two. So values that are probably exact are worth more than it: those that the site file has
// right, and the rotation of a board that is mounted square to the room. This finds which are.
#pragma once

#include "tools/calibration/fit.h"

typedef enum { VALUE_FITTED, VALUE_WRITTEN, VALUE_SQUARE } ValueSource;

typedef struct {
    ValueSource centre, rotation;
} PoseSource;

// Takes the claims that the walk bears out, narrows `belief`, from fit_belief, by them, and moves
// the free nodes to match. `sources` starts as all fitted.
void claims_settle(const Fit *fit, Guess *guess, Belief *belief, PoseSource *sources);
