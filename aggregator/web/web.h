// The HTTP server, as docs/page.md describes it: libmicrohttpd, polled from the loop. Nothing here
// waits, and while nobody is connected nothing runs.
#pragma once

#include "aggregator/status.h"
#include "aggregator/web/listener.h"

typedef struct {
    WebAddress address;
    const char *token_file; // Or NULL: no token on loopback, and elsewhere the usual file.
    bool asked_for;         // Otherwise the aggregator can go on without it.
} WebSettings;

typedef struct Web Web;

// `source` must outlive it.
Web *web_create(uv_loop_t *loop, const WebSettings *settings, const StatusSource *source,
                Error *error);
void web_destroy(Web *web);

// Straight after the hub has closed the step.
void web_step(Web *web, const Frame *frame);
void web_report(const Web *web, Status *status);
