#include "aggregator/server.h"

#include <signal.h>
#include <time.h>

#include "aggregator/status.h"
#include "common/log.h"
#include "common/memory.h"
#include "common/service.h"
#include "common/transport.h"

// The wall clock is slewed together with the monotonic one, so only a jump parts them this far.
#define WALL_JUMP 0.01
#define STATUS_MS 1000

typedef struct {
    const Site *site;
    const ServerListener *listener;
    Service service;
    Transport *transport;
    Hub *hub;
    Outputs *outputs;
    StatusSource source;
    Feeds *feeds;
    StatusFile *status_file;
    uv_timer_t *alarm, *status_timer;
    uv_signal_t *status_signal;
    double alarm_time;
    double origin;      // The timeline's start on the monotonic clock,
    double unix_origin; // and in Unix time.
    bool finished;
    bool satisfied; // The listener wants no more.
    LogMemory said;
} Server;

static double timeline_now(const Server *server) {
    return service_now() - server->origin;
}

static void follow_wall_clock(Server *server) {
    struct timespec wall;
    double before = timeline_now(server);
    clock_gettime(CLOCK_REALTIME, &wall);
    double latest = (double)wall.tv_sec + (double)wall.tv_nsec * 1e-9 - before;
    double slack = timeline_now(server) - before, jump = latest - server->unix_origin;
    // A pause between the readings could pass for a jump.
    if (fabs(jump) < WALL_JUMP || (slack > WALL_JUMP / 2 && server->unix_origin))
        return;
    if (server->unix_origin)
        log_warning("the wall clock jumped by %+.3f s, and the lines' times follow it", jump);
    server->unix_origin = latest;
}

static bool is_live(const Server *server) {
    return hub_mode(server->hub) != HUB_FILES;
}

static bool on_send(void *context, const Route *to, const uint8_t *bytes, size_t size) {
    return transport_send(((Server *)context)->transport, to, bytes, size);
}

static void on_joined(void *context, int node, const Layout *layout) {
    Server *server = context;
    outputs_join(server->outputs, node, layout);
    if (server->listener)
        server->listener->joined(server->listener->context, node, layout);
}

static bool on_has_room(void *context) {
    return outputs_have_room(((Server *)context)->outputs);
}

static void tell_listener(Server *server, const Frame *frame, const uint8_t *const *packed) {
    if (server->satisfied || server->listener->closed(server->listener->context, frame, packed))
        return;
    server->satisfied = true;
    uv_stop(&server->service.loop);
}

static void on_closed(void *context, const Frame *frame, const uint8_t *const *packed) {
    Server *server = context;
    Frame stamped = *frame;
    bool live = is_live(server);
    if (live) {
        follow_wall_clock(server);
        stamped.time += server->unix_origin;
    }
    outputs_step(server->outputs, &stamped, packed, live);
    feeds_step(server->feeds, &stamped);
    if (server->listener)
        tell_listener(server, &stamped, packed);
    Error error;
    if (!live && !outputs_check(server->outputs, live, &error))
        hub_fail(server->hub, error.message, timeline_now(server));
}

static void on_alarm(uv_timer_t *timer);

static void advance(Server *server, double now) {
    double next = hub_advance(server->hub, now);
    // The loop runs on while a slow reader takes the last lines, so that signals still work.
    server->finished = hub_finished(server->hub) && outputs_flush(server->outputs, 0);
    if (server->finished)
        uv_stop(&server->service.loop);
    else if (isinf(next))
        uv_timer_stop(server->alarm);
    else if (next != server->alarm_time)
        service_timer_start(server->alarm, on_alarm, next - timeline_now(server));
    server->alarm_time = next;
}

static void on_alarm(uv_timer_t *timer) {
    Server *server = timer->data;
    server->alarm_time = INFINITY;
    advance(server, timeline_now(server));
}

static void on_receive(void *context, const Sender *from, const uint8_t *bytes, size_t size) {
    Server *server = context;
    double now = timeline_now(server);
    hub_receive(server->hub, from, bytes, size, now);
    advance(server, now);
}

static void on_notice(void *context, LinkEvent event) {
    Server *server = context;
    if (event == LINK_INCOMPATIBLE)
        log_once(&server->said, timeline_now(server), "refused a connection: %s",
                 server->site->key ? "it has no keys, or the wrong key for this aggregator"
                                   : "it has keys and this site has none, or it is no node");
}

static bool on_admit(void *context, const char *key, const char *address) {
    Server *server = context;
    for (int node = 0; node < server->site->node_count; node++)
        if (server->site->nodes[node].key && strcmp(server->site->nodes[node].key, key) == 0)
            return true;
    log_once(&server->said, timeline_now(server),
             "refused a node at %s: its key \"%s\" is not in the site file", address, key);
    return false;
}

static Status take_status(void *context) {
    Server *server = context;
    follow_wall_clock(server);
    double now = timeline_now(server);
    Status status = {.site = server->site,
                     .hub = server->hub,
                     .counts = outputs_counts(server->outputs),
                     .now = now,
                     .origin = server->origin,
                     .unix_time = now + server->unix_origin};
    feeds_report(server->feeds, &status);
    return status;
}

static void on_status_timer(uv_timer_t *timer) {
    Server *server = timer->data;
    Status status = take_status(server);
    status_file_update(server->status_file, &status);
}

static void on_status_signal(uv_signal_t *handle, int number) {
    (void)number;
    Status status = take_status(handle->data);
    status_log(&status);
}

static bool start_status(Server *server, const char *path, Error *error) {
    uv_loop_t *loop = &server->service.loop;
    server->status_signal = NEW(uv_signal_t, 1);
    uv_signal_init(loop, server->status_signal);
    server->status_signal->data = server;
    uv_signal_start(server->status_signal, on_status_signal, SIGUSR1);
    if (!path)
        return true;
    Status status = take_status(server);
    server->status_file = status_file_create(loop, path, &status, error);
    server->status_timer = service_timer(loop, server);
    uv_timer_start(server->status_timer, on_status_timer, STATUS_MS, STATUS_MS);
    return server->status_file;
}

static bool server_open(Server *server, const Model *model, const ServerSettings *settings,
                        Error *error) {
    const Site *site = server->site;
    uv_loop_t *loop = &server->service.loop;
    HubOutputs outputs = {server, on_send, on_joined, on_has_room, on_closed};
    TransportSettings transport = {.endpoint = settings->endpoint,
                                   .keys = settings->keys,
                                   .context = server,
                                   .receive = on_receive,
                                   .notice = on_notice,
                                   .admit = on_admit};
    server->alarm = service_timer(loop, server);
    server->hub = hub_create(model, site, &outputs, error);
    if (server->hub)
        server->transport = transport_listen(loop, &transport, site->node_count, error);
    server->source = (StatusSource){site, model, server->hub, server, take_status};
    if (server->transport)
        server->feeds =
            feeds_create(loop, &settings->feeds, settings->keys, &server->source, error);
    // The recording comes late, so that a busy port does not leave a file in the next try's way.
    if (server->feeds)
        server->outputs = outputs_create(model, site, settings->record, !server->listener, error);
    if (!server->outputs || !start_status(server, settings->status, error))
        return false;
    log_info("listening on %s for %d node%s, %s keys", transport_address(server->transport),
             site->node_count, site->node_count == 1 ? "" : "s",
             settings->keys ? "with" : "without");
    return true;
}

static bool server_conclude(Server *server, Error *error) {
    const char *signal_name = server->service.stopped_by;
    bool live = is_live(server);
    if (!live && !server->finished) {
        error_set(error, "the aggregator was stopped by %s",
                  server->satisfied ? "having heard enough" : signal_name);
        hub_fail(server->hub, error->message, timeline_now(server));
    }
    outputs_flush(server->outputs, 1);
    if (server->satisfied)
        return outputs_check(server->outputs, live, error);
    if (hub_failure(server->hub))
        return error_set(error, "%s", hub_failure(server->hub));
    if (!outputs_check(server->outputs, live, error))
        return false;
    OutputCounts counts = outputs_counts(server->outputs);
    if (server->finished)
        log_info("all files have ended after %lld steps", (long long)counts.steps);
    else
        log_info("stopped by %s after %lld steps; %lld lines were dropped", signal_name,
                 (long long)counts.steps, (long long)counts.dropped_lines);
    return true;
}

static void server_close(Server *server) {
    if (server->status_file) {
        Status status = take_status(server);
        status_file_close(server->status_file, &status);
    }
    service_close(server->alarm);
    service_close(server->status_timer);
    service_close(server->status_signal);
    feeds_destroy(server->feeds);
    transport_destroy(server->transport);
    outputs_destroy(server->outputs);
    hub_destroy(server->hub);
    service_finish(&server->service);
}

bool server_run(const Model *model, const Site *site, const ServerSettings *settings,
                Error *error) {
    Server server = {.site = site,
                     .listener = settings->listener,
                     .origin = service_now(),
                     .alarm_time = INFINITY};
    if (!service_start(&server.service, error))
        return false;
    bool ok = server_open(&server, model, settings, error);
    if (ok) {
        service_run(&server.service);
        ok = server_conclude(&server, error);
    }
    server_close(&server);
    return ok;
}
