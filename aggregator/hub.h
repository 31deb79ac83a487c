// The aggregator's side of the protocol: nodes' messages in; answers and frames out. It does no I/O
// but the log. Times are seconds on the aggregator's timeline, which starts at 0.
#pragma once

#include "aggregator/alignment.h"
#include "aggregator/fusion.h"
#include "aggregator/member.h"
#include "common/frame.h"
#include "common/layout.h"

typedef struct {
    void *context;
    // False where the peer is gone or not reading.
    bool (*send)(void *context, const Route *to, const uint8_t *bytes, size_t size);
    // Before a node's first vector, and whenever its layout changes.
    void (*joined)(void *context, int node, const Layout *layout);
    // File mode only: whether `closed` can take another step without losing it.
    bool (*has_room)(void *context);
    // The frame's time is on the timeline. `packed` holds the vectors behind it, NULL for none.
    void (*closed)(void *context, const Frame *frame, const uint8_t *const *packed);
} HubOutputs;

// The first node to join decides, unless the site names a device.
typedef enum { HUB_UNDECIDED, HUB_LIVE, HUB_FILES } HubMode;

typedef struct Hub Hub;

// The model and the site must outlive the hub.
Hub *hub_create(const Model *model, const Site *site, const HubOutputs *outputs, Error *error);
void hub_destroy(Hub *hub);

// Takes any bytes. Follow it with hub_advance.
void hub_receive(Hub *hub, const Sender *from, const uint8_t *bytes, size_t size, double now);
// Does what is due, and returns when to call again if no message comes: possibly INFINITY.
double hub_advance(Hub *hub, double now);

// Ends a file run, and tells the nodes why.
void hub_fail(Hub *hub, const char *reason, double now);
// Whether a file run is over and its nodes know, and why it failed, or NULL. A live run is never
// over.
bool hub_finished(const Hub *hub);
const char *hub_failure(const Hub *hub);

HubMode hub_mode(const Hub *hub);
Fusion *hub_fusion(const Hub *hub);
const Member *hub_member(const Hub *hub, int node);
Attendance hub_attendance(const Hub *hub, int node);
