// Finds roughly right poses from a site file in which some rotations may be anything.
#pragma once

#include "tools/calibration/fit.h"

// Changes the fit's moments, blur and free nodes. Marks as `open` the nodes for which a quite
// different rotation does as well.
void search_poses(Fit *fit, Guess *guess, bool *open);
