// Any messages, from any peers at any times, leave the aggregator giving frames in order,
// and a node with a sound clock.
// The input is a run of: a byte for the peer (two bits) and the pause, two for a size, a message.
#include <stdlib.h>

#include "aggregator/status.h"
#include "common/memory.h"
#include "common/transport.h"
#include "node/uplink.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/network_site.h"

enum { MOST_MESSAGES = 64, DEAF_PEER = 3 };

// The node's socket, in place of common/transport.c.
struct Transport {
    TransportSettings settings;
};
static Transport socket_of_node;

Transport *transport_connect(uv_loop_t *loop, const TransportSettings *settings, Error *error) {
    (void)loop, (void)error;
    socket_of_node.settings = *settings;
    return &socket_of_node;
}

bool transport_reconnect(Transport *transport, Error *error) {
    (void)transport, (void)error;
    return true;
}

void transport_destroy(Transport *transport) {
    (void)transport;
}

const char *transport_address(const Transport *transport) {
    return transport->settings.endpoint.text;
}

bool transport_send(Transport *transport, const Route *to, const uint8_t *bytes, size_t size) {
    (void)transport, (void)to;
    static WireBuffer buffer;
    assert(wire_unpack(&buffer, &wire__up__descriptor, bytes, size));
    return true;
}

static void on_clock(void *context, double offset) {
    (void)context;
    assert(fabs(offset) < 2 * WIRE_LONGEST_TIME);
}

static bool on_send(void *context, const Route *to, const uint8_t *bytes, size_t size) {
    (void)context;
    static WireBuffer buffer;
    assert(size <= WIRE_MAX_DOWN && wire_unpack(&buffer, &wire__down__descriptor, bytes, size));
    return to->bytes[0] != DEAF_PEER;
}

static void on_joined(void *context, int node, const Layout *layout) {
    (void)context;
    Error error;
    assert(layout_check(layout, &fuzz_site->nodes[node], &error));
}

static bool on_has_room(void *context) {
    (void)context;
    return true;
}

static void on_closed(void *context, const Frame *frame, const uint8_t *const *packed) {
    (void)packed;
    double *latest = context;
    assert(frame->time > *latest);
    *latest = frame->time;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    network_site_load();
    double now = 0, latest = -INFINITY;
    Error error;
    Hub *hub =
        hub_create(fuzz_model, fuzz_site,
                   &(HubOutputs){&latest, on_send, on_joined, on_has_room, on_closed}, &error);
    uv_loop_t loop;
    uv_loop_init(&loop);
    UplinkSettings settings = {.live = true, .layout = &(Layout){.plain = 1}, .clock = on_clock};
    Uplink *uplink = uplink_create(&loop, &(NodeIdentity){.model = fuzz_model, .site = fuzz_site},
                                   &settings, &error);
    assert(hub && uplink);
    for (int count = 0; size >= 3 && count < MOST_MESSAGES; count++) {
        Sender from = {.route = {1, {data[0] & 3}}, .key = ""};
        int pause = data[0] >> 2;
        now += pause == 63 ? 1 : pause * 0.002;
        size_t length = data[1] | data[2] << 8;
        length = length < size - 3 ? length : size - 3;
        uint8_t *message = memcpy(NEW(uint8_t, length), data + 3, length); // So ASan sees its end.
        hub_receive(hub, &from, message, length, now);
        socket_of_node.settings.receive(uplink, NULL, message, length);
        free(message);
        assert(hub_advance(hub, now) >= now);
        data += 3 + length;
        size -= 3 + length;
    }
    static const Activity quiet;
    char *status =
        status_format(&(Status){.site = fuzz_site, .hub = hub, .now = now, .activity = &quiet});
    assert(status && strstr(status, "\"b\""));
    free(status);
    hub_destroy(hub);
    uplink_destroy(uplink);
    while (uv_run(&loop, UV_RUN_DEFAULT))
        continue;
    uv_loop_close(&loop);
    return 0;
}
