// What a fit's places say about the walk itself.
#pragma once

#include "tools/calibration/fit.h"

typedef struct {
    double worth;         // The sum of the moments' weights.
    double length, width; // Of the floor that it covered, in metres; without a room, in radians.
    double rise; // Of its middle height over the guess's, which a wrong stated height holds back.
} Track;

// Weighs all moments anew, and sets how far the fit relies on the talker keeping one height.
// Reflections err alike each time the talker is in one place, so standing still counts for little.
Track track_weigh(Fit *fit, const Guess *guess);
