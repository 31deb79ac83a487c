// What the aggregator offers to others over the network: the live page, ZeroMQ and MQTT. None of
// them can slow or stop it. On the loop's thread.
#pragma once

#include "aggregator/mqtt/broker.h"
#include "aggregator/web/web.h"
#include "common/endpoint.h"
#include "common/keys.h"

// What is NULL is off.
typedef struct {
    const WebSettings *web;
    const Endpoint *publish;
    const Broker *broker;
} FeedSettings;

typedef struct Feeds Feeds;

// All that is passed must outlive the feeds. `keys` are the aggregator's, or NULL.
Feeds *feeds_create(uv_loop_t *loop, const FeedSettings *settings, const KeyPair *keys,
                    const StatusSource *source, Error *error);
void feeds_destroy(Feeds *feeds);

// Straight after the hub has closed the step.
void feeds_step(Feeds *feeds, const Frame *frame);
// Fills their part of a status.
void feeds_report(const Feeds *feeds, Status *status);
