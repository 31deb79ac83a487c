#include "aggregator/mqtt/mirror.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "aggregator/mqtt/calls.h"
#include "common/log.h"
#include "common/memory.h"
#include "common/service.h"

// Seconds.
enum { KEEPALIVE = 20, GREETING_PATIENCE = 10, LONGEST_PAUSE = 8, FAREWELL = 1 };
#define SHORTEST_PAUSE 0.25

typedef struct {
    char *topic, *value;
    size_t capacity;
    bool unsent;
} Entry;

struct Mirror {
    Broker broker;
    MirrorTopics topics;
    char instance[24];
    pthread_t thread;
    bool started;
    int wake; // An eventfd.
    atomic_bool connected, stopping;
    pthread_mutex_t lock; // For `value` and `unsent`.
    Entry *entries;
    int count;
    // The thread's own.
    char *sending;
    size_t longest;
    bool greeted; // By the broker, in this session.
    int sessions; // That were greeted.
    Error trouble;
    LogMemory said, causes; // The second is of this outage.
};

static void publish(struct mosquitto *client, const char *topic, const char *value) {
    mqtt.mosquitto_publish(client, NULL, topic, (int)strlen(value), value, 0, true);
}

static void mark_all_unsent(Mirror *mirror) {
    pthread_mutex_lock(&mirror->lock);
    for (int i = 0; i < mirror->count; i++)
        mirror->entries[i].unsent = true;
    pthread_mutex_unlock(&mirror->lock);
}

// Stops where the socket is full, so that a broker which does not read costs no memory.
static void send_changes(Mirror *mirror, struct mosquitto *client) {
    for (int i = 0; i < mirror->count && !mqtt.mosquitto_want_write(client); i++) {
        Entry *entry = &mirror->entries[i];
        pthread_mutex_lock(&mirror->lock);
        bool unsent = entry->unsent;
        if (unsent)
            memcpy(mirror->sending, entry->value, entry->capacity);
        entry->unsent = false;
        pthread_mutex_unlock(&mirror->lock);
        if (unsent)
            publish(client, entry->topic, mirror->sending);
    }
}

static void on_connect(struct mosquitto *client, void *context, int refusal) {
    Mirror *mirror = context;
    if (refusal) {
        error_set(&mirror->trouble, "%s", mqtt.mosquitto_connack_string(refusal));
        return;
    }
    const MirrorTopics *topics = &mirror->topics;
    const char *filters[] = {topics->resend, topics->owned[0], topics->owned[1]};
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++)
        mqtt.mosquitto_subscribe(client, NULL, filters[i], 0);
    mark_all_unsent(mirror);
    mirror->connected = mirror->greeted = true;
    mirror->sessions++;
}

static bool says(const struct mosquitto_message *message, const char *text) {
    return message->payload && strcmp(message->payload, text) == 0;
}

static bool is_ours(const Mirror *mirror, const char *topic) {
    for (int i = 0; i < mirror->count; i++)
        if (strcmp(mirror->entries[i].topic, topic) == 0)
            return true;
    return false;
}

static void on_message(struct mosquitto *client, void *context,
                       const struct mosquitto_message *message) {
    Mirror *mirror = context;
    if (strcmp(message->topic, mirror->topics.resend) == 0) {
        if (!message->retain && says(message, "online"))
            mark_all_unsent(mirror);
    } else if (message->retain && !is_ours(mirror, message->topic)) {
        publish(client, message->topic, "");
    } else if (message->retain && mirror->sessions > 1 && !says(message, mirror->instance) &&
               strcmp(message->topic, mirror->topics.instance) == 0) {
        log_once(&mirror->said, service_now(),
                 "MQTT: another aggregator has written %s; give each site a name of its own",
                 message->topic);
    }
}

// Only the library's log says what was wrong with a certificate.
static void on_log(struct mosquitto *client, void *context, int level, const char *text) {
    (void)client;
    Mirror *mirror = context;
    if (level == MOSQ_LOG_ERR && !*mirror->trouble.message)
        error_set(&mirror->trouble, "%s", text);
}

static int connect_client(Mirror *mirror, struct mosquitto *client) {
    const Broker *broker = &mirror->broker;
    mqtt.mosquitto_connect_callback_set(client, on_connect);
    mqtt.mosquitto_message_callback_set(client, on_message);
    mqtt.mosquitto_log_callback_set(client, on_log);
    mqtt.mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
    int status =
        mqtt.mosquitto_will_set(client, mirror->topics.availability, 7, "offline", 0, true);
    if (!status && *broker->url.user)
        status = mqtt.mosquitto_username_pw_set(client, broker->url.user,
                                                *broker->password ? broker->password : NULL);
    if (!status && broker->tls)
        status = broker->authority
                     ? mqtt.mosquitto_tls_set(client, broker->authority, NULL, NULL, NULL, NULL)
                     : mqtt.mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
    // The asynchronous call would try only the first of a name's addresses.
    return status ? status
                  : mqtt.mosquitto_connect(client, broker->url.host, broker->url.port, KEEPALIVE);
}

// Returns what happened to `socket`, which may be -1.
static int wait_for(Mirror *mirror, int socket, short events, double seconds) {
    struct pollfd watched[] = {{socket, events, 0}, {mirror->wake, POLLIN, 0}};
    eventfd_t count;
    if (poll(watched, 2, (int)ceil(seconds * 1000)) > 0 && watched[1].revents)
        eventfd_read(mirror->wake, &count);
    return watched[0].revents;
}

// Not mosquitto_loop: its select() cannot take the descriptors of a process with many nodes, and it
// spins when the broker hangs up during the TLS handshake.
static int exchange(Mirror *mirror, struct mosquitto *client) {
    short wanted = POLLIN | POLLRDHUP | (mqtt.mosquitto_want_write(client) ? POLLOUT : 0);
    int events = wait_for(mirror, mqtt.mosquitto_socket(client), wanted, 1);
    errno = 0;
    int status = events & ~POLLOUT ? mqtt.mosquitto_loop_read(client, 1) : 0;
    if (!status && mqtt.mosquitto_want_write(client))
        status = mqtt.mosquitto_loop_write(client, 1);
    if (!status && (events & (POLLHUP | POLLERR | (mirror->greeted ? 0 : POLLRDHUP))))
        return MOSQ_ERR_CONN_LOST;
    return status ? status : mqtt.mosquitto_loop_misc(client);
}

static int converse(Mirror *mirror, struct mosquitto *client) {
    double patience = service_now() + GREETING_PATIENCE;
    int status = 0;
    while (!status && !mirror->stopping) {
        bool greeted = mirror->greeted;
        if (!greeted && service_now() > patience)
            return MOSQ_ERR_KEEPALIVE;
        status = exchange(mirror, client);
        if (!greeted && mirror->greeted)
            log_info("MQTT: connected to %s, port %d", mirror->broker.url.host,
                     mirror->broker.url.port);
        if (!status && mirror->greeted)
            send_changes(mirror, client);
    }
    if (!status && mirror->greeted) {
        publish(client, mirror->topics.availability, "offline");
        mqtt.mosquitto_disconnect(client);
    }
    return status;
}

static const char *describe(int status) {
    return status == MOSQ_ERR_KEEPALIVE ? "it does not answer"
           : status == MOSQ_ERR_EAI     ? gai_strerror(errno)
                                        : mqtt.mosquitto_strerror(status);
}

static void run_session(Mirror *mirror) {
    struct mosquitto *client = mqtt.mosquitto_new(mirror->topics.client, true, mirror);
    mirror->greeted = false;
    *mirror->trouble.message = 0;
    int status = client ? connect_client(mirror, client) : MOSQ_ERR_ERRNO;
    if (!status)
        status = converse(mirror, client);
    if (!*mirror->trouble.message)
        error_set(&mirror->trouble, "%s", describe(status));
    mirror->connected = false;
    mqtt.mosquitto_destroy(client);
}

// Says each cause once an hour, however often it tries.
static void report_trouble(Mirror *mirror) {
    char *text = mirror->trouble.message;
    size_t size = strlen(text);
    if (size && text[size - 1] == '.')
        text[size - 1] = 0;
    if (mirror->greeted)
        mirror->causes = (LogMemory){0};
    log_once(&mirror->causes, service_now(), "MQTT: %s %s, port %d: %s; trying again",
             mirror->greeted ? "lost" : "cannot connect to", mirror->broker.url.host,
             mirror->broker.url.port, text);
}

static void *run(void *context) {
    Mirror *mirror = context;
    double pause = SHORTEST_PAUSE;
    while (!mirror->stopping) {
        double start = service_now();
        run_session(mirror);
        if (mirror->stopping)
            break;
        report_trouble(mirror);
        pause = service_now() - start > KEEPALIVE ? SHORTEST_PAUSE : fmin(2 * pause, LONGEST_PAUSE);
        for (double end = service_now() + pause; !mirror->stopping && service_now() < end;)
            wait_for(mirror, -1, 0, fmax(end - service_now(), 0));
    }
    return NULL;
}

Mirror *mirror_create(const Broker *broker, const MirrorTopics *topics) {
    Mirror *mirror = NEW(Mirror, 1);
    mirror->broker = *broker;
    mirror->topics = *topics;
    mirror->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_init(&mirror->lock, NULL);
    uint64_t word = 0;
    uv_random(NULL, NULL, &word, sizeof word, 0, NULL);
    snprintf(mirror->instance, sizeof mirror->instance, "%016" PRIx64, word);
    return mirror;
}

static bool join_thread(Mirror *mirror) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += FAREWELL;
    mirror->stopping = true;
    eventfd_write(mirror->wake, 1);
    if (pthread_timedjoin_np(mirror->thread, NULL, &end) == 0)
        return true;
    pthread_detach(mirror->thread);
    return false;
}

void mirror_destroy(Mirror *mirror) {
    if (!mirror || (mirror->started && !join_thread(mirror)))
        return;
    if (mirror->started)
        mqtt.mosquitto_lib_cleanup();
    for (int i = 0; i < mirror->count; i++) {
        free(mirror->entries[i].topic);
        free(mirror->entries[i].value);
    }
    close(mirror->wake);
    pthread_mutex_destroy(&mirror->lock);
    free(mirror->entries);
    free(mirror->sending);
    free(mirror);
}

int mirror_add(Mirror *mirror, const char *topic, const char *value, size_t capacity) {
    capacity = capacity > strlen(value) ? capacity : strlen(value) + 1;
    mirror->longest = capacity > mirror->longest ? capacity : mirror->longest;
    mirror->entries = memory_resize(mirror->entries, mirror->count + 1, sizeof(Entry));
    Entry *entry = &mirror->entries[mirror->count];
    *entry = (Entry){memory_copy_string(topic), NEW(char, capacity), capacity, true};
    memcpy(entry->value, value, strlen(value) + 1);
    return mirror->count++;
}

bool mirror_start(Mirror *mirror, Error *error) {
    // Last, so that online is never said of stale values.
    mirror_add(mirror, mirror->topics.instance, mirror->instance, 0);
    mirror_add(mirror, mirror->topics.availability, "online", 0);
    mirror->sending = NEW(char, mirror->longest);
    mqtt.mosquitto_lib_init();
    int cause = mirror->wake < 0 ? EMFILE : pthread_create(&mirror->thread, NULL, run, mirror);
    mirror->started = !cause;
    return !cause || error_set(error, "cannot start its thread: %s", strerror(cause));
}

void mirror_set(Mirror *mirror, int number, const char *value) {
    Entry *entry = &mirror->entries[number];
    if (strcmp(entry->value, value) == 0) // Only this thread writes it.
        return;
    pthread_mutex_lock(&mirror->lock);
    snprintf(entry->value, entry->capacity, "%s", value);
    entry->unsent = true;
    pthread_mutex_unlock(&mirror->lock);
    eventfd_write(mirror->wake, 1);
}

bool mirror_connected(const Mirror *mirror) {
    return mirror->connected;
}
