#include <stdlib.h>

#include "aggregator/hub_state.h"
#include "common/memory.h"
#include "common/text.h"

// Seconds without a reply before a node is given up. A file node cannot be done without.
#define LIVE_SILENCE 3.5
#define FILE_SILENCE 30.0
#define FILE_UNREACHABLE 3.0
// After a failure, nodes that are just starting get this long to come and hear of it.
#define LATECOMER_SECONDS 2.0
#define FAREWELL_SECONDS 5.0
#define FAREWELL_INTERVAL 0.02
#define ROOM_POLL_SECONDS 0.005

// A backlog is worked off in pieces, so that messages and signals are heard meanwhile.
enum { STEPS_AT_ONCE = 4 };

typedef enum { BAD_MESSAGE = 1, BAD_RATE = 2, BAD_VECTOR = 4, BAD_TIME = 8 } Complaint;

static bool site_is_live(const Site *site) {
    for (int i = 0; i < site->node_count; i++) {
        const SiteNode *node = &site->nodes[i];
        if (node->device || (node->file && strcmp(node->file, "-") == 0))
            return true;
    }
    return false;
}

Hub *hub_create(const Model *model, const Site *site, const HubOutputs *outputs, Error *error) {
    Fusion *fusion = fusion_create(model, site, error);
    if (!fusion)
        return NULL;
    Hub *hub = NEW(Hub, 1);
    hub->model = model;
    hub->site = site;
    hub->outputs = *outputs;
    hub->mode = site_is_live(site) ? HUB_LIVE : HUB_UNDECIDED;
    hub->fusion = fusion;
    hub->members = NEW(Member, site->node_count);
    hub->packed = NEW(const uint8_t *, site->node_count);
    hub->probe_due = hub->roll_call = hub->ended = INFINITY;
    for (int node = 0; node < site->node_count; node++)
        hub->members[node].node = &site->nodes[node];
    return hub;
}

void hub_destroy(Hub *hub) {
    if (!hub)
        return;
    fusion_destroy(hub->fusion);
    alignment_destroy(hub->alignment);
    free(hub->members);
    free(hub->packed);
    free(hub);
}

bool hub_send(Hub *hub, const Route *to, const Wire__Down *message) {
    size_t size = wire_pack(&hub->outgoing, &message->base);
    return hub->outputs.send(hub->outputs.context, to, hub->outgoing.bytes, size);
}

void hub_dismiss(Hub *hub, Member *member) {
    member->connected = false;
    member->dismissed = true;
    member->parting =
        hub_send(hub, &member->route,
                 hub->failed ? DOWN(ABORT, abort, hub->failure.message) : DOWN(DONE, done, true));
}

void hub_fail(Hub *hub, const char *reason, double now) {
    if (hub->failed)
        return;
    hub->failed = true;
    hub->ended = now;
    error_set(&hub->failure, "%s", reason);
    for (int node = 0; node < hub->site->node_count; node++)
        if (hub->members[node].connected)
            hub_dismiss(hub, &hub->members[node]);
}

// A live run goes on without the node, and a file run cannot.
static void lose(Hub *hub, Member *member, LogLevel level, const char *why, double now) {
    Error reason;
    error_set(&reason, "node '%s' %s", member->node->name, why);
    if (hub->mode == HUB_FILES) {
        hub_fail(hub, reason.message, now);
        return;
    }
    log_write(level, "%s", reason.message);
    member->connected = false;
    alignment_leave(hub->alignment, (int)(member - hub->members));
}

static void reject(Hub *hub, Member *member, Complaint kind, const char *what, double now) {
    member->rejected++;
    if (member->complaints & kind)
        return;
    member->complaints |= kind;
    Error reason;
    error_set(&reason, "node '%s' sent %s", member->node->name, what);
    if (hub->mode == HUB_FILES)
        hub_fail(hub, reason.message, now);
    else
        log_warning("%s; dropping all such messages", reason.message);
}

static void take_step(Hub *hub, Member *member, const Wire__Step *step, double now) {
    if (step->vector.len != member->packed_size || step->number < 0) {
        reject(hub, member, BAD_MESSAGE, "a step that does not fit its layout", now);
        return;
    }
    int node = (int)(member - hub->members);
    if (alignment_put(hub->alignment, node, step->number, step->vector.data, now) == ARRIVAL_EARLY)
        reject(hub, member, BAD_TIME, "a step before its time", now);
    if (hub->mode == HUB_FILES)
        member->silent = 0;
}

static void take_leave(Hub *hub, Member *member, const Wire__Leave *leave, double now) {
    int node = (int)(member - hub->members);
    if (*leave->reason || hub->mode == HUB_LIVE) {
        Error why;
        error_set(&why, "left: %s", leave->reason);
        lose(hub, member, LOG_LEVEL_INFO, why.message, now);
    } else if (leave->steps != alignment_attendance(hub->alignment, node)->newest + 1) {
        reject(hub, member, BAD_MESSAGE, "fewer steps than it says its file had", now);
    } else {
        alignment_leave(hub->alignment, node);
        hub_dismiss(hub, member);
    }
}

static Member *find_member(Hub *hub, const Sender *from, uint32_t seat) {
    if (seat < 1 || seat > (uint32_t)hub->site->node_count)
        return NULL;
    Member *member = &hub->members[seat - 1];
    // A peer may choose its own route, so the route alone proves nothing.
    return member->connected && route_equal(&member->route, &from->route) &&
                   (!hub->site->key || strcmp(member->node->key, from->key) == 0)
               ? member
               : NULL;
}

static void take_message(Hub *hub, Member *member, const Wire__Up *up, double now) {
    double rate = MEMBER_SPARE_RATE + (double)SAMPLE_RATE / hub->model->framing.hop;
    // In file mode the credit is the limit.
    if (hub->mode == HUB_LIVE && !member_charge(member, rate, now))
        reject(hub, member, BAD_RATE, "more messages a second than the limit", now);
    else if (up->body_case == WIRE__UP__BODY_STEP)
        take_step(hub, member, up->step, now);
    else if (up->body_case == WIRE__UP__BODY_LEAVE)
        take_leave(hub, member, up->leave, now);
    else if (up->body_case != WIRE__UP__BODY_REPLY || !member_take_reply(member, up->reply, now))
        reject(hub, member, BAD_MESSAGE, "a malformed message", now);
    if (member->connected)
        hub->probe_due = fmin(hub->probe_due, member->probe_due);
}

void hub_receive(Hub *hub, const Sender *from, const uint8_t *bytes, size_t size, double now) {
    const Wire__Up *up = wire_unpack(&hub->incoming, &wire__up__descriptor, bytes, size);
    Member *member = up ? find_member(hub, from, up->seat) : NULL;
    if (up && up->body_case == WIRE__UP__BODY_HELLO)
        hub_greet(hub, from, up->hello, now);
    else if (up && up->body_case == WIRE__UP__BODY_INQUIRY)
        hub_answer(hub, from, up->inquiry);
    else if (member)
        take_message(hub, member, up, now);
    else if (up && up->body_case != WIRE__UP__BODY__NOT_SET)
        hub_send(hub, &from->route, DOWN(REJOIN, rejoin, true));
    else
        log_once(&hub->said, now, "dropped a malformed message: it is not of Earshot's protocol");
}

bool hub_probe(Hub *hub, Member *member, double now) {
    Wire__Probe probe;
    member_probe(member, &probe, now);
    bool delivered = hub_send(hub, &member->route, DOWN(PROBE, probe, &probe));
    member_probed(member, delivered, now);
    return delivered;
}

static void check_on(Hub *hub, Member *member, double now) {
    bool live = hub->mode == HUB_LIVE;
    if (member->silent > (live ? LIVE_SILENCE : FILE_SILENCE))
        lose(hub, member, LOG_LEVEL_WARNING, "has stopped answering", now);
    else if (!hub_probe(hub, member, now) && (live || member->unreachable > FILE_UNREACHABLE))
        lose(hub, member, LOG_LEVEL_WARNING, "lost its connection", now);
}

static void probe_members(Hub *hub, double now) {
    hub->probe_due = INFINITY;
    for (int node = 0; node < hub->site->node_count; node++) {
        Member *member = &hub->members[node];
        if (member->connected && member->probe_due <= now)
            check_on(hub, member, now);
        if (member->connected)
            hub->probe_due = fmin(hub->probe_due, member->probe_due);
    }
}

static void call_roll(Hub *hub) {
    char names[512] = "";
    for (int node = 0; node < hub->site->node_count; node++)
        if (!hub->members[node].joins)
            text_append(names, sizeof names, "%s'%s'", *names ? ", " : "",
                        hub->site->nodes[node].name);
    if (*names)
        log_warning("%s %s", hub->mode == HUB_FILES ? "waiting for" : "going on without", names);
    hub->roll_call = INFINITY;
}

static void unpack_vector(Hub *hub, int node, double now) {
    Member *member = &hub->members[node];
    Error error;
    if (fusion_put(hub->fusion, node, hub->packed[node], member->packed_size, &error))
        return;
    hub->packed[node] = NULL;
    error_prefix(&error, "absurd values");
    reject(hub, member, BAD_VECTOR, error.message, now);
}

// Credit goes out in halves of the window, which keeps nodes busy with few messages.
static void grant_credit(Hub *hub) {
    int64_t credit = alignment_next(hub->alignment) + WIRE_WINDOW;
    for (int node = 0; node < hub->site->node_count; node++) {
        Member *member = &hub->members[node];
        if (member->connected && credit - member->credit >= WIRE_WINDOW / 2 &&
            hub_send(hub, &member->route, DOWN(CREDIT, credit, credit)))
            member->credit = credit;
    }
}

static void close_step(Hub *hub, double now) {
    int64_t step = alignment_next(hub->alignment);
    alignment_close(hub->alignment, hub->packed);
    for (int node = 0; node < hub->site->node_count; node++)
        if (hub->packed[node])
            unpack_vector(hub, node, now);
    if (hub->failed)
        return;
    if (hub->mode == HUB_FILES)
        grant_credit(hub);
    Frame frame;
    fusion_step(hub->fusion, &frame);
    frame.time = framing_time(&hub->model->framing, step);
    hub->outputs.closed(hub->outputs.context, &frame, hub->packed);
}

static double close_steps(Hub *hub, double now) {
    for (int closed = 0; hub->alignment && !hub->failed; closed++) {
        double deadline = alignment_deadline(hub->alignment, now);
        if (deadline > now)
            return deadline;
        if (hub->mode == HUB_FILES && !hub->outputs.has_room(hub->outputs.context))
            return now + ROOM_POLL_SECONDS;
        if (closed == STEPS_AT_ONCE)
            return now;
        close_step(hub, now);
    }
    return INFINITY;
}

// A node's socket drops what it has not read when we hang up, so the nodes must hang up first.
static void say_farewell(Hub *hub, double now) {
    bool waiting = false;
    for (int node = 0; node < hub->site->node_count; node++) {
        Member *member = &hub->members[node];
        if (member->connected || member->parting)
            hub_dismiss(hub, member);
        waiting |= member->parting || (!member->dismissed && now < hub->ended + LATECOMER_SECONDS);
    }
    hub->finished = !waiting || now >= hub->ended + FAREWELL_SECONDS;
    hub->farewell_due = now + FAREWELL_INTERVAL;
}

double hub_advance(Hub *hub, double now) {
    if (now >= hub->probe_due)
        probe_members(hub, now);
    if (now >= hub->roll_call && !hub->failed)
        call_roll(hub);
    double deadline = close_steps(hub, now);
    if (hub->alignment && alignment_finished(hub->alignment))
        hub->ended = fmin(hub->ended, now);
    if (isinf(hub->ended))
        return fmin(deadline, fmin(hub->probe_due, hub->roll_call));
    if (now >= hub->farewell_due)
        say_farewell(hub, now);
    return hub->farewell_due;
}

bool hub_finished(const Hub *hub) {
    return hub->finished;
}

const char *hub_failure(const Hub *hub) {
    return hub->failed ? hub->failure.message : NULL;
}

HubMode hub_mode(const Hub *hub) {
    return hub->mode;
}

Fusion *hub_fusion(const Hub *hub) {
    return hub->fusion;
}

const Member *hub_member(const Hub *hub, int node) {
    return &hub->members[node];
}

Attendance hub_attendance(const Hub *hub, int node) {
    return hub->alignment ? *alignment_attendance(hub->alignment, node) : (Attendance){0};
}
