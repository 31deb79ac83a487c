// Where one moment's sound was, for given poses.
#pragma once

#include "tools/calibration/fit.h"

// A moment's log-posterior near a place: its value, gradient and curvature.
typedef struct {
    double score;
    Vec3 slope;
    Mat3 curvature;
    double height_weight; // How firmly the place is tied to the mean height.
} Local;

Local place_local(const Fit *fit, const Guess *guess, int moment, Vec3 place);
// Takes `steps` steps uphill, and returns the score from before the last.
double place_climb(const Fit *fit, const Guess *guess, int moment, Vec3 *place, int steps);
// Finds each moment's place. Without `afresh`, its last place competes.
void place_all(const Fit *fit, Guess *guess, bool afresh);
// How far a place is outside the room, along each axis.
Vec3 place_excess(const Site *site, Vec3 place);
