// An address as people type it: [SCHEME://][USER@]HOST[:PORT][/].
#pragma once

#include "common/error.h"

typedef struct {
    char scheme[8];            // In small letters, or empty.
    char user[128], host[256]; // An IPv6 address has lost its brackets.
    int port;                  // -1 where none is given; 0 for *.
} Url;

// Refuses a password, and does not repeat it in the message.
bool url_parse(const char *text, Url *url, Error *error);
// Whether the host is `localhost` or a loopback address.
bool url_is_loopback(const Url *url);
