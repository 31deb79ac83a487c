// The files that `earshot init` writes. The caller frees each text.
#pragma once

#include "common/site.h"

typedef struct {
    const char *const *names;
    int count;
    SiteNode board; // With its preset applied.
    const char *device;
    double spacing; // Or 0.
    bool has_room;
    Vec3 room;
    const char *connect; // The aggregator's address, and
    const char *listen;  // where it listens.
    bool page;           // The live page is served to the network.
} Starter;

char *starter_site(const Starter *starter);
char *starter_node_settings(const Starter *starter);
char *starter_aggregator_settings(const Starter *starter);
