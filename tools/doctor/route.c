// ZeroMQ retries in silence, so a plain connection is what tells the causes apart.
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/doctor/checks.h"

enum { CONNECT_SECONDS = 4 };

// Returns an errno, or 0.
static int try_connecting(const struct addrinfo *address) {
    int probe = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return errno;
    struct timeval patience = {CONNECT_SECONDS, 0};
    setsockopt(probe, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    int failure = connect(probe, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    close(probe);
    return failure == EINPROGRESS ? ETIMEDOUT : failure;
}

static const char *cure_for(int failure, const Endpoint *endpoint) {
    if (failure != ECONNREFUSED)
        return "check that both machines are on one network, that a firewall leaves the port "
               "open, and that the Wi-Fi does not isolate its clients";
    return endpoint->loopback
               ? "start the aggregator, or give its address with --connect"
               : "start the aggregator there, with --listen tcp://0.0.0.0:PORT if by hand";
}

bool check_route(const Endpoint *endpoint, Findings *findings) {
    const char *start = endpoint->text + strlen("tcp://"), *colon = strrchr(start, ':');
    char host[sizeof endpoint->text];
    snprintf(host, sizeof host, "%.*s", (int)(colon - start) - 2 * endpoint->ipv6,
             start + endpoint->ipv6);
    struct addrinfo *found,
        wish = {.ai_family = endpoint->ipv6 ? AF_INET6 : AF_INET, .ai_socktype = SOCK_STREAM};
    int failure = getaddrinfo(host, colon + 1, &wish, &found);
    if (failure) {
        finding_failure(findings, "aggregator",
                        "check the spelling, or give its IP address; names that end in .local need "
                        "the packages avahi-daemon and libnss-mdns",
                        "cannot look up '%s': %s", host, gai_strerror(failure));
        return false;
    }
    failure = try_connecting(found); // ZeroMQ too takes only the first.
    freeaddrinfo(found);
    if (failure)
        finding_failure(findings, "aggregator", cure_for(failure, endpoint), "cannot reach %s: %s",
                        endpoint->text, strerror(failure));
    return !failure;
}
