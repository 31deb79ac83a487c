#include "aggregator/publisher.h"

#include <stdlib.h>
#include <string.h>

#include "aggregator/json_line.h"
#include "common/log.h"
#include "common/memory.h"
#include "common/service.h"
#include "proto/tracks.pb-c.h"

// A message, and what it points to.
typedef struct {
    Earshot__Source message;
    double place[3], cone_axis[3];
    char *unobserved[UNOBSERVED_KINDS], *zones[MAX_ZONES];
} SourceMessage;

struct Publisher {
    const Site *site;
    Transport *transport;
    LogMemory said;
    SourceMessage sources[MAX_SOURCES];
    uint8_t bytes[JSON_LINE_SIZE]; // The same frame takes more room as a line.
};

static void on_notice(void *context, LinkEvent event) {
    Publisher *publisher = context;
    if (event == LINK_INCOMPATIBLE)
        log_once(&publisher->said, service_now(), "refused a subscriber: %s",
                 publisher->site->key ? "it has no keys, or the wrong key for this aggregator"
                                      : "it has keys and this site has none");
    // One without keys may see the mismatch first, and hang up before we do.
    else if (event == LINK_BROKEN_OFF && publisher->site->key)
        log_once(
            &publisher->said, service_now(),
            "a subscriber broke off the handshake: perhaps it has no keys, which this site needs");
}

static bool on_admit(void *context, const char *key, const char *address) {
    Publisher *publisher = context;
    const Site *site = publisher->site;
    for (int i = 0; i < site->subscriber_count; i++)
        if (site->subscribers[i].key && strcmp(site->subscribers[i].key, key) == 0)
            return true;
    log_once(&publisher->said, service_now(),
             "refused a subscriber at %s: its key \"%s\" is not among the site's 'subscribers'",
             address, key);
    return false;
}

static bool check_subscribers(const Site *site, Error *error) {
    for (int i = 0; i < site->subscriber_count; i++)
        if (site->subscribers[i].key)
            return true;
    return error_set(error,
                     "the site has keys, but none for a subscriber; add 'subscribers: [{name: "
                     "NAME}]' to it, and run 'earshot keygen %s'",
                     site->path);
}

Publisher *publisher_create(uv_loop_t *loop, const Site *site, const Endpoint *endpoint,
                            const KeyPair *keys, Error *error) {
    if (keys && !check_subscribers(site, error))
        return NULL;
    Publisher *publisher = NEW(Publisher, 1);
    TransportSettings settings = {.endpoint = *endpoint,
                                  .keys = keys,
                                  .context = publisher,
                                  .notice = on_notice,
                                  .admit = on_admit};
    publisher->site = site;
    publisher->transport = transport_publish(loop, &settings, error);
    if (!publisher->transport) {
        free(publisher);
        return NULL;
    }
    log_info("publishing on %s, %s keys", transport_address(publisher->transport),
             keys ? "with" : "without");
    return publisher;
}

void publisher_destroy(Publisher *publisher) {
    if (publisher)
        transport_destroy(publisher->transport);
    free(publisher);
}

static size_t copy_vector(Vec3 vector, double values[3]) {
    memcpy(values, (double[]){vector.x, vector.y, vector.z}, 3 * sizeof *values);
    return 3;
}

static Earshot__Source *describe(const Source *source, const Frame *frame, SourceMessage *room) {
    Earshot__Source *message = &room->message;
    earshot__source__init(message);
    message->id = source->id;
    message->position = message->direction = room->place;
    if (frame->positions) {
        message->n_position = copy_vector(source->place, room->place);
    } else {
        message->n_direction = copy_vector(source->place, room->place);
        message->azimuth = direction_azimuth(source->place);
        message->elevation = direction_elevation(source->place);
    }
    message->confidence = source->confidence;
    message->uncertainty = source->uncertainty;
    message->unobserved = room->unobserved;
    for (int kind = 0; kind < UNOBSERVED_KINDS; kind++)
        if (source->unobserved >> kind & 1)
            room->unobserved[message->n_unobserved++] = (char *)unobserved_name(kind);
    if (source->unobserved & UNOBSERVED_CONE) {
        message->cone_axis = room->cone_axis;
        message->n_cone_axis = copy_vector(source->cone_axis, room->cone_axis);
        message->cone_angle = source->cone_angle;
    }
    if (source->class_name) {
        message->class_name = (char *)source->class_name;
        message->class_confidence = source->class_confidence;
    }
    message->zones = room->zones;
    for (ZoneSet rest = source->zones; rest; rest &= rest - 1)
        room->zones[message->n_zones++] = (char *)frame->zones[__builtin_ctzll(rest)].name;
    return message;
}

void publisher_send(Publisher *publisher, const Frame *frame) {
    Earshot__Source *sources[MAX_SOURCES];
    for (int i = 0; i < frame->source_count; i++)
        sources[i] = describe(&frame->sources[i], frame, &publisher->sources[i]);
    Earshot__Frame message = EARSHOT__FRAME__INIT;
    message.time = frame->time;
    message.n_sources = frame->source_count;
    message.sources = sources;
    message.site = (char *)publisher->site->name;
    size_t size = earshot__frame__pack(&message, publisher->bytes);
    transport_send(publisher->transport, NULL, publisher->bytes, size);
}
