// Frames for ZeroMQ subscribers, as proto/tracks.proto has them. One that does not keep up misses
// frames. With keys, only the site's `subscribers` are let in.
#pragma once

#include "common/frame.h"
#include "common/transport.h"

typedef struct Publisher Publisher;

// The site and the keys, which may be NULL, must outlive the publisher.
Publisher *publisher_create(uv_loop_t *loop, const Site *site, const Endpoint *endpoint,
                            const KeyPair *keys, Error *error);
void publisher_destroy(Publisher *publisher);

void publisher_send(Publisher *publisher, const Frame *frame);
