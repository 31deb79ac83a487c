// Sources over time: a scene's truth, or the tracks that are scored against it.
#pragma once

#include <stddef.h>

#include "common/error.h"
#include "common/frame.h"

enum { MAX_MARKS = 5000000, MAX_AT_ONCE = 64, MAX_LABELS = 256, MAX_LABEL = 64 };
#define MAX_TIME 1e10 // Seconds either side of zero; Unix time fits.
#define MAX_COORDINATE 1e4

typedef enum { PLACES_UNKNOWN, PLACES_DIRECTIONS, PLACES_POSITIONS } Places;

// One source at one time.
typedef struct {
    double time;
    int64_t id;
    Vec3 place;
    float confidence;
    int class_index; // Into the timeline's classes, or -1.
    bool active;
    int line;      // Where it was read, for messages.
    int source;    // Set by timeline_finish: the ids numbered from 0,
    int event;     // for an active mark, its source's run of sound,
    float silence; // and the seconds to this source's nearest active mark.
} Mark;

// The marks of one time, which may be none.
typedef struct {
    double time;
    int first, count;
} Moment;

typedef struct {
    char *path; // For messages.
    Places places;
    bool sparse;  // Silent moments are left out. Otherwise nothing is known between moments.
    bool repeats; // One id may stand twice at one time, as in DCASE's files.
    double step;  // Seconds between moments. Where it is 0, timeline_finish finds it.
    Mark *marks;  // In order of time, once finished.
    Moment *moments;
    int *event_classes; // Once finished: each event's commonest class, or -1.
    int mark_count, moment_count, source_count, class_count, event_count;
    char classes[MAX_LABELS][MAX_LABEL];
} Timeline;

Timeline *timeline_create(const char *path);
void timeline_destroy(Timeline *timeline);

// Marks may come in any order. `class_name` may be NULL or empty.
bool timeline_add_mark(Timeline *timeline, Mark mark, const char *class_name, Error *error);
// Says that this time was looked at, whether or not it has marks.
bool timeline_add_moment(Timeline *timeline, double time, Error *error);
bool timeline_add_frame(Timeline *timeline, const Frame *frame, Error *error);
// Call once, after the last addition. Refuses marks that contradict each other.
bool timeline_finish(Timeline *timeline, Error *error);

// In any letter case; -1 if there is none.
int timeline_find_class(const Timeline *timeline, const char *name);
// The index of the moment nearest to `time`; -1 if there are none.
int timeline_nearest(const Timeline *timeline, double time);
// For qsort: by id, then time.
int mark_compare_by_source(const void *a, const void *b);
