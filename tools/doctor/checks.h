// The checks of `earshot doctor` that take time. They run the service's loop until they are done
// or a signal stops it.
#pragma once

#include "common/service.h"
#include "node/capture/capture.h"
#include "node/uplink.h"
#include "tools/doctor/findings.h"

typedef struct {
    NodeIdentity identity;
    CaptureChoice choice;
    double seconds; // To listen for.
    Service service;
    Findings findings;
} Examination;

// Asks the aggregator, without taking the node's seat. If the node is running, it holds the sound
// card, so its microphones and clock are judged from the aggregator's reports, and this is true.
bool check_aggregator(Examination *examination);
// Opens the input and listens to it.
void check_input(Examination *examination);
// Whether anything accepts a connection at the address. Waits a few seconds at the most.
bool check_route(const Endpoint *endpoint, Findings *findings);
// Whether the named device can be the node's.
bool check_device(const char *name, const SiteNode *node, const CaptureChoice *choice,
                  Findings *findings);
