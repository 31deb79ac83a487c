// `earshot aggregator`: the hub between its socket, its clock and its outputs.
#pragma once

#include "aggregator/feeds.h"
#include "common/endpoint.h"
#include "common/frame.h"
#include "common/keys.h"
#include "common/layout.h"
#include "common/model.h"

// Takes the steps in place of standard output. It is called on the loop, so it must not wait.
typedef struct {
    void *context;
    // Before a node's first vector, and whenever its layout changes.
    void (*joined)(void *context, int node, const Layout *layout);
    // `packed` has each node's vector, NULL for none, until it returns. False ends the run.
    bool (*closed)(void *context, const Frame *frame, const uint8_t *const *packed);
} ServerListener;

// What is left zero is not used.
typedef struct {
    Endpoint endpoint;
    const KeyPair *keys;
    const char *record, *status; // Paths.
    const ServerListener *listener;
    FeedSettings feeds;
} ServerSettings;

// Runs until the files end, the run fails, or a signal or the listener stops it.
bool server_run(const Model *model, const Site *site, const ServerSettings *settings, Error *error);
