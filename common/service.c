#include "common/service.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "common/memory.h"
#include "common/systemd.h"

typedef struct {
    int number;
    const char *name;
} Signal;

static const Signal stops[STOP_SIGNALS] = {
    {SIGINT, "SIGINT"}, {SIGTERM, "SIGTERM"}, {SIGHUP, "SIGHUP"}};

#define CRASH(name)                                                                                \
    { name, "earshot: error: crashed with " #name "; please report this\n" }
static const Signal crashes[] = {CRASH(SIGSEGV), CRASH(SIGBUS), CRASH(SIGABRT), CRASH(SIGFPE),
                                 CRASH(SIGILL)};
enum { CRASH_SIGNALS = sizeof crashes / sizeof *crashes };

static void on_crash(int number) {
    for (int i = 0; i < CRASH_SIGNALS; i++)
        if (crashes[i].number == number &&
            write(STDERR_FILENO, crashes[i].name, strlen(crashes[i].name)) < 0)
            break;
    raise(number);
}

static void on_stop(uv_signal_t *handle, int number) {
    (void)number;
    Service *service = handle->data;
    service->stopped_by = stops[handle - service->signals].name;
    uv_stop(&service->loop);
}

// False where nohup ignores the signal, or a sanitizer handles it.
static bool signal_is_default(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

bool service_start(Service *service, Error *error) {
    service->stopped_by = NULL;
    int status = uv_loop_init(&service->loop);
    if (status)
        return error_set(error, "cannot start the event loop: %s", uv_strerror(status));
    for (int i = 0; i < STOP_SIGNALS; i++) {
        uv_signal_init(&service->loop, &service->signals[i]);
        service->signals[i].data = service;
        if (stops[i].number != SIGHUP || signal_is_default(SIGHUP))
            uv_signal_start(&service->signals[i], on_stop, stops[i].number);
    }
    uv_timer_init(&service->loop, &service->watchdog);
    struct sigaction crash = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND};
    for (int i = 0; i < CRASH_SIGNALS; i++)
        if (signal_is_default(crashes[i].number))
            sigaction(crashes[i].number, &crash, NULL);
    signal(SIGXFSZ, SIG_IGN); // A file size limit is then an error from write(), like a full disk.
    log_start_queue();
    return true;
}

static void feed_watchdog(uv_timer_t *timer) {
    (void)timer;
    systemd_notify("WATCHDOG=1");
}

void service_run(Service *service) {
    systemd_notify("READY=1");
    // Several times a period, so that one late turn of the loop is forgiven.
    uint64_t interval = (uint64_t)ceil(systemd_watchdog_seconds() * 1000 / 4);
    if (interval)
        uv_timer_start(&service->watchdog, feed_watchdog, interval, interval);
    uv_run(&service->loop, UV_RUN_DEFAULT);
}

void service_finish(Service *service) {
    log_stop_queue(); // First, since a second signal may end the process once its handler is gone.
    for (int i = 0; i < STOP_SIGNALS; i++)
        uv_close((uv_handle_t *)&service->signals[i], NULL);
    uv_close((uv_handle_t *)&service->watchdog, NULL);
    while (uv_run(&service->loop, UV_RUN_DEFAULT)) // A pending uv_stop ends the first run early.
        continue;
    uv_loop_close(&service->loop);
}

double service_now(void) {
    return (double)uv_hrtime() * 1e-9;
}

uv_timer_t *service_timer(uv_loop_t *loop, void *data) {
    uv_timer_t *timer = NEW(uv_timer_t, 1);
    uv_timer_init(loop, timer);
    timer->data = data;
    return timer;
}

void service_timer_start(uv_timer_t *timer, uv_timer_cb callback, double seconds) {
    // libuv's clock drops fractions of a millisecond, and would wake us just too early.
    uv_update_time(timer->loop);
    uv_timer_start(timer, callback, (uint64_t)ceil(fmax(seconds, 0) * 1000) + 1, 0);
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

void service_close(void *handle) {
    if (handle)
        uv_close(handle, free_handle);
}
