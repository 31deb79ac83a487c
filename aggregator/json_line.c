// Written by hand: a JSON library would allocate at every step, and printf is slow with decimals.
// Its names are UTF-8 without control characters, so only quotes and backslashes need escaping.
#include "aggregator/json_line.h"

#include <string.h>

static char *put_text(char *out, const char *text) {
    return mempcpy(out, text, strlen(text));
}

// `units` of 10^-decimals, without trailing zeros.
static char *put_fixed(char *out, int64_t units, int decimals) {
    uint64_t rest = units < 0 ? -(uint64_t)units : (uint64_t)units;
    for (; decimals > 0 && rest % 10 == 0; decimals--)
        rest /= 10;
    char digits[24], *end = digits + sizeof digits, *start = end;
    for (int place = 0; rest || place <= decimals; place++, rest /= 10) {
        if (place == decimals && decimals)
            *--start = '.';
        *--start = (char)('0' + rest % 10);
    }
    if (units < 0)
        *--start = '-';
    return mempcpy(out, start, end - start);
}

static char *put_number(char *out, const char *before, double value, int decimals) {
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    double units = value * scales[decimals];
    out = put_text(out, before);
    return fabs(units) < 1e17 ? put_fixed(out, llround(units), decimals) : put_text(out, "null");
}

static char *put_vec3(char *out, const char *before, Vec3 vector, int decimals) {
    out = put_number(put_text(out, before), "[", vector.x, decimals);
    out = put_number(out, ", ", vector.y, decimals);
    out = put_number(out, ", ", vector.z, decimals);
    return put_text(out, "]");
}

static char *put_direction(char *out, Vec3 direction) {
    double azimuth = direction_azimuth(direction);
    out = put_vec3(out, ", \"direction\": ", direction, 5);
    out = put_number(out, ", \"azimuth\": ", azimuth <= -179.995 ? 180 : azimuth, 2);
    return put_number(out, ", \"elevation\": ", direction_elevation(direction), 2);
}

static char *put_name(char *out, const char *name) {
    *out++ = '"';
    for (; *name; name++) {
        if (*name == '"' || *name == '\\')
            *out++ = '\\';
        *out++ = *name;
    }
    *out++ = '"';
    return out;
}

static char *put_unobserved(char *out, const Source *source) {
    const char *gap = "";
    out = put_text(out, ", \"unobserved\": [");
    for (int kind = 0; kind < UNOBSERVED_KINDS; kind++) {
        if (source->unobserved >> kind & 1) {
            out = put_name(put_text(out, gap), unobserved_name(kind));
            gap = ", ";
        }
    }
    out = put_text(out, "]");
    if (source->unobserved & UNOBSERVED_CONE) {
        out = put_vec3(out, ", \"cone_axis\": ", source->cone_axis, 5);
        out = put_number(out, ", \"cone_angle\": ", source->cone_angle, 2);
    }
    return out;
}

static char *put_zones(char *out, ZoneSet set, const Zone *zones) {
    out = put_text(out, ", \"zones\": [");
    for (ZoneSet rest = set; rest; rest &= rest - 1)
        out = put_name(put_text(out, rest == set ? "" : ", "), zones[__builtin_ctzll(rest)].name);
    return put_text(out, "]");
}

static char *put_source(char *out, const Source *source, const Frame *frame) {
    bool position = frame->positions;
    out = put_fixed(put_text(out, "{\"id\": "), source->id, 0);
    out = position ? put_vec3(out, ", \"position\": ", source->place, 3)
                   : put_direction(out, source->place);
    out = put_number(out, ", \"confidence\": ", source->confidence, 3);
    if (source->uncertainty > 0)
        out = put_number(out, ", \"uncertainty\": ", source->uncertainty, position ? 3 : 2);
    if (source->unobserved)
        out = put_unobserved(out, source);
    if (source->class_name) {
        out = put_name(put_text(out, ", \"class\": "), source->class_name);
        out = put_number(out, ", \"class_confidence\": ", source->class_confidence, 3);
    }
    if (source->zones)
        out = put_zones(out, source->zones, frame->zones);
    return put_text(out, "}");
}

size_t json_line_format(const Frame *frame, char line[JSON_LINE_SIZE]) {
    char *out = put_number(line, "{\"time\": ", frame->time, 6);
    out = put_text(out, ", \"sources\": [");
    for (int i = 0; i < frame->source_count; i++)
        out = put_source(put_text(out, i ? ", " : ""), &frame->sources[i], frame);
    out = put_text(out, "]}\n");
    *out = 0;
    return out - line;
}
