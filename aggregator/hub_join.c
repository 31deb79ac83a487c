#include "aggregator/hub_state.h"

#include "common/hello.h"

// How long a live node has to answer before another process may take its name.
#define CHALLENGE_SECONDS 1.0
#define LEAST_JOIN_INTERVAL 0.1
#define ROLL_CALL_SECONDS 5.0

typedef enum { VERDICT_ADMIT, VERDICT_WAIT, VERDICT_REFUSE } Verdict;

// The node's index, or -1. The version comes first, since all else may differ with it.
static int identify(const Hub *hub, const Sender *from, const Wire__Hello *hello, Error *error) {
    int node = site_find_node(hub->site, hello->name);
    const char *key = node < 0 ? NULL : hub->site->nodes[node].key;
    if (hello->version != WIRE_VERSION)
        error_set(error, "it speaks protocol version %u, but the aggregator speaks version %d",
                  hello->version, WIRE_VERSION);
    else if (node < 0)
        error_set(error, "the aggregator's site file has no node of that name");
    else if (hub->site->key && (!key || strcmp(key, from->key) != 0))
        error_set(error, "it uses the key of another node");
    else
        return node;
    return -1;
}

static bool check_mode(const Hub *hub, const Wire__Hello *hello, Error *error) {
    if (hub->mode == HUB_LIVE && !hello->live)
        return error_set(error, "it sends a file at full speed, but the aggregator is live; "
                                "add --realtime");
    if (hub->mode == HUB_FILES && hello->live)
        return error_set(error, "it is live, but the aggregator's other nodes send files at full "
                                "speed; give them --realtime");
    return true;
}

// A Hello from another process than the one that holds the name: a restart, or a mistake. A probe
// tells which, and the newcomer repeats its Hello meanwhile.
static Verdict challenge(Hub *hub, Member *member, uint64_t boot, double now, Error *error) {
    if (member->answered < member->challenged)
        return hub->mode == HUB_LIVE && now - member->challenged > CHALLENGE_SECONDS ? VERDICT_ADMIT
                                                                                     : VERDICT_WAIT;
    if (member->rival == boot) {
        error_set(error, "another process of that name is already connected");
        return VERDICT_REFUSE;
    }
    member->rival = boot;
    member->challenged = now;
    return hub_probe(hub, member, now) ? VERDICT_WAIT : VERDICT_ADMIT;
}

static Verdict judge_process(Hub *hub, Member *member, uint64_t boot, double now, Error *error) {
    if (member->joins && now - member->joined < LEAST_JOIN_INTERVAL)
        return VERDICT_WAIT;
    if (!member->joins || member->boot == boot)
        return VERDICT_ADMIT;
    if (member->dismissed) {
        error_set(error, "another process of that name has already sent its file");
        return VERDICT_REFUSE;
    }
    Verdict verdict = member->connected ? challenge(hub, member, boot, now, error) : VERDICT_ADMIT;
    if (verdict != VERDICT_ADMIT || hub->mode == HUB_LIVE)
        return verdict;
    error_set(error, "node '%s' was restarted in the middle of its file", member->node->name);
    hub_fail(hub, error->message, now);
    return VERDICT_WAIT;
}

static bool accept_layout(Hub *hub, int node, const Wire__Hello *hello, double now, Error *error) {
    Layout layout;
    if (!hello_read_layout(hello, &hub->site->nodes[node], &layout, error))
        return false;
    const Layout *before = fusion_layout(hub->fusion, node);
    if (before && layout_equal(before, &layout))
        return true;
    if (before && hub->mode == HUB_FILES)
        return error_set(error, "its layout changed in the middle of its file");
    if (!fusion_join(hub->fusion, node, &layout, error))
        return false;
    if (!hub->alignment) {
        hub->mode = hello->live ? HUB_LIVE : HUB_FILES;
        hub->alignment =
            alignment_create(hub->site->node_count, &hub->model->framing, hello->live, now);
        hub->roll_call = now + ROLL_CALL_SECONDS;
    }
    hub->members[node].packed_size = layout_packed_size(&layout);
    alignment_join(hub->alignment, node, hub->members[node].packed_size);
    hub->outputs.joined(hub->outputs.context, node, &layout);
    return true;
}

static void welcome(Hub *hub, int node, const Sender *from, uint64_t boot, double now) {
    Member *member = &hub->members[node];
    if (!member->connected || member->boot != boot)
        log_info("node '%s' joined", member->node->name);
    member_connect(member, &from->route, boot, now);
    hub->probe_due = now;
    Wire__Welcome message = WIRE__WELCOME__INIT;
    message.seat = (uint32_t)node + 1;
    if (hub->mode == HUB_FILES) {
        message.next = alignment_attendance(hub->alignment, node)->newest + 1;
        message.credit = member->credit = alignment_next(hub->alignment) + WIRE_WINDOW;
    }
    hub_send(hub, &from->route, DOWN(WELCOME, welcome, &message));
}

static Verdict judge(Hub *hub, int node, const Wire__Hello *hello, double now, Error *error) {
    Member *member = &hub->members[node];
    if (!check_mode(hub, hello, error) ||
        !hello_check(hello, hub->model, hub->site, node, "the aggregator", error))
        return VERDICT_REFUSE;
    Verdict verdict = judge_process(hub, member, hello->boot, now, error);
    if (verdict != VERDICT_ADMIT)
        return verdict;
    if (*hello->failure && !hello->live) {
        error_set(error, "node '%s' failed: %s", member->node->name, hello->failure);
        hub_fail(hub, error->message, now);
        return VERDICT_WAIT;
    }
    return accept_layout(hub, node, hello, now, error) ? VERDICT_ADMIT : VERDICT_REFUSE;
}

void hub_greet(Hub *hub, const Sender *from, const Wire__Hello *hello, double now) {
    Error reason;
    int node = identify(hub, from, hello, &reason);
    Verdict verdict = node < 0      ? VERDICT_REFUSE
                      : hub->failed ? VERDICT_WAIT
                                    : judge(hub, node, hello, now, &reason);
    if (verdict == VERDICT_ADMIT) {
        welcome(hub, node, from, hello->boot, now);
    } else if (verdict == VERDICT_REFUSE) {
        log_once(&hub->said, now, "refused node '%.*s': %s", MAX_NAME, hello->name, reason.message);
        hub_send(hub, &from->route, DOWN(REFUSAL, refusal, reason.message));
    } else if (hub->failed) {
        hub->members[node].route = from->route;
        hub_dismiss(hub, &hub->members[node]);
    }
}

void hub_answer(Hub *hub, const Sender *from, const Wire__Hello *inquiry) {
    Error reason;
    int node = identify(hub, from, inquiry, &reason);
    if (node < 0 || !hello_check(inquiry, hub->model, hub->site, node, "the aggregator", &reason)) {
        hub_send(hub, &from->route, DOWN(REFUSAL, refusal, reason.message));
        return;
    }
    Member *member = &hub->members[node];
    size_t mics = member->connected && member->has_audio ? (size_t)member->node->mic_count : 0;
    Attendance attendance = hub_attendance(hub, node);
    Wire__Report report = WIRE__REPORT__INIT;
    report.connected = member->connected;
    report.levels = (ProtobufCBinaryData){mics, member->levels};
    report.health = (ProtobufCBinaryData){mics, member->health};
    report.steps = attendance.taken;
    report.late = attendance.late;
    hub_send(hub, &from->route, DOWN(REPORT, report, &report));
}
