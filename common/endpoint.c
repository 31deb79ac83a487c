#include "common/endpoint.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"

enum { MAX_HOST = 255 };

// ZeroMQ reads more forms than ours, such as a source address before a semicolon. None may pass
// for loopback.
static bool host_is_plain(const char *host) {
    for (const char *letter = host; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr(".-_:[]%", *letter))
            return false;
    return *host;
}

static bool host_is_loopback(const char *host) {
    struct in_addr address;
    return strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

// The example keeps the host and the port that were meant, where those can be told.
static bool refuse_form(const char *text, Error *error) {
    const char *colon = strrchr(text, ':');
    int port;
    if (text_to_integer(text, 1, 65535, &port))
        return error_set(error, "'%s' is not an address; write tcp://127.0.0.1:%d", text, port);
    if (colon && colon > text && host_is_plain(text) && text_to_integer(colon + 1, 1, 65535, &port))
        return error_set(error, "'%s' is not an address; write tcp://%s", text, text);
    return error_set(error, "'%s' is not an address like " ENDPOINT_DEFAULT, text);
}

bool endpoint_parse(const char *text, bool listen, Endpoint *endpoint, Error *error) {
    const char *start = strncasecmp(text, "tcp://", 6) == 0 ? text + 6 : NULL;
    const char *colon = start ? strrchr(start, ':') : NULL;
    if (!colon || colon - start > MAX_HOST)
        return refuse_form(text, error);
    char host[MAX_HOST + 1];
    snprintf(host, sizeof host, "%.*s", (int)(colon - start), start);
    if (strcasecmp(host, "localhost") == 0)
        snprintf(host, sizeof host, "127.0.0.1");
    if (!host_is_plain(host) && !(listen && strcmp(host, "*") == 0))
        return error_set(error, "'%s' in '%s' is not a host's name or address", host, text);
    int port = 0;
    if (!(listen && strcmp(colon + 1, "*") == 0) &&
        !text_to_integer(colon + 1, listen ? 0 : 1, 65535, &port))
        return error_set(error, "'%s' in '%s' is not a port from 1 to 65535", colon + 1, text);
    snprintf(endpoint->text, sizeof endpoint->text, "tcp://%s:%d", host, port);
    endpoint->loopback = host_is_loopback(host);
    endpoint->ipv6 = host[0] == '[';
    return true;
}
