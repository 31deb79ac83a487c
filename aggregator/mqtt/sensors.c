#include "aggregator/mqtt/sensors.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "aggregator/mqtt/mirror.h"
#include "common/memory.h"
#include "common/service.h"
#include "common/text.h"

enum { MAX_WORD = 3 * MAX_NAME, HEALTH_MS = 1000 };
enum { STATE_SIZE = 256 }; // Home Assistant takes no longer state.

struct Sensors {
    const StatusSource *source;
    const Activity *activity;
    Mirror *mirror;
    uv_timer_t *health_timer;
    char site[MAX_WORD];
    int sound[AREAS], classes[AREAS], problem; // The mirror's numbers.
};

// What a sensor is called in its topic, and what Home Assistant is told of it.
typedef struct {
    const char *word, *component, *name, *first_state, *key, *value;
} Kind;

static const Kind SOUND = {"sound", "binary_sensor", "Sound", "OFF", "device_class", "sound"};
static const Kind CLASS = {"class", "sensor", "Sound class", "none", "icon", "mdi:waveform"};
static const Kind PROBLEM = {"problem", "binary_sensor", "Nodes", "ON", "device_class", "problem"};

// In the letters that Home Assistant allows. Different names give different words.
static void name_to_word(const char *name, char word[MAX_WORD]) {
    *word = 0;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        text_append(word, MAX_WORD, isalnum(*at) || *at == ' ' ? "%c" : "-%02X",
                    *at == ' ' ? '_' : *at);
}

static void announce(Sensors *sensors, const char *topic, const char *state, const char *name,
                     const Kind *kind) {
    char device[MAX_TOPIC], availability[MAX_TOPIC];
    snprintf(device, sizeof device, "earshot/%s", sensors->site);
    snprintf(availability, sizeof availability, "earshot/%s/availability", sensors->site);
    // clang-format off
    json_t *config = json_pack("{ss ss ss ss ss s{s[s] ss ss ss}}",
                               "name", name,
                               "unique_id", state,
                               "state_topic", state,
                               "availability_topic", availability,
                               kind->key, kind->value,
                               "device",
                                   "identifiers", device,
                                   "name", sensors->source->site->name,
                                   "model", "Earshot",
                                   "sw_version", EARSHOT_VERSION);
    // clang-format on
    char *text = json_dumps(config, 0);
    mirror_add(sensors->mirror, topic, text, 0);
    free(text);
    json_decref(config);
}

static int add_sensor(Sensors *sensors, const char *prefix, const Kind *kind, int area) {
    char zone[MAX_WORD] = "", state[MAX_TOPIC], config[MAX_TOPIC], name[2 * MAX_NAME];
    snprintf(name, sizeof name, "%s", kind->name);
    if (area != AREA_SITE) {
        const char *zone_name = sensors->source->site->zones[area].name;
        name_to_word(zone_name, zone);
        text_append(name, sizeof name, " in %s", zone_name);
    }
    snprintf(state, sizeof state, "earshot/%s%s%s/%s", sensors->site, *zone ? "/zones/" : "", zone,
             kind->word);
    snprintf(config, sizeof config, "%s/%s/earshot_%s/%s%s%s/config", prefix, kind->component,
             sensors->site, kind->word, *zone ? "_" : "", zone);
    announce(sensors, config, state, name, kind);
    return mirror_add(sensors->mirror, state, kind->first_state, STATE_SIZE);
}

// The class comes first, so that what the sound sets off can read it.
static void add_area(Sensors *sensors, const char *prefix, int area) {
    if (sensors->source->model->classes.count)
        sensors->classes[area] = add_sensor(sensors, prefix, &CLASS, area);
    sensors->sound[area] = add_sensor(sensors, prefix, &SOUND, area);
}

static void on_health_timer(uv_timer_t *timer) {
    Sensors *sensors = timer->data;
    bool well = true;
    for (int node = 0; well && node < sensors->source->site->node_count; node++)
        well = status_node_is_well(sensors->source->hub, node);
    mirror_set(sensors->mirror, sensors->problem, well ? "OFF" : "ON");
}

static Mirror *create_mirror(const Broker *broker, const char *site) {
    MirrorTopics topics;
    snprintf(topics.client, MAX_TOPIC, "earshot_%s", site);
    snprintf(topics.availability, MAX_TOPIC, "earshot/%s/availability", site);
    snprintf(topics.instance, MAX_TOPIC, "earshot/%s/instance", site);
    snprintf(topics.resend, MAX_TOPIC, "%s/status", broker->discovery);
    snprintf(topics.owned[0], MAX_TOPIC, "earshot/%s/#", site);
    snprintf(topics.owned[1], MAX_TOPIC, "%s/+/earshot_%s/+/config", broker->discovery, site);
    return mirror_create(broker, &topics);
}

Sensors *sensors_create(uv_loop_t *loop, const Broker *broker, const StatusSource *source,
                        const Activity *activity, Error *error) {
    const Site *site = source->site;
    if (!*site->name) {
        error_set(error,
                  "the site needs a name that no other site at the broker has; add a line like "
                  "'name: Living room' to %s",
                  site->path);
        return NULL;
    }
    Sensors *sensors = NEW(Sensors, 1);
    sensors->source = source;
    sensors->activity = activity;
    name_to_word(site->name, sensors->site);
    sensors->mirror = create_mirror(broker, sensors->site);
    add_area(sensors, broker->discovery, AREA_SITE);
    for (int zone = 0; zone < site->zone_count; zone++)
        add_area(sensors, broker->discovery, zone);
    sensors->problem = add_sensor(sensors, broker->discovery, &PROBLEM, AREA_SITE);
    sensors->health_timer = service_timer(loop, sensors);
    uv_timer_start(sensors->health_timer, on_health_timer, HEALTH_MS, HEALTH_MS);
    if (mirror_start(sensors->mirror, error))
        return sensors;
    sensors_destroy(sensors);
    return NULL;
}

void sensors_destroy(Sensors *sensors) {
    if (!sensors)
        return;
    service_close(sensors->health_timer);
    mirror_destroy(sensors->mirror);
    free(sensors);
}

static void update_area(Sensors *sensors, int area) {
    const ClassNames *classes = &sensors->source->model->classes;
    if (classes->count) {
        char text[STATE_SIZE] = "";
        ClassSet heard = activity_classes(sensors->activity, area);
        for (int i = 0; i < classes->count; i++)
            if ((heard >> i & 1) && strlen(text) + 1 + strlen(classes->names[i]) < sizeof text)
                text_append(text, sizeof text, *text ? ",%s" : "%s", classes->names[i]);
        mirror_set(sensors->mirror, sensors->classes[area], *text ? text : CLASS.first_state);
    }
    mirror_set(sensors->mirror, sensors->sound[area],
               activity_sounds(sensors->activity, area) ? "ON" : "OFF");
}

void sensors_update(Sensors *sensors) {
    update_area(sensors, AREA_SITE);
    for (int zone = 0; zone < sensors->activity->zone_count; zone++)
        update_area(sensors, zone);
}

bool sensors_connected(const Sensors *sensors) {
    return mirror_connected(sensors->mirror);
}
