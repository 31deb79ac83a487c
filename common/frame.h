// What Earshot reports for one step.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/zone.h"

enum { MAX_SOURCES = 8 };

// What the microphones' geometry cannot tell about a source.
typedef enum {
    UNOBSERVED_SIDE = 1,   // Flat array: the mirror image in its plane fits equally well.
    UNOBSERVED_CONE = 2,   // Line array: only `cone_angle` is known; `place` is one of the cone.
    UNOBSERVED_HEIGHT = 4, // The position's z is a guess.
    UNOBSERVED_RANGE = 8,  // The position is a guess along a ray or a surface.
} Unobserved;
enum { UNOBSERVED_KINDS = 4 };

// The outputs' word for the flag 1 << kind.
const char *unobserved_name(int kind);

typedef struct {
    int64_t id;
    Vec3 place;          // A position in the room, or a unit direction in the site's frame.
    double confidence;   // The probability that a source is there.
    double uncertainty;  // Expected RMS error, in metres or degrees; 0 where a method has none.
    unsigned unobserved; // Unobserved flags.
    Vec3 cone_axis;      // With UNOBSERVED_CONE: the line's direction,
    double cone_angle;   // and the source's angle to it in degrees.
    // What it is: one of the model's ClassNames, or NULL where the model has none.
    const char *class_name;
    int class_number;
    double class_confidence;
    ZoneSet zones; // Those that it is in, and that listen for its class.
} Source;

// A node that keeps disagreeing with the others is left out of the sum until it agrees again.
typedef enum { NODES_UNCHANGED, NODE_DOUBTED, NODE_TRUSTED } NodeChange;

typedef struct {
    double time;    // The instant described: seconds into the files, or Unix time when live.
    bool positions; // Otherwise directions.
    int source_count;
    Source sources[MAX_SOURCES];
    NodeChange change; // In this step, for `changed_node`.
    int changed_node;
    const Zone *zones; // The site's, which the sources' sets count.
} Frame;

// A source without a class counts as class 0.
static inline bool source_is_among(const Source *source, ClassSet classes) {
    return classes >> source->class_number & 1;
}

void frame_keep_classes(Frame *frame, ClassSet classes);
