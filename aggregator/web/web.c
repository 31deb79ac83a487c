#include "aggregator/web/web.h"

#include <stdlib.h>

#include "aggregator/web/access.h"
#include "aggregator/web/heat.h"
#include "aggregator/web/routes.h"
#include "common/file.h"
#include "common/keys.h"
#include "common/log.h"
#include "common/memory.h"
#include "common/service.h"

enum { MAX_CONNECTIONS = 256, MAX_FROM_ONE_ADDRESS = 96, IDLE_SECONDS = 10 };
enum { PULSE_MS = 2000, LAST_RUNS = 32 };
#define HEAT_SECONDS 0.1 // The least between two pictures.

struct Web {
    Routes routes;
    struct MHD_Daemon *daemon;
    uv_poll_t *poll;
    uv_timer_t *due, *pulse;
    Heat *heat;
    double heat_due;
};

static void on_due(uv_timer_t *timer);
static void on_pulse(uv_timer_t *timer);

static void run_daemon(Web *web) {
    http.MHD_run(web->daemon);
    MHD_UNSIGNED_LONG_LONG wait;
    // Never 0, with which libuv would run the timer again before it reads the nodes.
    if (http.MHD_get_timeout(web->daemon, &wait) == MHD_YES)
        uv_timer_start(web->due, on_due, wait + 1, 0);
    else
        uv_timer_stop(web->due);
    if (!web->routes.streams.count)
        uv_timer_stop(web->pulse);
    else if (!uv_is_active((uv_handle_t *)web->pulse))
        uv_timer_start(web->pulse, on_pulse, PULSE_MS, 0);
}

static void on_due(uv_timer_t *timer) {
    run_daemon(timer->data);
}

static void on_pulse(uv_timer_t *timer) {
    Web *web = timer->data;
    streams_send_pulse(&web->routes.streams);
    run_daemon(web);
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    run_daemon(poll->data);
}

static bool start_daemon(Web *web, uv_loop_t *loop, WebAddress *address, Error *error) {
    int listener = web_listen(address, error);
    if (listener < 0)
        return false;
    // clang-format off
    web->daemon = http.MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
                                   routes_answer, &web->routes,
                                   MHD_OPTION_LISTEN_SOCKET, listener,
                                   MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
                                   MHD_OPTION_PER_IP_CONNECTION_LIMIT, MAX_FROM_ONE_ADDRESS,
                                   MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
                                   MHD_OPTION_END);
    // clang-format on
    if (!web->daemon)
        return error_set(error, "cannot start the HTTP server");
    web->due = service_timer(loop, web);
    web->pulse = service_timer(loop, web);
    web->poll = NEW(uv_poll_t, 1);
    uv_poll_init(loop, web->poll,
                 http.MHD_get_daemon_info(web->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    web->poll->data = web;
    uv_poll_start(web->poll, UV_READABLE, on_ready);
    return true;
}

Web *web_create(uv_loop_t *loop, const WebSettings *settings, const StatusSource *source,
                Error *error) {
    if (!http_load(error))
        return NULL;
    Web *web = NEW(Web, 1);
    web->routes.source = source;
    WebAddress address = settings->address;
    char *usual = path_beside(source->site->path, KEYS_FOLDER "/page.token"), link[320];
    const char *token_file =
        settings->token_file || url_is_loopback(&address.url) ? settings->token_file : usual;
    if (token_file)
        web->routes.token = access_provide_token(token_file, error);
    if ((!token_file || web->routes.token) && start_daemon(web, loop, &address, error)) {
        web_address_format(&address, link, sizeof link);
        log_info("the live page is at %s%s%s", link, token_file ? " and its token in " : "",
                 token_file ? token_file : "");
    } else {
        web_destroy(web);
        web = NULL;
    }
    free(usual);
    return web;
}

void web_destroy(Web *web) {
    if (!web)
        return;
    service_close(web->poll);
    service_close(web->due);
    service_close(web->pulse);
    if (web->daemon) {
        streams_end(&web->routes.streams);
        for (int run = 0; run < LAST_RUNS && web->routes.streams.count; run++)
            http.MHD_run(web->daemon);
        http.MHD_stop_daemon(web->daemon);
    }
    routes_release(&web->routes);
    heat_destroy(web->heat);
    free(web);
}

static void send_heat(Web *web) {
    double now = service_now();
    if (now < web->heat_due || !streams_want_heat(&web->routes.streams))
        return;
    web->heat_due = now + HEAT_SECONDS;
    const Field *field = fusion_field(hub_fusion(web->routes.source->hub));
    if (field && !web->heat)
        web->heat = heat_create(field);
    if (field)
        streams_send_heat(&web->routes.streams, heat_format(web->heat, field));
}

void web_step(Web *web, const Frame *frame) {
    if (!web->routes.streams.count)
        return;
    send_heat(web);
    streams_send_frame(&web->routes.streams, frame);
    uv_timer_start(web->due, on_due, 0, 0);
}

void web_report(const Web *web, Status *status) {
    status->streams = web->routes.streams.count;
    status->dropped_events = web->routes.streams.dropped;
}
