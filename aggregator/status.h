// The state of the aggregator and of each node, as docs/network.md describes it.
#pragma once

#include <jansson.h>
#include <uv.h>

#include "aggregator/activity.h"
#include "aggregator/hub.h"
#include "aggregator/outputs.h"

typedef struct {
    const Site *site;
    const Hub *hub;
    OutputCounts counts;
    double now;       // On the timeline,
    double origin;    // whose start is this on our monotonic clock.
    double unix_time; // Now.
    const Activity *activity;
    int streams; // Of server-sent events.
    int64_t dropped_events;
    bool has_mqtt, mqtt_connected;
} Status;

// A running aggregator, as those see it who report on it.
typedef struct {
    const Site *site;
    const Model *model;
    const Hub *hub;
    void *context;
    Status (*take)(void *context);
} StatusSource;

// The caller releases each of these.
json_t *status_describe(const Status *status);
char *status_format(const Status *status);
char *status_format_metrics(const Status *status);

// Whether it is connected and trusted, and all of its microphones are good.
bool status_node_is_well(const Hub *hub, int node);
// A line for each node.
void status_log(const Status *status);

// A file that always holds a whole status: each new one is written beside it and renamed.
typedef struct StatusFile StatusFile;

// Writes the first status before it returns, so that a bad path is an error.
StatusFile *status_file_create(uv_loop_t *loop, const char *path, const Status *status,
                               Error *error);
// Never waits for the disk: while it is busy, updates are skipped.
void status_file_update(StatusFile *file, const Status *status);
// Leaves `status` in the file, once the loop has run on.
void status_file_close(StatusFile *file, const Status *status);
