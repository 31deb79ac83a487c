#include "aggregator/zoning.h"

static bool choose_classes(const Model *model, const Zone *zone, ClassSet *set, Error *error) {
    *set = zone->classes.count ? 0 : ~(ClassSet)0;
    if (zone->classes.count && !model->classes.count)
        return error_set(error, "it names classes of sound, which needs --classes");
    for (int i = 0; i < zone->classes.count; i++) {
        ClassSet one;
        if (!class_names_choose(&model->classes, zone->classes.names[i], &one, error))
            return false;
        *set |= one;
    }
    return true;
}

static bool choose_for_all(const Model *model, const Zone *zones, int count, ClassSet *sets,
                           Error *error) {
    for (int i = 0; i < count; i++)
        if (!choose_classes(model, &zones[i], &sets[i], error))
            return error_prefix(error, "zone '%s'", zones[i].name);
    return true;
}

bool zoning_init(Zoning *zoning, const Model *model, const Site *site, Error *error) {
    zoning->site = site;
    return choose_for_all(model, site->zones, site->zone_count, zoning->heard, error) &&
           choose_for_all(model, site->ignored, site->ignored_count, zoning->unheard, error);
}

static ZoneSet find_zones(const Zone *zones, const ClassSet *classes, int count,
                          const Source *source) {
    ZoneSet found = 0;
    for (int i = 0; i < count; i++)
        if (source_is_among(source, classes[i]) && zone_contains(&zones[i], source->place))
            found |= (ZoneSet)1 << i;
    return found;
}

void zoning_apply(const Zoning *zoning, Frame *frame) {
    const Site *site = zoning->site;
    int kept = 0;
    for (int i = 0; i < frame->source_count; i++) {
        Source *source = &frame->sources[i];
        source->zones = find_zones(site->zones, zoning->heard, site->zone_count, source);
        if (!find_zones(site->ignored, zoning->unheard, site->ignored_count, source))
            frame->sources[kept++] = *source;
    }
    frame->source_count = kept;
    frame->zones = site->zones;
}
