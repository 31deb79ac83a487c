#include "common/systemd.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/text.h"

void systemd_notify(const char *state) {
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = path ? strlen(path) : 0;
    if (!length || length >= sizeof address.sun_path)
        return;
    memcpy(address.sun_path, path, length);
    if (*path == '@') // An abstract address.
        address.sun_path[0] = 0;
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (sender < 0)
        return;
    sendto(sender, state, strlen(state), MSG_DONTWAIT, (struct sockaddr *)&address,
           (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length));
    close(sender);
}

double systemd_watchdog_seconds(void) {
    const char *period = getenv("WATCHDOG_USEC"), *watched = getenv("WATCHDOG_PID");
    double microseconds;
    int ours;
    if (!period || !text_to_number(period, &microseconds) || microseconds < 0 ||
        (watched && !text_to_integer(watched, getpid(), getpid(), &ours)))
        return 0;
    return microseconds * 1e-6;
}
