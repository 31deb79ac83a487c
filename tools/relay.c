#include "tools/relay.h"

#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <uv.h>

#include "common/memory.h"
#include "tools/crew.h"

// Most waits are over sooner than a core that went to sleep would be back at work.
enum { WATCH_NANOSECONDS = 200000 };

// Of a batch that is under way, or through and still needed.
typedef struct {
    int passed; // Stages.
    uv_cond_t moved;
} Baton;

struct Relay {
    RelayStage *run;
    void *context;
    int ahead, stages;
    Crew *crew;
    uv_mutex_t lock; // Guards all below.
    uv_cond_t room;
    Baton *batons;         // `ahead` of them, in turn.
    int64_t begun, needed; // The first batch that is not yet begun, and that is still needed.
    bool delivered;        // The owner has `needed`.
    bool closing;
};

static Baton *baton_of(const Relay *relay, int64_t batch) {
    return &relay->batons[batch % relay->ahead];
}

static bool has_room(const Relay *relay) {
    return relay->begun < relay->needed + relay->ahead;
}

static void await(Relay *relay, int64_t batch, int stages) {
    uint64_t end = uv_hrtime() + WATCH_NANOSECONDS;
    while (batch >= relay->needed && baton_of(relay, batch)->passed < stages) {
        if (uv_hrtime() < end) {
            uv_mutex_unlock(&relay->lock);
            sched_yield();
            uv_mutex_lock(&relay->lock);
        } else {
            uv_cond_wait(&baton_of(relay, batch)->moved, &relay->lock);
        }
    }
}

// Called, and returns, with the lock held.
static void carry_batch(Relay *relay, int runner) {
    int64_t batch = relay->begun++;
    Baton *baton = baton_of(relay, batch);
    for (baton->passed = 0; baton->passed < relay->stages;) {
        int stage = baton->passed;
        await(relay, batch - 1, stage + 1);
        uv_mutex_unlock(&relay->lock);
        relay->run(relay->context, runner, batch, stage);
        uv_mutex_lock(&relay->lock);
        baton->passed++;
        uv_cond_broadcast(&baton->moved);
    }
}

static void help(void *context, int helper) {
    Relay *relay = context;
    uv_mutex_lock(&relay->lock);
    while (!relay->closing) {
        if (has_room(relay))
            carry_batch(relay, helper + 1);
        else
            uv_cond_wait(&relay->room, &relay->lock);
    }
    uv_mutex_unlock(&relay->lock);
}

Relay *relay_create(int runners, int ahead, int stages, RelayStage *run, void *context) {
    Relay *relay = NEW(Relay, 1);
    *relay = (Relay){run, context, ahead, stages, .batons = NEW(Baton, ahead)};
    int failure = uv_mutex_init(&relay->lock) || uv_cond_init(&relay->room);
    for (int i = 0; i < ahead; i++)
        failure |= uv_cond_init(&relay->batons[i].moved);
    if (failure)
        abort();
    relay->crew = crew_create(runners - 1, help, relay);
    crew_start(relay->crew, runners - 1);
    return relay;
}

void relay_destroy(Relay *relay) {
    if (!relay)
        return;
    uv_mutex_lock(&relay->lock);
    relay->closing = true;
    uv_cond_broadcast(&relay->room);
    uv_mutex_unlock(&relay->lock);
    crew_destroy(relay->crew);
    for (int i = 0; i < relay->ahead; i++)
        uv_cond_destroy(&relay->batons[i].moved);
    uv_cond_destroy(&relay->room);
    uv_mutex_destroy(&relay->lock);
    free(relay->batons);
    free(relay);
}

static bool is_through(const Relay *relay, int64_t batch) {
    return batch < relay->begun && baton_of(relay, batch)->passed == relay->stages;
}

int64_t relay_next(Relay *relay) {
    uv_mutex_lock(&relay->lock);
    int64_t batch = relay->needed += relay->delivered;
    relay->delivered = true;
    uv_cond_signal(&relay->room);
    if (!is_through(relay, batch) && has_room(relay))
        carry_batch(relay, 0);
    await(relay, batch, relay->stages);
    uv_mutex_unlock(&relay->lock);
    return batch;
}
