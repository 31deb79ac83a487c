// What every process that runs unattended has: an event loop, a log that cannot stall it, and a
// word on why it stopped. One in a process, on the main thread.
#pragma once

#include <uv.h>

#include "common/error.h"

enum { STOP_SIGNALS = 3 };

typedef struct {
    uv_loop_t loop;
    uv_signal_t signals[STOP_SIGNALS];
    uv_timer_t watchdog;
    const char *stopped_by; // "SIGTERM" or the like, once such a signal has stopped the loop.
} Service;

bool service_start(Service *service, Error *error);
// Runs until uv_stop or a stop signal. Under systemd it reports that the process is ready, and
// feeds the watchdog for as long as the loop turns.
void service_run(Service *service);
// After every other handle on the loop was closed.
void service_finish(Service *service);

// Seconds on the monotonic clock.
double service_now(void);

// Timers with memory of their own, so that their owner can be freed right after service_close.
uv_timer_t *service_timer(uv_loop_t *loop, void *data);
void service_timer_start(uv_timer_t *timer, uv_timer_cb callback, double seconds);
// Closes and frees any libuv handle that was allocated on its own. Takes NULL.
void service_close(void *handle);
