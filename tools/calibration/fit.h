// Bundle adjustment: the poses and the talker's places that best explain a walk's readings, given
// that the site file is roughly right.
#pragma once

#include "tools/calibration/belief.h"
#include "tools/calibration/walk.h"

// How far off a site file's values are taken to be, along each axis.
#define ROUGH_METRES 0.15
#define ROUGH_RADIANS (14 * DEGREE)

// The unknowns of each free node: its centre, then its turn. The talker's height comes last.
enum { CENTRE = 0, TURN = 3, POSE_SIZE = 6 };
enum { HELD = -1, EVERY_NODE = -1 };

typedef struct {
    Pose *poses;   // Of each node.
    Vec3 *places;  // Of each moment.
    double height; // The talker's mean height.
} Guess;

typedef struct {
    const Walk *walk;
    double stated_height, height_error; // What is known of the mean height.
    double height_spread;               // Of one place about the mean, as far as the fit cares.
    double height_reach;                // Farther from the mean, a place is probably no talker.
    double blur;                        // See match_reading.
    int moment_count;
    int moments[MOST_MOMENTS];    // Those that count,
    double weights[MOST_MOMENTS]; // and by how much, in the walk's order.
    bool *used; // For each node, whether its readings count. Only leaders have any.
    int *slots; // For each node, where its unknowns start, or HELD.
    int size;   // Of all unknowns.
} Fit;

// The site file's poses.
Guess guess_create(const Walk *walk);
void guess_release(Guess *guess);
void guess_copy(Guess *to, const Guess *from, const Walk *walk);

// Lets one node move, or EVERY_NODE that is used and not anchored, and holds the others.
void fit_free_nodes(Fit *fit, int only);
// Takes at most `most` of the moments that `node` heard, evenly spaced, each of `weight`.
void fit_choose_moments(Fit *fit, int node, int most, double weight);

// Changes the unknowns by `step`, but for the places. Returns the longest move or turn.
double fit_move(const Fit *fit, Guess *guess, const double *step);
// Improves poses and places together, until they settle or `rounds` have passed.
void fit_adjust(const Fit *fit, Guess *guess, int rounds);
// The logarithm of the posterior density, but for a constant.
double fit_score(const Fit *fit, const Guess *guess);
// A node's part of that for the way it faces: below 0 for a flat board with its back to the room.
double fit_facing(const Fit *fit, const Guess *guess, int node);
// For each node, the share of its readings that match their moment's place.
void fit_agreements(const Fit *fit, const Guess *guess, double *shares);
// What the walk and the rough site file leave open.
Belief fit_belief(const Fit *fit, const Guess *guess);
// The density that the site file alone gives a rotation or a centre, along `count` axes.
double fit_rough_density(double distance, double deviation, int count);
double fit_rough_radians(const Rig *rig);
