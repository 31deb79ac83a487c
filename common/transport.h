// Messages between nodes and the aggregator: ZeroMQ on a libuv loop. Nothing here waits. Use it on
// the loop's thread only, where the callbacks also run.
#pragma once

#include <uv.h>

#include "common/endpoint.h"
#include "common/keys.h"
#include "common/route.h"

typedef enum {
    LINK_OPENED,       // TCP has connected, and the handshake begins.
    LINK_READY,        // Messages can be sent.
    LINK_LOST,         // ZeroMQ reconnects by itself.
    LINK_KEY_REFUSED,  // The node's key is not on the list.
    LINK_INCOMPATIBLE, // One side has no keys, or the node has the wrong key of the aggregator.
    LINK_BROKEN_OFF,   // The other side hung up, or fell silent, during the handshake.
} LinkEvent;

typedef struct {
    Endpoint endpoint;
    const KeyPair *keys; // Ours, or NULL for no encryption, which is refused off loopback.
    void *context;
    // At a node, `from` is NULL.
    void (*receive)(void *context, const Sender *from, const uint8_t *bytes, size_t size);
    void (*notice)(void *context, LinkEvent event);
    // With keys, a node needs the aggregator's public key; the aggregator needs its allow-list.
    const char *server_key;
    bool (*admit)(void *context, const char *key, const char *address);
} TransportSettings;

typedef struct Transport Transport;

// What the settings point to must outlive the transport.
Transport *transport_listen(uv_loop_t *loop, const TransportSettings *settings, int peers,
                            Error *error);
// For subscribers: transport_send, without a route, gives a message to each that has room for it.
// `receive` is not called.
Transport *transport_publish(uv_loop_t *loop, const TransportSettings *settings, Error *error);
Transport *transport_connect(uv_loop_t *loop, const TransportSettings *settings, Error *error);
// Gives the last messages a moment to leave. Not from a callback.
void transport_destroy(Transport *transport);

// With the port that was picked, where the choice was left open.
const char *transport_address(const Transport *transport);
// False where the peer is gone or its queue is full. At a node, `to` is NULL.
bool transport_send(Transport *transport, const Route *to, const uint8_t *bytes, size_t size);
// For a node: drops the connection and all that is queued, and starts anew. Not from a callback.
bool transport_reconnect(Transport *transport, Error *error);
