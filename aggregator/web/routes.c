#include "aggregator/web/routes.h"

#include <stdlib.h>
#include <string.h>

#include "aggregator/web/access.h"
#include "aggregator/web/content.h"
#include "common/service.h"
#include "common/text.h"

// A report is reused for this many times as long as it took to write, so that however often it is
// asked for, writing it takes a small share of the loop's time.
#define REUSE 50

typedef struct MHD_Connection Connection;
typedef struct MHD_Response Response;

static Response *add_headers(const Routes *routes, Response *response, const char *type) {
    http.MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    http.MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    http.MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    http.MHD_add_response_header(response, "Referrer-Policy", "no-referrer");
    http.MHD_add_response_header(response, "Content-Security-Policy",
                                 "default-src 'self'; base-uri 'none'; form-action 'none'");
    // A browser never sends the token by itself, so a page that has it may as well read.
    if (routes->token)
        http.MHD_add_response_header(response, MHD_HTTP_HEADER_ACCESS_CONTROL_ALLOW_ORIGIN, "*");
    return response;
}

static enum MHD_Result reply(const Routes *routes, Connection *connection, unsigned status,
                             Response *response, const char *type) {
    if (status == MHD_HTTP_UNAUTHORIZED)
        http.MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        http.MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    enum MHD_Result result =
        http.MHD_queue_response(connection, status, add_headers(routes, response, type));
    http.MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(const Routes *routes, Connection *connection, unsigned status,
                              const char *reason) {
    return reply(
        routes, connection, status,
        http.MHD_create_response_from_buffer(strlen(reason), (void *)reason, MHD_RESPMEM_MUST_COPY),
        "text/plain; charset=utf-8");
}

static Response *write_report(const Routes *routes, int kind) {
    const StatusSource *source = routes->source;
    Status status = source->take(source->context);
    char *text = kind == REPORT_SITE     ? content_describe_site(source->site, source->model)
                 : kind == REPORT_STATUS ? status_format(&status)
                                         : status_format_metrics(&status);
    return add_headers(
        routes, http.MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE),
        kind == REPORT_METRICS ? "text/plain; version=0.0.4; charset=utf-8" : "application/json");
}

static enum MHD_Result send_report(Routes *routes, Connection *connection, int kind) {
    double start = service_now();
    if (start >= routes->reports[kind].until) {
        http.MHD_destroy_response(routes->reports[kind].response);
        routes->reports[kind].response = write_report(routes, kind);
        routes->reports[kind].until = start + fmin(REUSE * (service_now() - start), 1);
    }
    return http.MHD_queue_response(connection, MHD_HTTP_OK, routes->reports[kind].response);
}

static enum MHD_Result send_events(Routes *routes, Connection *connection) {
    const ClassNames *classes = &routes->source->model->classes;
    const char *only = http.MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "only");
    const char *heat = http.MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "heat");
    StreamWishes wishes = {~(ClassSet)0, heat && strcmp(heat, "1") == 0};
    Error error = {"'only' needs an aggregator with --classes"};
    if (only && !(classes->count && class_names_choose(classes, only, &wishes.classes, &error))) {
        text_append(error.message, sizeof error.message, ".\n");
        return refuse(routes, connection, MHD_HTTP_BAD_REQUEST, error.message);
    }
    Response *response = streams_open(&routes->streams, connection, wishes);
    if (!response)
        return refuse(routes, connection, MHD_HTTP_SERVICE_UNAVAILABLE,
                      "Too many are watching already.\n");
    http.MHD_add_response_header(response, "X-Accel-Buffering", "no"); // For nginx in front of us.
    return reply(routes, connection, MHD_HTTP_OK, response, "text/event-stream");
}

static enum MHD_Result route(Routes *routes, Connection *connection, const char *path) {
    static const char *const REPORT_PATHS[REPORTS] = {"/site", "/status", "/metrics"};
    const char *foreign = routes->token ? NULL : access_refuse_foreign(connection);
    if (foreign)
        return refuse(routes, connection, MHD_HTTP_FORBIDDEN, foreign);
    bool admitted = !routes->token || access_has_token(connection, routes->token);
    // The page's files say nothing about the site, and it needs them to ask for the token.
    const PageFile *file = content_find_file(path);
    if (file)
        return reply(routes, connection,
                     admitted || strcmp(path, "/") != 0 ? MHD_HTTP_OK : MHD_HTTP_UNAUTHORIZED,
                     http.MHD_create_response_from_buffer(
                         file->end - file->start, (void *)file->start, MHD_RESPMEM_PERSISTENT),
                     file->type);
    if (!admitted)
        return refuse(routes, connection, MHD_HTTP_UNAUTHORIZED,
                      "This needs the token, as 'Authorization: Bearer TOKEN' or ?token=TOKEN.\n");
    if (strcmp(path, "/events") == 0)
        return send_events(routes, connection);
    for (int kind = 0; kind < REPORTS; kind++)
        if (strcmp(path, REPORT_PATHS[kind]) == 0)
            return send_report(routes, connection, kind);
    return refuse(routes, connection, MHD_HTTP_NOT_FOUND,
                  "Earshot has /, /events, /site, /status and /metrics.\n");
}

enum MHD_Result routes_answer(void *context, Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request) {
    (void)version, (void)upload;
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return refuse(context, connection, MHD_HTTP_METHOD_NOT_ALLOWED,
                      "Earshot can only be read.\n");
    // An answer to the first call, which comes before any body, would close the connection.
    if (!*request) {
        *request = context;
        return MHD_YES;
    }
    return *upload_size ? MHD_NO : route(context, connection, path);
}

void routes_release(Routes *routes) {
    for (int kind = 0; kind < REPORTS; kind++)
        http.MHD_destroy_response(routes->reports[kind].response);
    free(routes->token);
}
