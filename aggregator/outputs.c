#include "aggregator/outputs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "aggregator/json_line.h"
#include "aggregator/recording.h"
#include "common/log.h"
#include "common/memory.h"
#include "common/spool.h"

enum { LINE_QUEUE_SPARE = 24 * 1024 }; // Bytes, besides the longest line.

struct Outputs {
    Spool *lines;
    bool writes_lines;
    size_t longest_line;
    Recorder *recorder;
    OutputCounts counts;
    int64_t dropped_before; // The count when standard output last kept up.
};

Outputs *outputs_create(const Model *model, const Site *site, const char *record, bool lines,
                        Error *error) {
    Recorder *recorder = record ? recorder_create(record, model, site, error) : NULL;
    if (record && !recorder)
        return NULL;
    Outputs *outputs = NEW(Outputs, 1);
    outputs->recorder = recorder;
    outputs->writes_lines = lines;
    outputs->longest_line = JSON_LINE_LIMIT(site->zone_count);
    outputs->lines = spool_create(STDOUT_FILENO, LINE_QUEUE_SPARE + outputs->longest_line, true);
    return outputs;
}

void outputs_destroy(Outputs *outputs) {
    if (!outputs)
        return;
    spool_destroy(outputs->lines);
    recorder_destroy(outputs->recorder);
    free(outputs);
}

void outputs_join(Outputs *outputs, int node, const Layout *layout) {
    if (outputs->recorder)
        recorder_join(outputs->recorder, node, layout);
}

bool outputs_have_room(Outputs *outputs) {
    return (spool_failure(outputs->lines) || spool_room(outputs->lines) >= outputs->longest_line) &&
           (!outputs->recorder || recorder_has_room(outputs->recorder));
}

static void write_line(Outputs *outputs, const Frame *frame, bool live) {
    char line[JSON_LINE_SIZE];
    size_t size = json_line_format(frame, line);
    int64_t missed = outputs->counts.dropped_lines - outputs->dropped_before;
    if (!spool_write(outputs->lines, line, size)) {
        outputs->counts.dropped_lines++;
        int failure = spool_failure(outputs->lines);
        if (!missed && live)
            log_warning("standard output: %s; going on, and dropping lines",
                        failure ? strerror(failure) : "its reader does not keep up");
    } else if (missed &&
               spool_room(outputs->lines) + size >= LINE_QUEUE_SPARE + outputs->longest_line) {
        log_info("standard output is read again; %" PRId64 " lines were dropped", missed);
        outputs->dropped_before = outputs->counts.dropped_lines;
    }
}

static void record_step(Outputs *outputs, double time, const uint8_t *const *packed, bool live) {
    Error error;
    recorder_step(outputs->recorder, time, packed);
    if (!recorder_check(outputs->recorder, &error) && !outputs->counts.unrecorded_steps++ && live)
        log_error("%s", error.message);
}

void outputs_step(Outputs *outputs, const Frame *frame, const uint8_t *const *packed, bool live) {
    outputs->counts.steps++;
    if (outputs->writes_lines)
        write_line(outputs, frame, live);
    if (outputs->recorder)
        record_step(outputs, frame->time, packed, live);
}

bool outputs_flush(Outputs *outputs, double seconds) {
    bool lines_done = spool_flush(outputs->lines, seconds);
    return (!outputs->recorder || recorder_flush(outputs->recorder, seconds)) && lines_done;
}

bool outputs_check(Outputs *outputs, bool live, Error *error) {
    int failure = spool_failure(outputs->lines);
    if (failure && !live)
        return error_set(error, "cannot write to standard output: %s", strerror(failure));
    return !outputs->recorder || recorder_check(outputs->recorder, error);
}

OutputCounts outputs_counts(const Outputs *outputs) {
    return outputs->counts;
}
