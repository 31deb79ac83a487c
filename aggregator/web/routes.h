// What each request gets. web.c runs the daemon; routes.c answers.
#pragma once

#include "aggregator/status.h"
#include "aggregator/web/streams.h"

enum { REPORT_SITE, REPORT_STATUS, REPORT_METRICS, REPORTS };

// Starts as all zero but for the first two.
typedef struct {
    const StatusSource *source;
    char *token; // Or NULL. Owned.
    Streams streams;
    struct {
        struct MHD_Response *response;
        double until;
    } reports[REPORTS];
} Routes;

// The daemon's handler, with the routes as its context.
enum MHD_Result routes_answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request);
void routes_release(Routes *routes);
