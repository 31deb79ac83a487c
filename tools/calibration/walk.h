// What the nodes heard of a walk, each in its own frame, so that none of it depends on the poses.
#pragma once

#include "tools/calibration/rig.h"

enum { MOST_PEAKS = 2 };
// Of a long walk, evenly spaced moments are kept. Of many nodes, each moment keeps some.
enum { MOST_MOMENTS = 2048, MOST_LISTENERS = 16 };

// The clearest sounds at a compact node, or at one pair of a wide node.
typedef struct {
    int node; // A rig's leader.
    bool wide;
    Pair pair;
    float share; // Of the node's say.
    int count;
    struct {
        // A direction's part along each of the rig's axes, or the pair's path difference in metres.
        float values[3];
        float height; // Its log-likelihood.
    } peaks[MOST_PEAKS];
} Reading;

// A step in which at least two nodes heard something.
typedef struct {
    int first, count; // Its readings. Those of one node follow each other.
} Moment;

typedef struct {
    const Site *site;
    Rig *rigs;
    double step_seconds;
    int64_t steps;  // All that have passed,
    int64_t shared; // those that were moments,
    int64_t *sent;  // for each node, those that it sent a vector for,
    int64_t *heard; // and those in which its rig heard something.
    bool *wide;     // For each node, whether its readings are of wide pairs.
    Moment moments[MOST_MOMENTS];
    int moment_count;
    Reading *readings;
    int reading_count, reading_room;
    int64_t stride; // One moment in this many is kept.
} Walk;

// The site must outlive the walk.
Walk *walk_create(const Site *site, double step_seconds);
void walk_destroy(Walk *walk);

// Adds a step, with the readings in the order of their nodes.
void walk_add(Walk *walk, const Reading *readings, int count);
bool walk_moment_has(const Walk *walk, int moment, int node);

static inline double walk_seconds(const Walk *walk, int64_t steps) {
    return (double)steps * walk->step_seconds;
}
