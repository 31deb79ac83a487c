#include "tools/evaluation/score.h"

#include <stdlib.h>
#include <string.h>

#include "common/assignment.h"
#include "common/memory.h"
#include "tools/evaluation/frames.h"

static const double SETTLE_SECONDS = 0.3; // Of a scene's first sound, left out of the errors.
static const double COLLAR_SECONDS = 0.3; // So near its source's sound, no estimate is false.
static const double SEGMENT_SECONDS = 1;
static const double SLACK = 1e-4;

// The track that last hit a true source, since that source's last pause.
typedef struct {
    bool known;
    int64_t id, active_frame;
} Follower;

typedef struct {
    Score *score;
    Frames frames;
    bool positions;
    double gate;
    Follower *followers;
    int64_t active_frames;
    Mark latest[MAX_AT_ONCE]; // The last estimates that were made, the most confident first.
    int latest_count;
    double segment;
    bool true_classes[MAX_LABELS], found_classes[MAX_LABELS]; // Each by its timeline's index.
    EventScorer events;
} Scorer;

static int least(int a, int b) {
    return a < b ? a : b;
}

static double distance(const Scorer *scorer, const Mark *a, const Mark *b) {
    if (scorer->positions)
        return vec3_distance(a->place, b->place);
    // People fill a silent source's row with zeros, whose angle to anything would come out as 0.
    return vec3_length(a->place) > 0 ? vec3_angle(a->place, b->place) : 180;
}

// Distances count as `ceiling` at most. Returns their sum. An active source wins a tie.
static double pair_up(const Scorer *scorer, const MarkSet *sources, const MarkSet *estimates,
                      double ceiling, int *match) {
    double cost[MAX_AT_ONCE * MAX_AT_ONCE];
    for (int i = 0; i < sources->count; i++)
        for (int j = 0; j < estimates->count; j++)
            cost[i * estimates->count + j] =
                fmin(distance(scorer, sources->marks[i], estimates->marks[j]), ceiling) +
                (sources->marks[i]->active ? 0 : SLACK);
    return assignment_solve(cost, sources->count, estimates->count, match);
}

// The true sources that sound within `seconds` of now.
static MarkSet sounding_within(const Scorer *scorer, double seconds) {
    MarkSet set;
    set.count = 0;
    for (int i = 0; i < scorer->frames.listed.count; i++) {
        const Mark *mark = scorer->frames.listed.marks[i];
        if (mark->active || mark->silence < seconds)
            set.marks[set.count++] = mark;
    }
    return set;
}

static void score_counts(Scorer *scorer, const MarkSet *active) {
    Score *score = scorer->score;
    const MarkSet *estimates = &scorer->frames.estimates;
    int pairs = least(active->count, estimates->count), match[MAX_AT_ONCE];
    score->frames++;
    score->seconds += scorer->frames.truth->step;
    score->frames_counted_right += active->count == estimates->count;
    tally_add(&score->counts, pairs, estimates->count, active->count);
    score->pairs += pairs;
    score->paired_error += pairs ? pair_up(scorer, active, estimates, INFINITY, match) : 0;
}

static void remember_estimates(Scorer *scorer) {
    const MarkSet *estimates = &scorer->frames.estimates;
    for (int i = 0; i < estimates->count; i++) {
        int at = i;
        for (; at && scorer->latest[at - 1].confidence < estimates->marks[i]->confidence; at--)
            scorer->latest[at] = scorer->latest[at - 1];
        scorer->latest[at] = *estimates->marks[i];
        scorer->latest_count = i + 1;
    }
}

// Every active source gets an error, so that keeping quiet in hard frames does not pay; and only
// the most confident estimates count, so that neither does guessing widely.
static void score_errors(Scorer *scorer, const MarkSet *active) {
    remember_estimates(scorer);
    if (!active->count ||
        (double)scorer->active_frames++ * scorer->frames.truth->step < SETTLE_SECONDS - SLACK)
        return;
    MarkSet best;
    best.count = least(active->count, scorer->latest_count);
    for (int j = 0; j < best.count; j++)
        best.marks[j] = &scorer->latest[j];
    int match[MAX_AT_ONCE];
    pair_up(scorer, active, &best, INFINITY, match);
    for (int i = 0; i < active->count; i++) {
        double error = best.count ? INFINITY : scorer->positions ? 3 : 90;
        for (int j = 0; j < best.count; j++)
            if (match[i] == j || match[i] < 0)
                error = fmin(error, distance(scorer, active->marks[i], best.marks[j]));
        numbers_add(&scorer->score->errors, error);
    }
}

static void follow(Scorer *scorer, const Mark *source, const Mark *hit) {
    Follower *follower = &scorer->followers[source->source];
    follower->known &= follower->active_frame >= scorer->frames.index - 1;
    follower->active_frame = scorer->frames.index;
    if (!hit)
        return;
    scorer->score->switches += follower->known && follower->id != hit->id;
    follower->known = true;
    follower->id = hit->id;
}

static void score_hits(Scorer *scorer, const MarkSet *active) {
    const MarkSet *estimates = &scorer->frames.estimates;
    MarkSet present = sounding_within(scorer, COLLAR_SECONDS + SLACK);
    int match[MAX_AT_ONCE], hits = 0, excused = 0;
    pair_up(scorer, &present, estimates, scorer->gate, match);
    for (int i = 0; i < present.count; i++) {
        const Mark *source = present.marks[i];
        const Mark *estimate = match[i] < 0 ? NULL : estimates->marks[match[i]];
        bool near = estimate && distance(scorer, source, estimate) < scorer->gate;
        hits += near && source->active;
        excused += near && !source->active;
        if (source->active)
            follow(scorer, source, near ? estimate : NULL);
    }
    tally_add(&scorer->score->hits, hits, estimates->count - excused, active->count);
    scorer->score->quiet_frames += !present.count;
    scorer->score->ghost_frames += !present.count && estimates->count;
}

static void close_segment(Scorer *scorer) {
    const Timeline *truth = scorer->frames.truth, *tracks = scorer->frames.tracks;
    int wanted = 0, found = 0, right = 0;
    for (int i = 0; i < truth->class_count; i++)
        wanted += scorer->true_classes[i];
    for (int i = 0; i < tracks->class_count; i++) {
        int same = scorer->found_classes[i] ? timeline_find_class(truth, tracks->classes[i]) : -1;
        found += scorer->found_classes[i];
        right += same >= 0 && scorer->true_classes[same];
    }
    tally_add(&scorer->score->segments, right, found, wanted);
    // Substitutions, deletions and insertions add up to the larger of the two surpluses.
    scorer->score->segment_errors += (found > wanted ? found : wanted) - right;
    memset(scorer->true_classes, 0, sizeof scorer->true_classes);
    memset(scorer->found_classes, 0, sizeof scorer->found_classes);
}

static void note_classes(const MarkSet *set, bool *classes) {
    for (int i = 0; i < set->count; i++)
        if (set->marks[i]->class_index >= 0)
            classes[set->marks[i]->class_index] = true;
}

static void score_classes(Scorer *scorer, const MarkSet *active) {
    double segment = floor(scorer->frames.time / SEGMENT_SECONDS + SLACK);
    if (segment != scorer->segment)
        close_segment(scorer);
    scorer->segment = segment;
    note_classes(active, scorer->true_classes);
    const MarkSet *estimates = &scorer->frames.estimates;
    note_classes(estimates, scorer->found_classes);
    for (int i = 0; i < active->count && scorer->frames.tracks->class_count; i++)
        for (int j = 0; j < estimates->count; j++)
            events_meet(&scorer->events, active->marks[i], estimates->marks[j],
                        distance(scorer, active->marks[i], estimates->marks[j]) < scorer->gate);
}

static bool settle_places(Score *score, const Timeline *truth, const Timeline *tracks,
                          Error *error) {
    static const char *const names[] = {"", "directions", "positions"};
    if (truth->places && tracks->places && truth->places != tracks->places)
        return error_set(error, "%s holds %s, but %s gives %s (a direction has length 1)",
                         truth->path, names[truth->places], tracks->path, names[tracks->places]);
    Places places = truth->places ? truth->places : tracks->places;
    if (places && score->places && places != score->places)
        return error_set(error, "%s holds %s, but the scenes before it hold %s; score them apart",
                         truth->path, names[places], names[score->places]);
    score->places = places ? places : score->places;
    return true;
}

bool score_add(Score *score, const Timeline *truth, const Timeline *tracks,
               const ScoreOptions *options, Error *error) {
    Scorer scorer = {.score = score, .events = {.truth = truth, .tracks = tracks}};
    if (!settle_places(score, truth, tracks, error) ||
        !frames_start(&scorer.frames, truth, tracks, options->interpolate, error))
        return false;
    scorer.positions = score->places == PLACES_POSITIONS;
    scorer.gate = options->gate > 0 ? options->gate : scorer.positions ? 0.5 : 20;
    scorer.followers = NEW(Follower, truth->source_count);
    while (frames_next(&scorer.frames)) {
        MarkSet active = sounding_within(&scorer, 0);
        score_counts(&scorer, &active);
        score_errors(&scorer, &active);
        score_hits(&scorer, &active);
        score_classes(&scorer, &active);
    }
    close_segment(&scorer);
    events_finish(&scorer.events, &score->events);
    free(scorer.followers);
    score->scenes++;
    return true;
}

Metrics score_metrics(Score *score) {
    int64_t true_classes = score->segments.right + score->segments.missed;
    // Tracks that name no class at all are not wrong about classes; they were not asked.
    bool classes = true_classes && score->segments.right + score->segments.extra;
    Metrics metrics = {
        .rms_error = numbers_rms(&score->errors),
        .mean_error = numbers_mean(&score->errors),
        .hungarian_error = ratio(score->paired_error, score->pairs),
        .precision = tally_precision(score->counts),
        .recall = tally_recall(score->counts),
        .f1 = tally_f1(score->counts),
        .frame_recall = ratio(score->frames_counted_right, score->frames),
        .located_precision = tally_precision(score->hits),
        .located_recall = tally_recall(score->hits),
        .located_f1 = tally_f1(score->hits),
        .ghosts = ratio(score->ghost_frames, score->quiet_frames),
        .id_switches = (double)score->switches,
        .id_switches_per_minute = ratio(60.0 * score->switches, score->seconds),
        .segment_f_score = classes ? tally_f1(score->segments) : NAN,
        .segment_error_rate = classes ? ratio(score->segment_errors, true_classes) : NAN,
        .event_f1 = events_macro_f1(&score->events),
    };
    metrics.median_error = numbers_median(&score->errors);
    return metrics;
}

void score_clear(Score *score) {
    free(score->errors.values);
    free(score->events.classes);
    *score = (Score){0};
}
