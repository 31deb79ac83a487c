// Keeps a set of retained topics at a broker equal to ours. libmosquitto waits for names, for
// connections and for TLS, so it has a thread of its own. Nothing queues up: after an outage the
// broker gets each topic's latest value. The functions are for one other thread, and never wait for
// the network.
#pragma once

#include <stddef.h>

#include "aggregator/mqtt/broker.h"

enum { MAX_TOPIC = 768 };

typedef struct {
    char client[MAX_TOPIC]; // The same at each start, so that the broker drops a dead session.
    char availability[MAX_TOPIC]; // Says online, and by the last will offline.
    char instance[MAX_TOPIC]; // Holds a random word, which shows up a second user of these names.
    char resend[MAX_TOPIC];   // When this says online, all is sent again.
    char owned[2][MAX_TOPIC]; // Filters. What is retained there and is not ours is deleted.
} MirrorTopics;

typedef struct Mirror Mirror;

// Copies both.
Mirror *mirror_create(const Broker *broker, const MirrorTopics *topics);
// Gives the thread a second to say offline, and leaves it behind if it is stuck.
void mirror_destroy(Mirror *mirror);

// Before the start. Returns the topic's number. `capacity` bounds later values, in bytes.
int mirror_add(Mirror *mirror, const char *topic, const char *value, size_t capacity);
bool mirror_start(Mirror *mirror, Error *error);

// Allocates nothing, and does nothing if the value is the same.
void mirror_set(Mirror *mirror, int number, const char *value);
bool mirror_connected(const Mirror *mirror);
