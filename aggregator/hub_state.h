// What the two halves of the hub share: hub_join.c lets nodes in, and hub.c serves them.
#pragma once

#include "aggregator/fusion.h"
#include "aggregator/hub.h"
#include "common/log.h"

struct Hub {
    const Model *model;
    const Site *site;
    HubOutputs outputs;
    HubMode mode;
    Fusion *fusion;
    Alignment *alignment; // From the first join on.
    Member *members;
    const uint8_t **packed;
    double probe_due; // The earliest of any member's.
    double roll_call; // When to name the nodes that have not come.
    bool failed;
    double ended, farewell_due; // When a file run ended, or INFINITY; when to say so again.
    bool finished;
    Error failure;
    LogMemory said;
    WireBuffer incoming, outgoing;
};

// A message to a node: DOWN(CREDIT, credit, 64).
#define DOWN(kind, field, value)                                                                   \
    (&(Wire__Down){PROTOBUF_C_MESSAGE_INIT(&wire__down__descriptor),                               \
                   WIRE__DOWN__BODY_##kind,                                                        \
                   {.field = (value)}})

bool hub_send(Hub *hub, const Route *to, const Wire__Down *message);
// Returns whether the probe could be sent.
bool hub_probe(Hub *hub, Member *member, double now);
// Tells a file node that its part is over: done, or failed.
void hub_dismiss(Hub *hub, Member *member);
void hub_greet(Hub *hub, const Sender *from, const Wire__Hello *hello, double now);
// Tells how a Hello would fare, and how the node of that name is doing. Changes nothing.
void hub_answer(Hub *hub, const Sender *from, const Wire__Hello *inquiry);
