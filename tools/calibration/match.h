// How well a reading matches a sound at some place, and how that changes with place and pose.
#pragma once

#include "tools/calibration/walk.h"

typedef struct {
    double score;     // A log-likelihood, in which a reading that matches nothing has a floor.
    double agreement; // The probability that it heard this sound.
    double clarity;   // Of its highest peak, from 0 to 1.
    double weight;    // Of the misfits, for least squares.
    int count;
    struct {
        double misfit; // What was heard, less what the place predicts.
        Vec3 by_place; // The prediction's gradient. That for the node's centre is its opposite.
        Vec3 by_turn;
    } rows[3];
} Match;

// `blur` is the error to expect of a clear peak: in radians, or for a wide pair in metres.
Match match_reading(const Walk *walk, const Reading *reading, const Pose *pose, Vec3 place,
                    double blur);
