#include "tools/relay.h"

#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <uv.h>

#include "common/memory.h"
#include "tools/crew.h"

// Most waits are over sooner than a core that went to sleep would be back at work.
enum { WATCH_NANOSECONDS = 200000 };
enum { EMPTY = -1 }; // A hand without a batch.

struct Relay {
    RelayStage *run;
    void *context;
    int ahead, stages;
    Crew *crew;
    uv_mutex_t lock; // Guards all below.
    uv_cond_t moved, room;
    int64_t moves;
    int64_t *hands;        // The batch in each.
    int *passed;           // Stages, for `ahead` batches in turn.
    int64_t begun, needed; // The first batch that is not yet begun, and that is still needed.
    bool delivered;        // The owner has `needed`.
    bool closing;
};

static int stages_passed(const Relay *relay, int64_t batch) {
    if (batch < relay->needed)
        return relay->stages;
    return batch < relay->begun ? relay->passed[batch % relay->ahead] : 0;
}

static bool may_advance(const Relay *relay, int64_t batch) {
    return stages_passed(relay, batch) < stages_passed(relay, batch - 1);
}

static bool has_room(const Relay *relay) {
    return relay->begun < relay->needed + relay->ahead;
}

static void announce(Relay *relay) {
    relay->moves++;
    uv_cond_broadcast(&relay->moved);
}

static void await_move(Relay *relay) {
    uint64_t end = uv_hrtime() + WATCH_NANOSECONDS;
    for (int64_t seen = relay->moves; relay->moves == seen;) {
        if (uv_hrtime() < end) {
            uv_mutex_unlock(&relay->lock);
            sched_yield();
            uv_mutex_lock(&relay->lock);
        } else {
            uv_cond_wait(&relay->moved, &relay->lock);
        }
    }
}

// Called, and returns, with the lock held.
static void run_stage(Relay *relay, int hand) {
    int64_t batch = relay->hands[hand];
    int stage = stages_passed(relay, batch);
    uv_mutex_unlock(&relay->lock);
    relay->run(relay->context, hand, batch, stage);
    uv_mutex_lock(&relay->lock);
    if (++relay->passed[batch % relay->ahead] == relay->stages)
        relay->hands[hand] = EMPTY;
    announce(relay);
}

// Takes the runner's oldest batch that is not held up through a stage.
static bool advance(Relay *relay, int runner) {
    const int64_t *hands = relay->hands;
    int best = -1;
    for (int hand = runner * RELAY_HANDS; hand < (runner + 1) * RELAY_HANDS; hand++)
        if (hands[hand] != EMPTY && may_advance(relay, hands[hand]) &&
            (best < 0 || hands[hand] < hands[best]))
            best = hand;
    if (best >= 0)
        run_stage(relay, best);
    return best >= 0;
}

static bool begin(Relay *relay, int runner) {
    if (!has_room(relay) || !may_advance(relay, relay->begun))
        return false;
    for (int hand = runner * RELAY_HANDS; hand < (runner + 1) * RELAY_HANDS; hand++) {
        if (relay->hands[hand] == EMPTY) {
            relay->passed[relay->begun % relay->ahead] = 0;
            relay->hands[hand] = relay->begun++;
            run_stage(relay, hand);
            return true;
        }
    }
    return false;
}

static bool is_idle(const Relay *relay, int runner) {
    for (int hand = runner * RELAY_HANDS; hand < (runner + 1) * RELAY_HANDS; hand++)
        if (relay->hands[hand] != EMPTY)
            return false;
    return true;
}

static void help(void *context, int helper) {
    Relay *relay = context;
    int runner = helper + 1;
    uv_mutex_lock(&relay->lock);
    while (!relay->closing) {
        if (is_idle(relay, runner) && !has_room(relay))
            uv_cond_wait(&relay->room, &relay->lock);
        else if (!advance(relay, runner) && !begin(relay, runner))
            await_move(relay);
    }
    uv_mutex_unlock(&relay->lock);
}

Relay *relay_create(int runners, int ahead, int stages, RelayStage *run, void *context) {
    Relay *relay = NEW(Relay, 1);
    *relay = (Relay){run,
                     context,
                     ahead,
                     stages,
                     .hands = NEW(int64_t, runners * RELAY_HANDS),
                     .passed = NEW(int, ahead)};
    for (int hand = 0; hand < runners * RELAY_HANDS; hand++)
        relay->hands[hand] = EMPTY;
    if (uv_mutex_init(&relay->lock) || uv_cond_init(&relay->moved) || uv_cond_init(&relay->room))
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
    announce(relay);
    uv_cond_broadcast(&relay->room);
    uv_mutex_unlock(&relay->lock);
    crew_destroy(relay->crew);
    uv_cond_destroy(&relay->moved);
    uv_mutex_destroy(&relay->lock);
    uv_cond_destroy(&relay->room);
    free(relay->hands);
    free(relay->passed);
    free(relay);
}

// The owner leaves only once its own batches are held up, since the others would wait for them.
int64_t relay_next(Relay *relay) {
    uv_mutex_lock(&relay->lock);
    int64_t batch = relay->needed += relay->delivered;
    relay->delivered = true;
    announce(relay);
    uv_cond_signal(&relay->room);
    for (;;) {
        if (advance(relay, 0))
            continue;
        if (stages_passed(relay, batch) == relay->stages)
            break;
        if (!begin(relay, 0))
            await_move(relay);
    }
    uv_mutex_unlock(&relay->lock);
    return batch;
}
