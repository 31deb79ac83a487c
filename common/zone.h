// A named part of the room, or of the sphere of directions.
#pragma once

#include "common/class_names.h"
#include "common/geometry.h"

enum { MAX_NAME = 64, MAX_ZONES = 64 };

// A set of a site's zones: bit i is zones[i].
typedef uint64_t ZoneSet;

// Metres in a room, and otherwise degrees.
typedef enum { ZONE_X, ZONE_Y, ZONE_Z, ZONE_AZIMUTH, ZONE_ELEVATION, ZONE_AXES } ZoneAxis;

// Both ends belong to it. An azimuth may run on past 180 degrees. All zero is no bound.
typedef struct {
    double from, to;
} ZoneSpan;

typedef struct {
    char name[MAX_NAME];
    ZoneSpan spans[ZONE_AXES];
    ClassNames classes; // What it listens for; none for every sound.
} Zone;

// The axis's key in a site file.
const char *zone_axis_name(ZoneAxis axis);
// `place` is a position or a direction, as the site has them.
bool zone_contains(const Zone *zone, Vec3 place);

static inline bool zone_bounds(const Zone *zone, ZoneAxis axis) {
    return zone->spans[axis].from < zone->spans[axis].to;
}
