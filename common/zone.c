#include "common/zone.h"

const char *zone_axis_name(ZoneAxis axis) {
    static const char *const names[ZONE_AXES] = {"x", "y", "z", "azimuth", "elevation"};
    return names[axis];
}

// An azimuth is taken on the turn that begins at `from`.
static double coordinate(Vec3 place, ZoneAxis axis, double from) {
    if (axis == ZONE_AZIMUTH)
        return from + fmod(direction_azimuth(place) - from + 720, 360);
    if (axis == ZONE_ELEVATION)
        return direction_elevation(place);
    return axis == ZONE_X ? place.x : axis == ZONE_Y ? place.y : place.z;
}

bool zone_contains(const Zone *zone, Vec3 place) {
    for (ZoneAxis axis = 0; axis < ZONE_AXES; axis++) {
        if (!zone_bounds(zone, axis))
            continue;
        ZoneSpan span = zone->spans[axis];
        double value = coordinate(place, axis, span.from);
        if (!(value >= span.from && value <= span.to))
            return false;
    }
    return true;
}
