// Where there has lately been sound, and of which classes: what a sensor shows. No I/O.
#pragma once

#include "common/frame.h"
#include "common/model.h"

// Seconds that a sensor stays on after a sound, so that it does not flicker between words.
#define ACTIVITY_HOLD 3.0

// An area is the whole site, or the zone of that index.
enum { AREA_SITE = MAX_ZONES, AREAS };

typedef struct {
    int zone_count;
    double step, now; // Seconds. They count steps, so that no jump of a clock holds a sensor.
    int source_count; // Of the last step.
    struct {
        double until, class_until[MAX_CLASSES];
        double seconds; // With a source in it, in all.
    } areas[AREAS];
} Activity;

void activity_init(Activity *activity, const Model *model, const Site *site);
void activity_step(Activity *activity, const Frame *frame);

bool activity_sounds(const Activity *activity, int area);
ClassSet activity_classes(const Activity *activity, int area);
