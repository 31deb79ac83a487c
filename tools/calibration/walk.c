#include "tools/calibration/walk.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/random.h"

Walk *walk_create(const Site *site, double step_seconds) {
    Walk *walk = NEW(Walk, 1);
    walk->site = site;
    walk->rigs = rigs_create(site);
    walk->step_seconds = step_seconds;
    walk->sent = NEW(int64_t, site->node_count);
    walk->heard = NEW(int64_t, site->node_count);
    walk->wide = NEW(bool, site->node_count);
    walk->stride = 1;
    return walk;
}

void walk_destroy(Walk *walk) {
    if (!walk)
        return;
    free(walk->rigs);
    free(walk->sent);
    free(walk->heard);
    free(walk->wide);
    free(walk->readings);
    free(walk);
}

static void drop_every_other_moment(Walk *walk) {
    walk->reading_count = 0;
    walk->moment_count /= 2;
    walk->stride *= 2;
    for (int i = 0; i < walk->moment_count; i++) {
        Moment kept = walk->moments[2 * i];
        memmove(walk->readings + walk->reading_count, walk->readings + kept.first,
                kept.count * sizeof(Reading));
        walk->moments[i] = (Moment){walk->reading_count, kept.count};
        walk->reading_count += kept.count;
    }
}

static bool starts_node(const Reading *readings, int index) {
    return index == 0 || readings[index].node != readings[index - 1].node;
}

static void keep_moment(Walk *walk, const Reading *readings, int count, int listeners) {
    if (walk->reading_count + count > walk->reading_room) {
        walk->reading_room = 2 * (walk->reading_count + count);
        walk->readings = memory_resize(walk->readings, walk->reading_room, sizeof(Reading));
    }
    Random random = random_seed(0, (uint64_t)walk->steps);
    int first = walk->reading_count, wanted = MOST_LISTENERS;
    bool chosen = false;
    for (int i = 0; i < count; i++) {
        if (starts_node(readings, i)) {
            chosen = random_below(&random, listeners--) < wanted;
            wanted -= chosen;
        }
        if (chosen)
            walk->readings[walk->reading_count++] = readings[i];
    }
    walk->moments[walk->moment_count++] = (Moment){first, walk->reading_count - first};
    if (walk->moment_count == MOST_MOMENTS)
        drop_every_other_moment(walk);
}

void walk_add(Walk *walk, const Reading *readings, int count) {
    int listeners = 0;
    for (int i = 0; i < count; i++) {
        listeners += starts_node(readings, i);
        walk->heard[readings[i].node] += starts_node(readings, i);
        walk->wide[readings[i].node] = readings[i].wide;
    }
    walk->steps++;
    if (listeners >= 2 && walk->shared++ % walk->stride == 0)
        keep_moment(walk, readings, count, listeners);
}

bool walk_moment_has(const Walk *walk, int moment, int node) {
    const Reading *readings = walk->readings + walk->moments[moment].first;
    for (int i = 0; i < walk->moments[moment].count; i++)
        if (readings[i].node == node)
            return true;
    return false;
}
