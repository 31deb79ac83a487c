#include "tools/evaluation/events.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/memory.h"

// A meeting is one number, which sorts by true event, then by found event, then by nearness.
_Static_assert(2LL * MAX_MARKS * MAX_MARKS < 1LL << 53, "a double holds a meeting exactly");

void events_meet(EventScorer *scorer, const Mark *source, const Mark *estimate, bool near) {
    int wanted = scorer->truth->event_classes[source->event];
    int found = scorer->tracks->event_classes[estimate->event];
    if (wanted >= 0 && found >= 0 &&
        strcasecmp(scorer->truth->classes[wanted], scorer->tracks->classes[found]) == 0)
        numbers_add(&scorer->meetings,
                    2 * ((double)source->event * MAX_MARKS + estimate->event) + near);
}

static Tally *tally_of(EventScore *score, const char *name) {
    for (int i = 0; i < score->class_count; i++)
        if (strcasecmp(score->classes[i].name, name) == 0)
            return &score->classes[i].tally;
    score->classes = array_extend(score->classes, score->class_count, sizeof(ClassTally));
    ClassTally *added = &score->classes[score->class_count++];
    *added = (ClassTally){0};
    memcpy(added->name, name, strlen(name) + 1);
    return &added->tally;
}

// Pairs events that were near each other in at least half of the frames in which they met.
static void pair_events(Numbers *meetings, bool *hit, bool *hitting) {
    numbers_sort(meetings);
    int64_t lead = 0;
    for (size_t i = 0; i < meetings->count; i++) {
        int64_t meeting = (int64_t)meetings->values[i], pair = meeting / 2;
        lead += meeting % 2 ? 1 : -1;
        if (i + 1 < meetings->count && (int64_t)meetings->values[i + 1] / 2 == pair)
            continue;
        bool *wanted = &hit[pair / MAX_MARKS], *found = &hitting[pair % MAX_MARKS];
        if (lead >= 0 && !*wanted && !*found)
            *wanted = *found = true;
        lead = 0;
    }
}

void events_finish(EventScorer *scorer, EventScore *score) {
    const Timeline *truth = scorer->truth, *tracks = scorer->tracks;
    bool *hit = NEW(bool, truth->event_count), *hitting = NEW(bool, tracks->event_count);
    pair_events(&scorer->meetings, hit, hitting);
    for (int event = 0; event < truth->event_count; event++) {
        if (truth->event_classes[event] >= 0) {
            Tally *tally = tally_of(score, truth->classes[truth->event_classes[event]]);
            tally_add(tally, hit[event], hit[event], 1);
        }
    }
    for (int event = 0; event < tracks->event_count; event++)
        if (tracks->event_classes[event] >= 0 && !hitting[event])
            tally_of(score, tracks->classes[tracks->event_classes[event]])->extra++;
    score->named |= tracks->class_count > 0;
    free(hit);
    free(hitting);
    free(scorer->meetings.values);
}

double events_macro_f1(const EventScore *score) {
    double sum = 0, count = 0;
    for (int i = 0; i < score->class_count; i++) {
        Tally tally = score->classes[i].tally;
        if (tally.right + tally.missed) {
            sum += tally_f1(tally);
            count++;
        }
    }
    return score->named ? ratio(sum, count) : NAN;
}
