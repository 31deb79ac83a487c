// The zones of a site file.
#include "common/memory.h"
#include "common/site_reader.h"

// Sounds by a wall are reported on it, so a zone may reach this many metres through one.
static const double WALL_REACH = 1;

static bool check_length(const Site *site, ZoneAxis axis, ZoneSpan span, Error *error) {
    double side = (double[]){site->room_size.x, site->room_size.y, site->room_size.z}[axis];
    if (span.to > 0 && span.from < side && span.from >= -WALL_REACH && span.to <= side + WALL_REACH)
        return true;
    return error_set(error, "it is outside the room, where %s runs from 0 to %g m",
                     zone_axis_name(axis), side);
}

static bool check_angle(ZoneAxis axis, ZoneSpan span, Error *error) {
    double limit = axis == ZONE_AZIMUTH ? 360 : 90;
    if (span.from < -limit || span.to > limit)
        return error_set(error, "it must be in degrees, from -%g to %g", limit, limit);
    return span.to - span.from <= 360 || error_set(error, "it is more than a whole turn");
}

static bool check_span(const Site *site, ZoneAxis axis, ZoneSpan span, Error *error) {
    bool length = axis < ZONE_AZIMUTH;
    if (length != site->has_room)
        return error_set(error, length ? "this site has no room, so use azimuth and elevation"
                                       : "this site has a room, so use x, y and z");
    if (span.from >= span.to)
        return error_set(error, "it must be [from, to], the smaller first%s",
                         axis == ZONE_AZIMUTH ? "; [150, 210] goes round the back" : "");
    return length ? check_length(site, axis, span, error) : check_angle(axis, span, error);
}

static bool read_span(const Reader *reader, ZoneAxis axis, ZoneSpan *span) {
    Document *document = reader->document;
    const char *key = zone_axis_name(axis);
    const Value *list = get(reader, key);
    int count;
    if (!list)
        return true;
    if (!document_list(document, list, key, 2, 2, &count) ||
        !document_number(document, document_item(document, list, 0), key, &span->from) ||
        !document_number(document, document_item(document, list, 1), key, &span->to))
        return false;
    if (check_span(reader->site, axis, *span, reader->error))
        return true;
    error_prefix(reader->error, "%s [%g, %g]", key, span->from, span->to);
    return fail_at(reader, list);
}

static bool read_classes(const Reader *reader, ClassNames *classes) {
    const Value *list = get(reader, "classes");
    int count = 0;
    if (list && !document_list(reader->document, list, "classes", 1, MAX_CLASSES, &count))
        return false;
    for (int i = 0; i < count; i++) {
        const Value *item = document_item(reader->document, list, i);
        const char *name = document_text(reader->document, item, "a class");
        if (!name || !(class_names_add(classes, name, reader->error) || fail_at(reader, item)))
            return false;
    }
    return true;
}

static bool read_zone(const Reader *reader, Zone *zone, int index, bool ignored) {
    static const char *const keys[] = {"name",    "x",         "y",       "z",
                                       "azimuth", "elevation", "classes", NULL};
    if (!document_mapping(reader->document, reader->entry, "a zone", keys) ||
        !site_read_name(reader, "zone", zone->name, index, sizeof *zone) ||
        !read_classes(reader, &zone->classes))
        return false;
    bool narrowed = zone->classes.count;
    for (ZoneAxis axis = 0; axis < ZONE_AXES; axis++) {
        if (!read_span(reader, axis, &zone->spans[axis]))
            return false;
        narrowed |= zone_bounds(zone, axis);
    }
    return narrowed || !ignored ||
           document_fail(reader->document, reader->entry,
                         "it would hide every sound; give it %s, or classes",
                         reader->site->has_room ? "x and y" : "an azimuth");
}

static bool read_list(Reader reader, bool ignored, Zone **zones, int *count) {
    const char *key = ignored ? "ignore" : "zones";
    const Value *list = get(&reader, key);
    if (!list)
        return true;
    if (!document_list(reader.document, list, key, 0, MAX_ZONES, count))
        return false;
    *zones = NEW(Zone, *count);
    for (int i = 0; i < *count; i++) {
        reader.entry = document_item(reader.document, list, i);
        if (!read_zone(&reader, *zones + i, i, ignored))
            return false;
        document_set_subject(reader.document, NULL, NULL);
    }
    return true;
}

bool site_read_zones(const Reader *reader) {
    Site *site = reader->site;
    return read_list(*reader, false, &site->zones, &site->zone_count) &&
           read_list(*reader, true, &site->ignored, &site->ignored_count);
}
