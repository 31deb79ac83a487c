// A node as calibration sees it: a rigid body, and what its microphones can sense.
#pragma once

#include "common/site.h"

typedef struct {
    Vec3 centre;   // Of the microphones, in the site's frame.
    Mat3 rotation; // From the node's frame to the site's.
} Pose;

typedef struct {
    // Nodes that share one array by `pairs` move together, and the first stands for them all.
    int leader;
    Vec3 middle;   // Of the microphones, in the node's frame.
    double radius; // Their RMS distance from it.
    // How many dimensions its pairs span, and these in the node's frame, widest first. An axis has
    // the length of the array along it, as a share of the first.
    int rank;
    Vec3 axes[3];
    Pose written;  // In the site file.
    bool anchored; // Its microphones are given in the room's frame, and stay where they are.
} Rig;

// One for each node. The caller frees them.
Rig *rigs_create(const Site *site);

// The least turn from one of its rotations to one that sounds like the other.
Vec3 rig_turn(const Rig *rig, Mat3 from, Mat3 to);
// As rows, directions in the site's frame about which a turn can be heard. Returns how many: three,
// or for a line two, and the last is zero.
int rig_turn_axes(const Rig *rig, Mat3 rotation, Mat3 *axes);
