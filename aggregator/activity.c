#include "aggregator/activity.h"

void activity_init(Activity *activity, const Model *model, const Site *site) {
    *activity = (Activity){.zone_count = site->zone_count,
                           .step = (double)model->framing.hop / SAMPLE_RATE};
}

static void hear(Activity *activity, int area, const Frame *frame) {
    bool heard = false;
    for (int i = 0; i < frame->source_count; i++) {
        const Source *source = &frame->sources[i];
        if (area != AREA_SITE && !(source->zones >> area & 1))
            continue;
        heard = true;
        if (source->class_name)
            activity->areas[area].class_until[source->class_number] = activity->now + ACTIVITY_HOLD;
    }
    if (heard) {
        activity->areas[area].until = activity->now + ACTIVITY_HOLD;
        activity->areas[area].seconds += activity->step;
    }
}

void activity_step(Activity *activity, const Frame *frame) {
    activity->now += activity->step;
    activity->source_count = frame->source_count;
    hear(activity, AREA_SITE, frame);
    for (int zone = 0; zone < activity->zone_count; zone++)
        hear(activity, zone, frame);
}

bool activity_sounds(const Activity *activity, int area) {
    return activity->areas[area].until > activity->now;
}

ClassSet activity_classes(const Activity *activity, int area) {
    ClassSet classes = 0;
    for (int i = 0; i < MAX_CLASSES; i++)
        classes |= (ClassSet)(activity->areas[area].class_until[i] > activity->now) << i;
    return classes;
}
