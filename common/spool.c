#include "common/spool.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include <uv.h>

#include "common/memory.h"

// The thread writes one buffer while callers fill the other, so only the pages in use are touched.
struct Spool {
    int descriptor;
    bool lines;
    size_t capacity;
    uv_thread_t thread;
    uv_mutex_t mutex; // Guards all that follows.
    uv_cond_t filled, emptied;
    char *filling, *spare;
    size_t size;
    bool writing, stopping, abandoned;
    bool may_block; // The descriptor has refused a write that must not wait.
    int failure;
};

// A pipe takes up to PIPE_BUF bytes whole or not at all.
static size_t whole_lines(const char *bytes, size_t size) {
    const char *end = size > PIPE_BUF ? memrchr(bytes, '\n', PIPE_BUF) : NULL;
    return end ? (size_t)(end + 1 - bytes) : size;
}

static int write_all(const Spool *spool, const char *bytes, size_t size) {
    while (size) {
        ssize_t written =
            write(spool->descriptor, bytes, spool->lines ? whole_lines(bytes, size) : size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){spool->descriptor, POLLOUT, 0}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

static void spool_free(Spool *spool) {
    uv_cond_destroy(&spool->filled);
    uv_cond_destroy(&spool->emptied);
    uv_mutex_destroy(&spool->mutex);
    free(spool->filling);
    free(spool->spare);
    free(spool);
}

static void spool_run(void *context) {
    Spool *spool = context;
    uv_mutex_lock(&spool->mutex);
    while (!spool->stopping) {
        if (!spool->size || spool->failure) {
            uv_cond_broadcast(&spool->emptied);
            uv_cond_wait(&spool->filled, &spool->mutex);
            continue;
        }
        char *bytes = spool->filling;
        size_t size = spool->size;
        spool->filling = spool->spare;
        spool->spare = bytes;
        spool->size = 0;
        spool->writing = true;
        uv_mutex_unlock(&spool->mutex);
        int failure = write_all(spool, bytes, size);
        uv_mutex_lock(&spool->mutex);
        spool->writing = false;
        spool->failure = failure;
    }
    bool abandoned = spool->abandoned;
    uv_mutex_unlock(&spool->mutex);
    if (abandoned)
        spool_free(spool);
}

Spool *spool_create(int descriptor, size_t capacity, bool lines) {
    Spool *spool = NEW(Spool, 1);
    *spool = (Spool){.descriptor = descriptor,
                     .lines = lines,
                     .capacity = capacity,
                     .filling = memory_resize(NULL, capacity, 1),
                     .spare = memory_resize(NULL, capacity, 1)};
    if (uv_mutex_init(&spool->mutex) || uv_cond_init(&spool->filled) ||
        uv_cond_init(&spool->emptied) || uv_thread_create(&spool->thread, spool_run, spool))
        abort(); // Like running out of memory; the log itself may be what is being set up.
    return spool;
}

void spool_destroy(Spool *spool) {
    if (!spool)
        return;
    uv_mutex_lock(&spool->mutex);
    uv_thread_t thread = spool->thread;
    // A write may never return, so a thread that is in one is left to clean up after itself.
    bool abandoned = spool->abandoned = spool->writing;
    spool->stopping = true;
    uv_cond_signal(&spool->filled);
    uv_mutex_unlock(&spool->mutex);
    if (abandoned) {
        pthread_detach(thread);
    } else {
        uv_thread_join(&thread);
        spool_free(spool);
    }
}

// Spares waking the thread, where the kernel can promise not to wait: for pipes and sockets. Any
// failure is left for the thread to meet. Returns how many bytes went.
static size_t write_at_once(Spool *spool, const void *bytes, size_t size) {
    if (spool->size || spool->writing || spool->may_block || size > PIPE_BUF)
        return 0;
    ssize_t written =
        pwritev2(spool->descriptor, &(struct iovec){(void *)bytes, size}, 1, -1, RWF_NOWAIT);
    spool->may_block = written < 0 && errno != EAGAIN;
    return written < 0 ? 0 : (size_t)written;
}

bool spool_write(Spool *spool, const void *bytes, size_t size) {
    uv_mutex_lock(&spool->mutex);
    bool fits = !spool->failure && size <= spool->capacity - spool->size;
    size_t sent = fits ? write_at_once(spool, bytes, size) : size;
    memcpy(spool->filling + spool->size, (const char *)bytes + sent, size - sent);
    spool->size += size - sent;
    uv_mutex_unlock(&spool->mutex);
    if (sent < size)
        uv_cond_signal(&spool->filled);
    return fits;
}

size_t spool_room(Spool *spool) {
    uv_mutex_lock(&spool->mutex);
    size_t room = spool->capacity - spool->size;
    uv_mutex_unlock(&spool->mutex);
    return room;
}

bool spool_flush(Spool *spool, double seconds) {
    uint64_t now = uv_hrtime(), end = now + (uint64_t)(seconds * 1e9);
    uv_mutex_lock(&spool->mutex);
    bool busy;
    while ((busy = (spool->size || spool->writing) && !spool->failure) && now < end) {
        uv_cond_timedwait(&spool->emptied, &spool->mutex, end - now);
        now = uv_hrtime();
    }
    uv_mutex_unlock(&spool->mutex);
    return !busy;
}

int spool_failure(Spool *spool) {
    uv_mutex_lock(&spool->mutex);
    int failure = spool->failure;
    uv_mutex_unlock(&spool->mutex);
    return failure;
}
