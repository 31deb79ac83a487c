// systemd's notify protocol. It is one datagram, for which libsystemd would load five more
// libraries into every node. Without systemd these do nothing.
#pragma once

// Never waits.
void systemd_notify(const char *state);
// How soon systemd wants "WATCHDOG=1" again, or 0 if it does not watch this process.
double systemd_watchdog_seconds(void);
