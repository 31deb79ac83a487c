#include "aggregator/status.h"

#include <inttypes.h>

#include "common/log.h"
#include "common/text.h"

enum { STATUS_VERSION = 1 };

static json_t *number_if(bool known, double value) {
    return known ? json_real(round(value * 1e6) / 1e6) : json_null();
}

// The node's monotonic clock less ours.
static double clock_offset(const Status *status, const Member *member) {
    return -node_clock_offset(&member->clock, status->now) - status->origin;
}

static json_t *describe_mics(const Member *member) {
    json_t *mics = json_array();
    for (int mic = 0; member->connected && member->has_audio && mic < member->node->mic_count;
         mic++)
        json_array_append_new(mics, json_pack("{si ss}", "level", -member->levels[mic], "health",
                                              member_health_name(member->health[mic])));
    return mics;
}

static json_t *describe_node(const Status *status, int node) {
    const Member *member = hub_member(status->hub, node);
    Attendance attendance = hub_attendance(status->hub, node);
    bool known = member->connected && member->clock.count;
    // clang-format off
    return json_pack("{ss sb sb sI so so so so so sI sI sI sI so so}",
                     "name", member->node->name,
                     "connected", member->connected,
                     "doubted", fusion_doubts(hub_fusion(status->hub), node),
                     "joins", (json_int_t)member->joins,
                     "round_trip", number_if(known, member->round_trip),
                     "clock_offset", number_if(known, clock_offset(status, member)),
                     "clock_error", number_if(known, fabs(member->clock.margin)),
                     "clock_drift_ppm", number_if(known, round(-1e6 * member->clock.drift)),
                     "wait", number_if(known, attendance.wait),
                     "steps", (json_int_t)attendance.taken,
                     "lost", (json_int_t)attendance.lost,
                     "late", (json_int_t)attendance.late,
                     "rejected", (json_int_t)member->rejected,
                     "cpu", number_if(known, member->cpu),
                     "mics", describe_mics(member));
    // clang-format on
}

static json_t *describe_zones(const Status *status) {
    json_t *zones = json_array();
    for (int zone = 0; zone < status->site->zone_count; zone++) {
        json_t *seconds = number_if(true, status->activity->areas[zone].seconds);
        json_array_append_new(zones, json_pack("{ss sb so}", "name", status->site->zones[zone].name,
                                               "sound", activity_sounds(status->activity, zone),
                                               "sound_seconds", seconds));
    }
    return zones;
}

json_t *status_describe(const Status *status) {
    static const char *const modes[] = {
        [HUB_UNDECIDED] = "waiting", [HUB_LIVE] = "live", [HUB_FILES] = "files"};
    json_t *nodes = json_array();
    for (int node = 0; node < status->site->node_count; node++)
        json_array_append_new(nodes, describe_node(status, node));
    json_t *mqtt = status->has_mqtt ? json_boolean(status->mqtt_connected) : json_null();
    // clang-format off
    return json_pack("{si so ss sI sI sI si si sI so so so}",
                     "version", STATUS_VERSION,
                     "time", number_if(true, status->unix_time),
                     "mode", modes[hub_mode(status->hub)],
                     "steps", (json_int_t)status->counts.steps,
                     "dropped_lines", (json_int_t)status->counts.dropped_lines,
                     "unrecorded_steps", (json_int_t)status->counts.unrecorded_steps,
                     "sources", status->activity->source_count,
                     "streams", status->streams,
                     "dropped_events", (json_int_t)status->dropped_events,
                     "mqtt_connected", mqtt,
                     "zones", describe_zones(status),
                     "nodes", nodes);
    // clang-format on
}

char *status_format(const Status *status) {
    json_t *root = status_describe(status);
    char *text = json_dumps(root, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    json_decref(root);
    return text;
}

bool status_node_is_well(const Hub *hub, int node) {
    const Member *member = hub_member(hub, node);
    bool well = member->connected && member->has_audio && !fusion_doubts(hub_fusion(hub), node);
    for (int mic = 0; well && mic < member->node->mic_count; mic++)
        well = member->health[mic] == WIRE__HEALTH__GOOD;
    return well;
}

static void log_node(const Status *status, int node) {
    const Member *member = hub_member(status->hub, node);
    Attendance attendance = hub_attendance(status->hub, node);
    char line[1024] = "";
    text_append(line, sizeof line,
                "%s; %" PRId64 " steps, %" PRId64 " lost, %" PRId64 " late, %" PRId64 " rejected",
                member->connected ? "connected" : "not connected", attendance.taken,
                attendance.lost, attendance.late, member->rejected);
    if (member->connected && member->clock.count)
        text_append(line, sizeof line, "; round trip %.1f ms; clock %+.4f s; CPU %.1f%%; %s",
                    member->round_trip * 1000, clock_offset(status, member), member->cpu * 100,
                    member->has_audio ? "dBFS" : "no audio");
    for (int mic = 0; member->connected && member->has_audio && mic < member->node->mic_count;
         mic++)
        text_append(line, sizeof line, member->health[mic] ? " %d (%s)" : " %d",
                    -member->levels[mic], member_health_name(member->health[mic]));
    log_info("node '%s': %s", member->node->name, line);
}

void status_log(const Status *status) {
    log_info("%" PRId64 " steps, %" PRId64 " lines dropped", status->counts.steps,
             status->counts.dropped_lines);
    for (int node = 0; node < status->site->node_count; node++)
        log_node(status, node);
}
