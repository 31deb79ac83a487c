// The file that holds what an aggregator received; docs/protocol.md gives its format.
#pragma once

#include <stdio.h>

#include "aggregator/fusion.h"
#include "aggregator/server.h"

#define RECORDING_MAGIC "earshot recording\n"
enum { RECORDING_VERSION = 1 };

typedef enum { RECORD_JOIN = 1, RECORD_VECTOR = 2, RECORD_STEP = 3 } RecordKind;

// Before each record's content. Little-endian, like the machines that Earshot runs on.
typedef struct {
    uint32_t check; // Of the rest of the head and the content.
    uint32_t size;  // Of the content.
    uint16_t kind, node;
} RecordHead;

uint32_t record_check(const RecordHead *head, const void *content);

// Writing. No call waits for the disk. After the first failure nothing more is written, so that the
// file is always a true beginning of the run.
typedef struct Recorder Recorder;

// Never overwrites a file. Given a folder, it names a new file in it after the time.
Recorder *recorder_create(const char *path, const Model *model, const Site *site, Error *error);
void recorder_destroy(Recorder *recorder);

void recorder_join(Recorder *recorder, int node, const Layout *layout);
// Whether the queue to the disk can take another step.
bool recorder_has_room(Recorder *recorder);
void recorder_step(Recorder *recorder, double time, const uint8_t *const *packed);
// Waits at most `seconds` for the disk. Returns whether it has caught up, or failed.
bool recorder_flush(Recorder *recorder, double seconds);
// False once the recording has stopped.
bool recorder_check(Recorder *recorder, Error *error);

// Reading. The site may differ from the recorded one in its room and poses, and may lack nodes.
typedef struct Replay Replay;

// The file stays the caller's. `name` is for messages. All must outlive the replay.
Replay *replay_create(FILE *file, const char *name, const Model *model, const Site *site,
                      Error *error);
void replay_destroy(Replay *replay);
// Also hands each join and step to `listener`, which must outlive the replay and cannot end it.
void replay_listen(Replay *replay, const ServerListener *listener);
// Returns 1 with the next frame, 0 after the last whole step, or -1 on an error.
int replay_next(Replay *replay, Frame *frame, Error *error);
