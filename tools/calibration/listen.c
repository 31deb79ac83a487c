#include "tools/calibration/listen.h"

#include <stdlib.h>

#include "aggregator/recording.h"
#include "common/file.h"
#include "common/log.h"
#include "common/memory.h"
#include "node/file_source.h"
#include "tools/calibration/ears.h"
#include "tools/progress.h"

#define OPENING_SECONDS 1.0 // Of sound: a door or a cough does not start the clock.
#define OPENING_FADE 4.0    // Silence takes this many times as long to undo it.
#define REPORT_SECONDS 10.0

typedef struct {
    Walk *walk;
    Ears *ears;
    double seconds;  // Live: how long to listen.
    double opening;  // Seconds of recent sound, until the walk has begun,
    int64_t elapsed; // and steps since.
} Listening;

static void on_joined(void *context, int node, const Layout *layout) {
    ears_join(((Listening *)context)->ears, node, layout);
}

static bool on_recorded_step(void *context, const Frame *frame, const uint8_t *const *packed) {
    (void)frame;
    ears_step(((Listening *)context)->ears, packed);
    return true;
}

static bool on_live_step(void *context, const Frame *frame, const uint8_t *const *packed) {
    (void)frame;
    Listening *listening = context;
    const Walk *walk = listening->walk;
    int64_t shared = walk->shared;
    ears_step(listening->ears, packed);
    if (listening->opening < OPENING_SECONDS) {
        double change = walk->step_seconds * (walk->shared > shared ? 1 : -1 / OPENING_FADE);
        listening->opening = fmax(0, listening->opening + change);
        if (listening->opening >= OPENING_SECONDS)
            log_info("the walk has begun: keep walking and talking for %g s", listening->seconds);
        return true;
    }
    double left = listening->seconds - walk_seconds(walk, ++listening->elapsed);
    if (left > 0 && listening->elapsed % lround(REPORT_SECONDS / walk->step_seconds) == 0)
        log_info("%.0f s to go; %.0f s of sound so far", left, walk_seconds(walk, walk->shared));
    return left > 0;
}

bool listen_to_nodes(const Model *model, ServerSettings settings, double seconds, Walk *walk,
                     Error *error) {
    Listening listening = {.walk = walk, .ears = ears_create(walk), .seconds = seconds};
    settings.listener = &(ServerListener){&listening, on_joined, on_live_step};
    log_info("once the nodes have joined, walk slowly through the whole room and keep talking; "
             "Ctrl-C ends the walk early");
    bool ok = server_run(model, walk->site, &settings, error);
    ears_destroy(listening.ears);
    return ok;
}

bool listen_to_recording(const Model *model, const char *path, Walk *walk, Error *error) {
    FILE *file = file_open(path, error);
    if (!file)
        return false;
    Listening listening = {.walk = walk, .ears = ears_create(walk)};
    ServerListener listener = {&listening, on_joined, on_recorded_step};
    Replay *replay = replay_create(file, path, model, walk->site, error);
    int status = -1;
    if (replay) {
        replay_listen(replay, &listener);
        Frame frame;
        while ((status = replay_next(replay, &frame, error)) > 0)
            continue;
    }
    replay_destroy(replay);
    ears_destroy(listening.ears);
    fclose(file);
    return status == 0;
}

// Returns how many files have this step, or -1. One that has ended is closed.
static int next_vectors(FileSource **sources, int count, const uint8_t **packed, Error *error) {
    int present = 0;
    for (int node = 0; node < count; node++) {
        NodeStep step;
        int status = sources[node] ? file_source_next(sources[node], &step, error) : 0;
        if (status < 0)
            return -1;
        if (!status) {
            file_source_close(sources[node]);
            sources[node] = NULL;
        }
        packed[node] = status ? step.packed : NULL;
        present += status;
    }
    return present;
}

bool listen_to_files(const Model *model, Walk *walk, Error *error) {
    int count = walk->site->node_count, status = 1;
    Ears *ears = ears_create(walk);
    FileSource **sources = NEW(FileSource *, count);
    const uint8_t **packed = NEW(const uint8_t *, count);
    double seconds = 0;
    for (int node = 0; node < count && status > 0; node++) {
        sources[node] = file_source_open(model, walk->site, node, error);
        if (sources[node]) {
            ears_join(ears, node, file_source_layout(sources[node]));
            seconds = fmax(seconds, file_source_seconds(sources[node]));
        } else {
            status = -1;
        }
    }
    Progress progress = progress_start("listening", seconds);
    while (status > 0 && (status = next_vectors(sources, count, packed, error)) > 0) {
        ears_step(ears, packed);
        progress_update(&progress, walk_seconds(walk, walk->steps));
    }
    progress_finish(&progress);
    for (int node = 0; node < count; node++)
        file_source_close(sources[node]);
    free(sources);
    free(packed);
    ears_destroy(ears);
    return status == 0;
}
