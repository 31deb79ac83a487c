#include "aggregator/feeds.h"

#include <stdlib.h>

#include "aggregator/mqtt/sensors.h"
#include "aggregator/publisher.h"
#include "common/log.h"
#include "common/memory.h"

struct Feeds {
    Activity activity;
    Web *web;
    Publisher *publisher;
    Sensors *sensors;
};

static bool open_feeds(Feeds *feeds, uv_loop_t *loop, const FeedSettings *settings,
                       const KeyPair *keys, const StatusSource *source, Error *error) {
    if (settings->publish)
        feeds->publisher = publisher_create(loop, source->site, settings->publish, keys, error);
    if (settings->publish && !feeds->publisher)
        return error_prefix(error, "--publish");
    if (settings->web)
        feeds->web = web_create(loop, settings->web, source, error);
    if (settings->web && !feeds->web) {
        if (settings->web->asked_for)
            return error_prefix(error, "--page");
        log_warning("there is no live page: %s", error->message);
    }
    // Last, so that a start which fails leaves nothing at the broker.
    if (settings->broker)
        feeds->sensors = sensors_create(loop, settings->broker, source, &feeds->activity, error);
    return !settings->broker || feeds->sensors || error_prefix(error, "--mqtt");
}

Feeds *feeds_create(uv_loop_t *loop, const FeedSettings *settings, const KeyPair *keys,
                    const StatusSource *source, Error *error) {
    Feeds *feeds = NEW(Feeds, 1);
    activity_init(&feeds->activity, source->model, source->site);
    if (open_feeds(feeds, loop, settings, keys, source, error))
        return feeds;
    feeds_destroy(feeds);
    return NULL;
}

void feeds_destroy(Feeds *feeds) {
    if (!feeds)
        return;
    sensors_destroy(feeds->sensors);
    web_destroy(feeds->web);
    publisher_destroy(feeds->publisher);
    free(feeds);
}

void feeds_step(Feeds *feeds, const Frame *frame) {
    activity_step(&feeds->activity, frame);
    if (feeds->publisher)
        publisher_send(feeds->publisher, frame);
    if (feeds->web)
        web_step(feeds->web, frame);
    if (feeds->sensors)
        sensors_update(feeds->sensors);
}

void feeds_report(const Feeds *feeds, Status *status) {
    status->activity = &feeds->activity;
    if (feeds->web)
        web_report(feeds->web, status);
    status->has_mqtt = feeds->sensors;
    status->mqtt_connected = feeds->sensors && sensors_connected(feeds->sensors);
}
