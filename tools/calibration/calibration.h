// From a walk to each node's pose, or to the reason why the walk was not enough. No I/O.
#pragma once

#include "tools/calibration/claims.h"
#include "tools/calibration/track.h"

enum { MOST_CALIBRATED_NODES = 256 };

typedef enum {
    NODE_CALIBRATED,
    NODE_ABSENT,      // It sent nothing.
    NODE_DEAF,        // It heard too little.
    NODE_DISAGREEING, // No pose makes it agree with the others.
    NODE_UNSURE,      // The walk leaves its rotation open.
} NodeOutcome;

typedef struct {
    NodeOutcome outcome; // Unless calibrated, the pose is the written one.
    PoseSource source;
    Vec3 position; // As in a site file.
    Mat3 rotation;
    double metres, degrees; // The RMS errors to expect.
    double agreement;       // The share of what it heard that matches the others.
} NodeResult;

typedef struct {
    NodeResult *nodes;
    Track track;
    double height; // The talker's.
} Calibration;

// Refuses a site that no walk could calibrate.
bool calibration_check_site(const Site *site, Error *error);

// `height` is that of the talker's mouth, or 0 if it is not known. The caller frees `nodes`, which
// after a failure too say which nodes took no part.
bool calibration_run(const Walk *walk, double height, Calibration *calibration, Error *error);
