// The directions that a compact node has lately heard sounds from, in its own frame.
#pragma once

#include "common/class_vector.h"
#include "common/site.h"

typedef struct {
    Vec3 direction;
    float strength; // From 0 to 1.
} Bearing;

typedef struct Bearings Bearings;

Bearings *bearings_create(const SiteNode *node);
void bearings_destroy(Bearings *bearings);

// Takes one step's harmonics. Returns how many it found, the clearest first.
int bearings_step(Bearings *bearings, const float *harmonics, Bearing found[GUESSES]);
// How differently the microphones sense two directions: about the angle between them, in radians.
double bearings_separation(const Bearings *bearings, Vec3 a, Vec3 b);
