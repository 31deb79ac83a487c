// Nodes that are mounted on walls mostly stand off them equally. Where they are on opposite walls,
// that says where they all are in the room, which a walk cannot.
#pragma once

#include "tools/calibration/fit.h"

// Moves the belief's mean as far towards equal gaps as they are probable. A node counts if it lies
// along a near wall in `rotations`, which has each node's.
void walls_level_gaps(const Fit *fit, const Guess *guess, const Mat3 *rotations, Belief *belief);
