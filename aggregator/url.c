#include "aggregator/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"

static bool copy_part(char *part, size_t size, const char *start, const char *end) {
    return snprintf(part, size, "%.*s", (int)(end - start), start) < (int)size;
}

static bool read_host(const char **text, Url *url) {
    bool brackets = **text == '[';
    const char *start = *text + brackets, *end = start;
    while (isalnum((unsigned char)*end) || (*end && strchr(brackets ? ".:%" : ".-_*", *end)))
        end++;
    if (end == start || (brackets && *end != ']'))
        return false;
    *text = end + brackets;
    return copy_part(url->host, sizeof url->host, start, end);
}

static bool read_port(const char *text, Url *url, Error *error) {
    char port[16];
    const char *end = text + strcspn(text, "/");
    if (*end && end[1])
        return error_set(error, "the address cannot have a path, '%.80s'", end);
    if (end == text)
        return true;
    url->port = 0;
    return (*text == ':' && copy_part(port, sizeof port, text + 1, end) &&
            (strcmp(port, "*") == 0 || text_to_integer(port, 0, 65535, &url->port))) ||
           error_set(error, "'%.80s' is not a port from 1 to 65535", text + (*text == ':'));
}

bool url_parse(const char *text, Url *url, Error *error) {
    *url = (Url){.port = -1};
    const char *mark = strstr(text, "://"), *rest = mark ? mark + 3 : text;
    const char *at = strrchr(rest, '@');
    if (at && memchr(rest, ':', at - rest))
        return error_set(error, "a password cannot be part of the address, where every user of "
                                "this computer can read it");
    bool ok = (!mark || copy_part(url->scheme, sizeof url->scheme, text, mark)) &&
              (!at || copy_part(url->user, sizeof url->user, rest, at));
    rest = at ? at + 1 : rest;
    if (!ok || !read_host(&rest, url))
        return error_set(error, "'%.300s' is not an address like HOST:PORT", text);
    for (char *letter = url->scheme; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return read_port(rest, url, error);
}

bool url_is_loopback(const Url *url) {
    struct in_addr four;
    struct in6_addr six;
    return strcasecmp(url->host, "localhost") == 0 ||
           (inet_pton(AF_INET, url->host, &four) == 1 && ntohl(four.s_addr) >> 24 == 127) ||
           (inet_pton(AF_INET6, url->host, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}
