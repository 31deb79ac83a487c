#include "tools/demo/cast.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXEC_FAILED = 127 };

static bool open_pipe(LinePipe *pipe) {
    return pipe2(pipe->ends, O_CLOEXEC) == 0 && fcntl(pipe->ends[0], F_SETFL, O_NONBLOCK) == 0;
}

static const char *next_line(LinePipe *pipe) {
    pipe->size -= pipe->taken;
    memmove(pipe->text, pipe->text + pipe->taken, pipe->size);
    pipe->taken = 0;
    ssize_t got = read(pipe->ends[0], pipe->text + pipe->size, sizeof pipe->text - pipe->size);
    pipe->size += got > 0 ? (size_t)got : 0;
    char *end = memchr(pipe->text, '\n', pipe->size);
    if (!end)
        return NULL;
    *end = 0;
    pipe->taken = (size_t)(end + 1 - pipe->text);
    return pipe->text;
}

const char *cast_next_output(Cast *cast) {
    return next_line(&cast->output);
}

const char *cast_next_log(Cast *cast) {
    const char *line = next_line(&cast->log), *label = line ? strstr(line, "error: ") : NULL;
    if (label)
        error_set(&cast->last_error, "%s", label + strlen("error: "));
    return line;
}

bool cast_open(Cast *cast, Error *error) {
    *cast = (Cast){.output.ends = {-1, -1}, .log.ends = {-1, -1}};
    const int watched[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL); // If it came ignored, exits would go unreported.
    cast->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    return (cast->signals >= 0 && open_pipe(&cast->output) && open_pipe(&cast->log)) ||
           error_set(error, "cannot make pipes: %s", strerror(errno));
}

void cast_close(Cast *cast) {
    // They hold nothing worth saving, and one that is frozen would sit out any other signal.
    for (int i = cast->count - 1; i >= 0; i--) {
        if (cast->players[i].pid) {
            kill(cast->players[i].pid, SIGKILL);
            waitpid(cast->players[i].pid, NULL, 0);
        }
    }
    for (int end = 0; end < 2; end++) {
        close(cast->output.ends[end]);
        close(cast->log.ends[end]);
    }
    close(cast->signals);
}

// In a group of its own, so that Ctrl-C reaches the demo alone.
static _Noreturn void become_player(const Cast *cast, pid_t parent, const char *const *words) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(cast->output.ends[1], STDOUT_FILENO);
    dup2(cast->log.ends[1], STDERR_FILENO);
    if (getppid() == parent)
        execv(words[0], (char *const *)words);
    _exit(EXEC_FAILED);
}

bool cast_start(Cast *cast, const char *role, const char *const *words, Error *error) {
    char program[PATH_MAX] = "";
    const char *line[CAST_WORDS + 2] = {program};
    for (int i = 0; i < CAST_WORDS && words[i]; i++)
        line[i + 1] = words[i];
    pid_t parent = getpid();
    pid_t pid = readlink("/proc/self/exe", program, sizeof program - 1) < 0 ? -1 : fork();
    if (pid < 0)
        return error_set(error, "cannot start %s: %s", role, strerror(errno));
    if (pid == 0)
        become_player(cast, parent, line);
    Player *player = cast->players;
    while (player->pid) // One that has exited gives up its place.
        player++;
    cast->count += player == cast->players + cast->count;
    snprintf(player->role, sizeof player->role, "%s", role);
    player->pid = pid;
    cast->running++;
    return true;
}

static bool reap(Cast *cast, Player *player, Error *error) {
    int status = 0;
    if (!player->pid || waitpid(player->pid, &status, WNOHANG) <= 0)
        return true;
    player->pid = 0;
    cast->running--;
    if (WIFSIGNALED(status))
        return error_set(error, "%s was ended by a signal: %s", player->role,
                         strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == 0)
        return true;
    while (cast_next_log(cast))
        continue;
    return error_set(error, "%s failed with status %d: %s", player->role, WEXITSTATUS(status),
                     *cast->last_error.message ? cast->last_error.message : "it gave no reason");
}

bool cast_wait(Cast *cast, double seconds, Error *error) {
    struct pollfd watched[] = {{cast->signals, POLLIN, 0},
                               {cast->output.ends[0], POLLIN, 0},
                               {cast->log.ends[0], POLLIN, 0}};
    poll(watched, 3, (int)(seconds * 1000));
    struct signalfd_siginfo info;
    while (read(cast->signals, &info, sizeof info) == sizeof info)
        if (info.ssi_signo != SIGCHLD)
            cast->stop_signal = (int)info.ssi_signo;
    for (int i = 0; i < cast->count && !cast->stop_signal; i++)
        if (!reap(cast, &cast->players[i], error))
            return false;
    return true;
}
