// The address in --page, and the socket that listens there.
#pragma once

#include <netinet/in.h>

#include "aggregator/url.h"

#define WEB_DEFAULT "127.0.0.1:5580"
enum { WEB_PORT = 5580 };

typedef struct {
    Url url;
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } socket;
} WebAddress;

// HOST:PORT, or either alone, with or without http://.
bool web_address_parse(const char *text, WebAddress *address, Error *error);
// Where no port was given, takes the first free one from WEB_PORT on, so that several aggregators
// can share a computer. Leaves the port in `address`. Returns the descriptor, or -1.
int web_listen(WebAddress *address, Error *error);
// For people to open, with this computer's name where it listens on every interface.
void web_address_format(const WebAddress *address, char *text, size_t size);
