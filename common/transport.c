#include "common/transport.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "common/memory.h"
#include "common/socket_watch.h"
#include "common/wire.h"

enum {
    QUEUE_MESSAGES = 4 * WIRE_WINDOW,
    LINGER_MS = 500,
    SPARE_DESCRIPTORS = 64,
    // After a partition TCP would back off for as long as it lasted, so attempts are kept short.
    CONNECT_TIMEOUT_MS = 500,
    HANDSHAKE_TIMEOUT_MS = 5000,
};

struct Transport {
    uv_loop_t *loop;
    TransportSettings settings;
    void *zmq;
    SocketWatch *messages, *events, *admissions;
    unsigned generation; // Gives each socket's monitor its own address.
    char address[sizeof((Endpoint *)0)->text];
};

static void set_number(void *socket, int option, int value) {
    zmq_setsockopt(socket, option, &value, sizeof value);
}

static bool set_key(void *socket, int option, const char *key) {
    return zmq_setsockopt(socket, option, key, strlen(key) + 1) == 0;
}

static bool send_frame(void *socket, const void *bytes, size_t size, bool more) {
    while (zmq_send(socket, bytes, size, ZMQ_DONTWAIT | (more ? ZMQ_SNDMORE : 0)) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

static void read_at_node(void *context, zmq_msg_t *frames, int count) {
    const TransportSettings *settings = &((Transport *)context)->settings;
    if (count == 1)
        settings->receive(settings->context, NULL, zmq_msg_data(frames), zmq_msg_size(frames));
}

static void read_at_aggregator(void *context, zmq_msg_t *frames, int count) {
    const TransportSettings *settings = &((Transport *)context)->settings;
    Sender from;
    if (count < 2 || zmq_msg_size(frames) > sizeof from.route.bytes)
        return;
    from.route.size = (uint8_t)zmq_msg_size(frames);
    memcpy(from.route.bytes, zmq_msg_data(frames), from.route.size);
    const char *key = settings->keys ? zmq_msg_gets(&frames[1], "User-Id") : NULL;
    from.key = key ? key : "";
    // More than one frame of content is no message of ours, and neither is an empty one.
    settings->receive(settings->context, &from, zmq_msg_data(&frames[1]),
                      count == 2 ? zmq_msg_size(&frames[1]) : 0);
}

static void read_subscription(void *context, zmq_msg_t *frames, int count) {
    (void)context, (void)frames, (void)count;
}

static void read_event(void *context, zmq_msg_t *frames, int count) {
    static const struct {
        int zmq;
        LinkEvent ours;
    } events[] = {{ZMQ_EVENT_CONNECTED, LINK_OPENED},
                  {ZMQ_EVENT_HANDSHAKE_SUCCEEDED, LINK_READY},
                  {ZMQ_EVENT_DISCONNECTED, LINK_LOST},
                  {ZMQ_EVENT_HANDSHAKE_FAILED_AUTH, LINK_KEY_REFUSED},
                  {ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL, LINK_INCOMPATIBLE},
                  {ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL, LINK_BROKEN_OFF}};
    const TransportSettings *settings = &((Transport *)context)->settings;
    uint16_t event = 0;
    if (count && zmq_msg_size(frames) >= sizeof event)
        memcpy(&event, zmq_msg_data(frames), sizeof event);
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        if (events[i].zmq == event)
            settings->notice(settings->context, events[i].ours);
}

// Answers a ZAP request (ZeroMQ RFC 27). Without an answerer, CURVE would admit any key.
static void read_admission(void *context, zmq_msg_t *frames, int count) {
    enum { REQUEST_ID = 1, ADDRESS = 3, CLIENT_KEY = 6, KEY_BYTES = 32 };
    Transport *transport = context;
    char key[KEY_TEXT_SIZE] = "", address[64] = "";
    if (count > CLIENT_KEY && zmq_msg_size(&frames[CLIENT_KEY]) == KEY_BYTES) {
        zmq_z85_encode(key, zmq_msg_data(&frames[CLIENT_KEY]), KEY_BYTES);
        snprintf(address, sizeof address, "%.*s", (int)zmq_msg_size(&frames[ADDRESS]),
                 (const char *)zmq_msg_data(&frames[ADDRESS]));
    }
    bool admitted = *key && transport->settings.admit(transport->settings.context, key, address);
    void *socket = socket_watch_use(transport->admissions);
    send_frame(socket, "1.0", 3, true);
    send_frame(socket, zmq_msg_data(&frames[REQUEST_ID]), zmq_msg_size(&frames[REQUEST_ID]), true);
    send_frame(socket, admitted ? "200" : "400", 3, true);
    send_frame(socket, "", 0, true);
    send_frame(socket, key, strlen(key), true); // Comes back with each message, as its User-Id.
    send_frame(socket, "", 0, false);
}

static void *open_watched(Transport *transport, SocketWatch **watch, int type,
                          SocketReader *reader) {
    void *socket = zmq_socket(transport->zmq, type);
    if (socket)
        set_number(socket, ZMQ_LINGER, 0);
    *watch = socket_watch_create(transport->loop, socket, reader, transport);
    return socket;
}

// ZeroMQ's own heartbeats stay off: with a full queue they can abort the process.
static void *open_socket(Transport *transport, int type, SocketReader *reader, int64_t largest) {
    void *socket = open_watched(transport, &transport->messages, type, reader);
    void *monitor = open_watched(transport, &transport->events, ZMQ_PAIR, read_event);
    char address[48];
    snprintf(address, sizeof address, "inproc://monitor-%u", transport->generation++);
    if (!socket || !monitor || zmq_socket_monitor(socket, address, ZMQ_EVENT_ALL) != 0)
        return NULL;
    // A full monitor would block ZeroMQ's thread, also while we are closing it.
    set_number(monitor, ZMQ_RCVHWM, 0);
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &largest, sizeof largest);
    set_number(socket, ZMQ_SNDHWM, QUEUE_MESSAGES);
    set_number(socket, ZMQ_RCVHWM, QUEUE_MESSAGES);
    set_number(socket, ZMQ_HANDSHAKE_IVL, HANDSHAKE_TIMEOUT_MS);
    set_number(socket, ZMQ_IPV6, transport->settings.endpoint.ipv6);
    return zmq_connect(monitor, address) == 0 ? socket : NULL;
}

static void close_socket(Transport *transport, int linger) {
    if (transport->messages) {
        void *socket = socket_watch_use(transport->messages);
        zmq_socket_monitor(socket, NULL, 0);
        set_number(socket, ZMQ_LINGER, linger);
    }
    socket_watch_destroy(transport->messages);
    socket_watch_destroy(transport->events);
    transport->messages = transport->events = NULL;
}

static Transport *transport_create(uv_loop_t *loop, const TransportSettings *settings,
                                   Error *error) {
    if (!settings->keys && !settings->endpoint.loopback) {
        error_set(error,
                  "%s is not on loopback, so it needs keys, and the site file has none; "
                  "'earshot keygen SITE.yaml' makes them",
                  settings->endpoint.text);
        return NULL;
    }
    Transport *transport = NEW(Transport, 1);
    *transport = (Transport){.loop = loop, .settings = *settings, .zmq = zmq_ctx_new()};
    memcpy(transport->address, settings->endpoint.text, sizeof transport->address);
    return transport;
}

// A node that reconnects holds two descriptors for a while.
static bool reserve_descriptors(int peers, Error *error) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    int needed = 2 * peers + SPARE_DESCRIPTORS;
    return limit.rlim_max >= (rlim_t)needed ||
           error_set(error, "%d nodes need %d open files, but the limit (ulimit -Hn) is %d", peers,
                     needed, (int)limit.rlim_max);
}

static bool require_keys(Transport *transport, void *socket) {
    void *answerer = open_watched(transport, &transport->admissions, ZMQ_REP, read_admission);
    set_number(socket, ZMQ_CURVE_SERVER, 1);
    return answerer && zmq_bind(answerer, "inproc://zeromq.zap.01") == 0 &&
           set_key(socket, ZMQ_CURVE_SECRETKEY, transport->settings.keys->secret);
}

static void *open_router(Transport *transport) {
    void *socket = open_socket(transport, ZMQ_ROUTER, read_at_aggregator, WIRE_MAX_UP);
    if (socket)
        set_number(socket, ZMQ_ROUTER_MANDATORY, 1);
    return socket;
}

static bool start_listening(Transport *transport, void *socket, Error *error) {
    if (socket) {
        set_number(socket, ZMQ_BACKLOG, MAX_NODES);
        // Connections of nodes that lost power or the network would otherwise stay for ever.
        set_number(socket, ZMQ_TCP_KEEPALIVE, 1);
        set_number(socket, ZMQ_TCP_KEEPALIVE_IDLE, 10);
        set_number(socket, ZMQ_TCP_KEEPALIVE_INTVL, 5);
        set_number(socket, ZMQ_TCP_MAXRT, 30000);
    }
    if (!socket || (transport->settings.keys && !require_keys(transport, socket)) ||
        zmq_bind(socket, transport->address) != 0)
        return error_set(
            error, "cannot listen on %s: %s", transport->address,
            errno == ENODEV ? "this machine has no such address or interface"
            : errno == EADDRINUSE
                ? "Address already in use; stop the aggregator that has it, or choose another port"
                : zmq_strerror(errno));
    zmq_getsockopt(socket, ZMQ_LAST_ENDPOINT, transport->address,
                   &(size_t){sizeof transport->address});
    return true;
}

Transport *transport_listen(uv_loop_t *loop, const TransportSettings *settings, int peers,
                            Error *error) {
    Transport *transport =
        reserve_descriptors(peers, error) ? transport_create(loop, settings, error) : NULL;
    if (transport && start_listening(transport, open_router(transport), error))
        return transport;
    transport_destroy(transport);
    return NULL;
}

// XPUB is PUB to its peers, and can be read, which a watch needs.
Transport *transport_publish(uv_loop_t *loop, const TransportSettings *settings, Error *error) {
    Transport *transport = transport_create(loop, settings, error);
    void *socket =
        transport ? open_socket(transport, ZMQ_XPUB, read_subscription, WIRE_MAX_DOWN) : NULL;
    if (transport && start_listening(transport, socket, error))
        return transport;
    transport_destroy(transport);
    return NULL;
}

static bool present_keys(const TransportSettings *settings, void *socket) {
    return set_key(socket, ZMQ_CURVE_SERVERKEY, settings->server_key) &&
           set_key(socket, ZMQ_CURVE_PUBLICKEY, settings->keys->public) &&
           set_key(socket, ZMQ_CURVE_SECRETKEY, settings->keys->secret);
}

bool transport_reconnect(Transport *transport, Error *error) {
    close_socket(transport, 0);
    void *socket = open_socket(transport, ZMQ_DEALER, read_at_node, WIRE_MAX_DOWN);
    if (socket) {
        set_number(socket, ZMQ_IMMEDIATE, 1); // Nothing queues up for a later connection.
        set_number(socket, ZMQ_CONNECT_TIMEOUT, CONNECT_TIMEOUT_MS);
    }
    if (!socket || (transport->settings.keys && !present_keys(&transport->settings, socket)) ||
        zmq_connect(socket, transport->address) != 0)
        return error_set(error, "cannot connect to %s: %s", transport->address,
                         zmq_strerror(errno));
    return true;
}

Transport *transport_connect(uv_loop_t *loop, const TransportSettings *settings, Error *error) {
    Transport *transport = transport_create(loop, settings, error);
    if (transport && transport_reconnect(transport, error))
        return transport;
    transport_destroy(transport);
    return NULL;
}

void transport_destroy(Transport *transport) {
    if (!transport)
        return;
    close_socket(transport, LINGER_MS);
    socket_watch_destroy(transport->admissions);
    while (transport->zmq && zmq_ctx_term(transport->zmq) != 0 && errno == EINTR)
        continue;
    free(transport);
}

const char *transport_address(const Transport *transport) {
    return transport->address;
}

bool transport_send(Transport *transport, const Route *to, const uint8_t *bytes, size_t size) {
    if (!transport->messages)
        return false;
    void *socket = socket_watch_use(transport->messages);
    return (!to || send_frame(socket, to->bytes, to->size, true)) &&
           send_frame(socket, bytes, size, false);
}
