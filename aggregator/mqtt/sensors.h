// The site as sensors in MQTT, which Home Assistant discovers. docs/integrations.md has the topics.
#pragma once

#include "aggregator/mqtt/broker.h"
#include "aggregator/status.h"

typedef struct Sensors Sensors;

// The source and the activity must outlive them.
Sensors *sensors_create(uv_loop_t *loop, const Broker *broker, const StatusSource *source,
                        const Activity *activity, Error *error);
void sensors_destroy(Sensors *sensors);

// After each step of the activity. Allocates nothing.
void sensors_update(Sensors *sensors);
bool sensors_connected(const Sensors *sensors);
