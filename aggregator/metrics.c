// The status in Prometheus's text format. It is read off the JSON, so that the two cannot differ.
#include <string.h>

#include "aggregator/status.h"

typedef enum { OF_AGGREGATOR, OF_ZONE, OF_NODE, OF_MIC } Subject;

typedef struct {
    Subject subject;
    const char *key, *name, *help;
} Metric;

static const Metric METRICS[] = {
    {OF_AGGREGATOR, "steps", "steps_total", "Steps closed."},
    {OF_AGGREGATOR, "dropped_lines", "dropped_lines_total", "Steps that standard output missed."},
    {OF_AGGREGATOR, "unrecorded_steps", "unrecorded_steps_total",
     "Steps that the recording missed."},
    {OF_AGGREGATOR, "sources", "sources", "Sources in the last step."},
    {OF_AGGREGATOR, "streams", "streams", "Open pages and other readers of /events."},
    {OF_AGGREGATOR, "dropped_events", "dropped_events_total", "Events that slow readers missed."},
    {OF_AGGREGATOR, "mqtt_connected", "mqtt_connected", "Whether the MQTT broker is connected."},
    {OF_ZONE, "sound", "zone_sound", "Whether the zone has lately had a source."},
    {OF_ZONE, "sound_seconds", "zone_sound_seconds_total", "Time with a source in the zone."},
    {OF_NODE, "connected", "node_connected", "Whether the node is connected."},
    {OF_NODE, "doubted", "node_doubted", "Whether it is left out for disagreeing with the others."},
    {OF_NODE, "joins", "node_joins_total", "Connections that the node has made."},
    {OF_NODE, "round_trip", "node_round_trip_seconds", "Of the last probe."},
    {OF_NODE, "clock_error", "node_clock_error_seconds", "How far off its learned clock can be."},
    {OF_NODE, "wait", "node_wait_seconds", "How long a step waits for the node."},
    {OF_NODE, "steps", "node_steps_total", "Its steps that counted."},
    {OF_NODE, "lost", "node_lost_steps_total", "Its steps that never came."},
    {OF_NODE, "late", "node_late_steps_total", "Its steps that came too late."},
    {OF_NODE, "rejected", "node_rejected_messages_total", "Its bad messages."},
    {OF_NODE, "cpu", "node_cpu_ratio", "Its process's share of one core."},
    {OF_MIC, "level", "microphone_level_dbfs", "The level, in dB of full scale."},
    {OF_MIC, "health", "microphone_good", "Whether the microphone is healthy."},
};

// Names hold no control characters, so only these two need escaping.
static void write_label(FILE *out, const char *label, const json_t *owner) {
    fprintf(out, "{%s=\"", label);
    for (const char *at = json_string_value(json_object_get(owner, "name")); *at; at++) {
        if (*at == '"' || *at == '\\')
            putc('\\', out);
        putc(*at, out);
    }
    putc('"', out);
}

// `owner` is the zone or the node. What is not known has no sample.
static void write_sample(FILE *out, const Metric *metric, const json_t *object, const json_t *owner,
                         size_t mic) {
    const json_t *value = json_object_get(object, metric->key);
    if (json_is_null(value))
        return;
    fprintf(out, "earshot_%s", metric->name);
    if (owner) {
        write_label(out, metric->subject == OF_ZONE ? "zone" : "node", owner);
        if (metric->subject == OF_MIC)
            fprintf(out, ",microphone=\"%zu\"", mic);
        putc('}', out);
    }
    bool yes =
        json_is_string(value) ? strcmp(json_string_value(value), "good") == 0 : json_is_true(value);
    fprintf(out, " %.15g\n", json_is_number(value) ? json_number_value(value) : yes);
}

static void write_metric(FILE *out, const Metric *metric, const json_t *root) {
    fprintf(out, "# HELP earshot_%s %s\n# TYPE earshot_%s %s\n", metric->name, metric->help,
            metric->name, strstr(metric->name, "_total") ? "counter" : "gauge");
    if (metric->subject == OF_AGGREGATOR) {
        write_sample(out, metric, root, NULL, 0);
        return;
    }
    const json_t *owners = json_object_get(root, metric->subject == OF_ZONE ? "zones" : "nodes");
    for (size_t i = 0; i < json_array_size(owners); i++) {
        const json_t *owner = json_array_get(owners, i), *mics = json_object_get(owner, "mics");
        if (metric->subject != OF_MIC)
            write_sample(out, metric, owner, owner, 0);
        for (size_t mic = 0; metric->subject == OF_MIC && mic < json_array_size(mics); mic++)
            write_sample(out, metric, json_array_get(mics, mic), owner, mic);
    }
}

char *status_format_metrics(const Status *status) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    json_t *root = status_describe(status);
    for (size_t i = 0; i < sizeof METRICS / sizeof *METRICS; i++)
        write_metric(out, &METRICS[i], root);
    json_decref(root);
    fclose(out);
    return text;
}
