// The demo's processes: copies of this program that never outlive it.
#pragma once

#include <sys/types.h>

#include "common/site.h"

enum { CAST_SIZE = 8, CAST_WORDS = 24 };

// Gathers what comes through a pipe into lines.
typedef struct {
    int ends[2];
    char text[8192];
    size_t size, taken;
} LinePipe;

typedef struct {
    char role[MAX_NAME + 16];
    pid_t pid; // 0 once it has exited.
} Player;

typedef struct {
    LinePipe output, log; // All of the players' standard output and standard error.
    int signals;          // Readable when a player exits or the demo is told to stop.
    Player players[CAST_SIZE];
    int count, running;
    int stop_signal;  // Or 0.
    Error last_error; // The last that a player logged.
} Cast;

// From here on, signals that would end the process wait for cast_wait.
bool cast_open(Cast *cast, Error *error);
// Stops those that still run, and waits for them.
void cast_close(Cast *cast);

// `words` are the arguments after the program's name, ending with NULL.
bool cast_start(Cast *cast, const char *role, const char *const *words, Error *error);
// Waits for a signal or for text, at most this long. Fails if a player has failed.
bool cast_wait(Cast *cast, double seconds, Error *error);
// The next whole line without its newline, valid until the next call; or NULL.
const char *cast_next_output(Cast *cast);
const char *cast_next_log(Cast *cast);
