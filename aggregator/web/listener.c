#include "aggregator/web/listener.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <uv.h>

enum { NEARBY_PORTS = 20, BACKLOG = 128 };

bool web_address_parse(const char *text, WebAddress *address, Error *error) {
    Url *url = &address->url;
    char whole[32];
    bool port_alone = *text && !text[strspn(text, "0123456789")];
    snprintf(whole, sizeof whole, "127.0.0.1:%.16s", text);
    if (!url_parse(port_alone ? whole : text, url, error))
        return false;
    if (*url->user || (*url->scheme && strcmp(url->scheme, "http") != 0))
        return error_set(error, "'%s' is not an address like http://" WEB_DEFAULT, text);
    if (strcasecmp(url->host, "localhost") == 0 || strcmp(url->host, "*") == 0)
        snprintf(url->host, sizeof url->host, *url->host == '*' ? "0.0.0.0" : "127.0.0.1");
    return uv_ip4_addr(url->host, 0, &address->socket.four) == 0 ||
           uv_ip6_addr(url->host, 0, &address->socket.six) == 0 ||
           error_set(error, "'%s' is not an IP address; 0.0.0.0 stands for all of this computer's",
                     url->host);
}

static int listen_at(WebAddress *address, int port) {
    struct sockaddr *place = &address->socket.any;
    bool six = place->sa_family == AF_INET6;
    in_port_t *field = six ? &address->socket.six.sin6_port : &address->socket.four.sin_port;
    socklen_t size = six ? sizeof address->socket.six : sizeof address->socket.four;
    *field = htons(port);
    int listener = socket(place->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, place, size) == 0 && listen(listener, BACKLOG) == 0 &&
        getsockname(listener, place, &size) == 0) {
        address->url.port = ntohs(*field);
        return listener;
    }
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

int web_listen(WebAddress *address, Error *error) {
    bool free_choice = address->url.port < 0;
    int first = free_choice ? WEB_PORT : address->url.port, listener = listen_at(address, first);
    for (int i = 1; free_choice && listener < 0 && errno == EADDRINUSE && i <= NEARBY_PORTS; i++)
        listener = listen_at(address, i < NEARBY_PORTS ? first + i : 0);
    if (listener < 0)
        error_set(error, "cannot listen on port %d of %s: %s", first, address->url.host,
                  errno == EADDRNOTAVAIL ? "this computer has no such address" : strerror(errno));
    return listener;
}

void web_address_format(const WebAddress *address, char *text, size_t size) {
    const Url *url = &address->url;
    char name[256] = "";
    bool everywhere = strcmp(url->host, "0.0.0.0") == 0 || strcmp(url->host, "::") == 0;
    const char *host = everywhere && gethostname(name, sizeof name - 1) == 0 ? name : url->host;
    snprintf(text, size, strchr(host, ':') ? "http://[%s]:%d/" : "http://%s:%d/", host, url->port);
}
