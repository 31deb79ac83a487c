#include "tools/evaluation/timeline.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/memory.h"
#include "tools/evaluation/numbers.h"

static const double USUAL_STEP = 0.02, SHORTEST_STEP = 1e-4;
static const double EVENT_PAUSE = 2;       // Seconds of silence that end an event.
static const double UNIT_TOLERANCE = 0.02; // Allows for directions rounded to two decimals.

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

Timeline *timeline_create(const char *path) {
    Timeline *timeline = NEW(Timeline, 1);
    timeline->path = memory_copy_string(path);
    return timeline;
}

void timeline_destroy(Timeline *timeline) {
    if (!timeline)
        return;
    free(timeline->path);
    free(timeline->marks);
    free(timeline->moments);
    free(timeline->event_classes);
    free(timeline);
}

int timeline_find_class(const Timeline *timeline, const char *name) {
    for (int i = 0; i < timeline->class_count; i++)
        if (strcasecmp(timeline->classes[i], name) == 0)
            return i;
    return -1;
}

static bool add_class(Timeline *timeline, const char *name, int *index, Error *error) {
    *index = timeline_find_class(timeline, name);
    if (*index >= 0)
        return true;
    if (strlen(name) >= MAX_LABEL)
        return error_set(error, "class '%.80s' is longer than %d bytes", name, MAX_LABEL - 1);
    if (timeline->class_count == MAX_LABELS)
        return error_set(error, "more classes than the limit of %d", MAX_LABELS);
    *index = timeline->class_count++;
    memcpy(timeline->classes[*index], name, strlen(name) + 1);
    return true;
}

// Spreadsheets and scripts disagree in the last digits; to the microsecond, equal times are equal.
static double tidy_time(double time) {
    return round(time * 1e6) / 1e6;
}

bool timeline_add_moment(Timeline *timeline, double time, Error *error) {
    if (!(fabs(time) <= MAX_TIME))
        return error_set(error, "time %g must be in seconds, within %g", time, MAX_TIME);
    int count = timeline->moment_count;
    if (count && timeline->moments[count - 1].time == tidy_time(time))
        return true;
    if (count == MAX_MARKS)
        return error_set(error, "more rows than the limit of %d", MAX_MARKS);
    timeline->moments = array_extend(timeline->moments, count, sizeof(Moment));
    timeline->moments[timeline->moment_count++] = (Moment){.time = tidy_time(time)};
    return true;
}

bool timeline_add_mark(Timeline *timeline, Mark mark, const char *class_name, Error *error) {
    double length = vec3_length(mark.place);
    if (!(length <= MAX_COORDINATE))
        return error_set(error, "[%g, %g, %g] is more than %g m from the origin", mark.place.x,
                         mark.place.y, mark.place.z, MAX_COORDINATE);
    if (timeline->places == PLACES_DIRECTIONS && mark.active && length < 1e-6)
        return error_set(error, "[0, 0, 0] is not a direction");
    if (timeline->mark_count == MAX_MARKS)
        return error_set(error, "more rows than the limit of %d", MAX_MARKS);
    mark.class_index = -1;
    if ((class_name && *class_name && !add_class(timeline, class_name, &mark.class_index, error)) ||
        !timeline_add_moment(timeline, mark.time, error))
        return false;
    mark.time = tidy_time(mark.time);
    timeline->marks = array_extend(timeline->marks, timeline->mark_count, sizeof(Mark));
    timeline->marks[timeline->mark_count++] = mark;
    return true;
}

bool timeline_add_frame(Timeline *timeline, const Frame *frame, Error *error) {
    timeline->places = frame->positions ? PLACES_POSITIONS : PLACES_DIRECTIONS;
    for (int i = 0; i < frame->source_count; i++) {
        const Source *source = &frame->sources[i];
        Mark mark = {frame->time, source->id, source->place, (float)source->confidence,
                     .active = true};
        if (!timeline_add_mark(timeline, mark, source->class_name, error))
            return false;
    }
    return timeline_add_moment(timeline, frame->time, error);
}

int mark_compare_by_source(const void *a, const void *b) {
    const Mark *x = a, *y = b;
    return x->id != y->id       ? ORDER(x->id, y->id)
           : x->time != y->time ? ORDER(x->time, y->time)
                                : ORDER(x->line, y->line);
}

static int compare_by_time(const void *a, const void *b) {
    const Mark *x = a, *y = b;
    return x->time != y->time ? ORDER(x->time, y->time) : mark_compare_by_source(a, b);
}

static int compare_moments(const void *a, const void *b) {
    return ORDER(((const Moment *)a)->time, ((const Moment *)b)->time);
}

// With the marks in order of source. Also collects the time between each source's marks.
static bool number_sources(Timeline *timeline, Numbers *gaps, Error *error) {
    for (int i = 0; i < timeline->mark_count; i++) {
        Mark *mark = &timeline->marks[i];
        bool same = i && mark[-1].id == mark->id;
        timeline->source_count += !same;
        mark->source = timeline->source_count - 1;
        if (same && mark->time > mark[-1].time)
            numbers_add(gaps, mark->time - mark[-1].time);
        else if (same && !timeline->repeats)
            return error_set(error,
                             "%s:%d: source %lld is at time %.15g on line %d too; were the times "
                             "rounded?",
                             timeline->path, mark->line, (long long)mark->id, mark->time,
                             mark[-1].line);
    }
    return true;
}

// With the marks in order of source: one sweep forwards and one back.
static void measure_silences(Timeline *timeline) {
    for (int backwards = 0; backwards < 2; backwards++) {
        const Mark *sounding = NULL;
        for (int i = 0; i < timeline->mark_count; i++) {
            Mark *mark = &timeline->marks[backwards ? timeline->mark_count - 1 - i : i];
            if (mark->active)
                sounding = mark;
            float silence = sounding && sounding->id == mark->id
                                ? (float)fabs(mark->time - sounding->time)
                                : INFINITY;
            mark->silence = backwards ? fminf(mark->silence, silence) : silence;
        }
    }
}

// With the marks in order of source. Where ids repeat, each class has its own events.
static void number_events(Timeline *timeline) {
    const Mark *latest[MAX_LABELS + 1] = {0};
    int votes[MAX_LABELS + 1];
    for (int i = 0; i < timeline->mark_count; i++) {
        Mark *mark = &timeline->marks[i];
        if (!mark->active)
            continue;
        const Mark **before = &latest[timeline->repeats ? mark->class_index + 1 : 0];
        if (*before && (*before)->id == mark->id && mark->time - (*before)->time <= EVENT_PAUSE) {
            mark->event = (*before)->event;
        } else {
            mark->event = timeline->event_count++;
            timeline->event_classes =
                array_extend(timeline->event_classes, mark->event, sizeof(int));
            timeline->event_classes[mark->event] = mark->class_index;
            memset(votes, 0, (timeline->class_count + 1) * sizeof *votes);
        }
        int *leader = &timeline->event_classes[mark->event];
        if (++votes[mark->class_index + 1] > votes[*leader + 1])
            *leader = mark->class_index;
        *before = mark;
    }
}

// With the marks in order of time.
static bool fill_moments(Timeline *timeline, Error *error) {
    array_sort(timeline->moments, timeline->moment_count, sizeof(Moment), compare_moments);
    int kept = 0, next = 0;
    for (int i = 0; i < timeline->moment_count; i++) {
        Moment moment = {timeline->moments[i].time, next, 0};
        if (kept && timeline->moments[kept - 1].time == moment.time)
            continue;
        for (; next < timeline->mark_count && timeline->marks[next].time == moment.time; next++)
            if (++moment.count > MAX_AT_ONCE)
                return error_set(error, "%s:%d: more than the limit of %d sources at time %.15g",
                                 timeline->path, timeline->marks[next].line, MAX_AT_ONCE,
                                 moment.time);
        timeline->moments[kept++] = moment;
    }
    timeline->moment_count = kept;
    return true;
}

// Sources sampled at different instants would each look silent at the others' times.
static bool check_one_grid(const Timeline *timeline, Error *error) {
    for (int i = 1; timeline->sparse && i < timeline->moment_count; i++) {
        const Moment *before = &timeline->moments[i - 1], *after = before + 1;
        if (after->time - before->time >= 0.6 * timeline->step || !before->count || !after->count)
            continue;
        const Mark *a = &timeline->marks[before->first], *b = &timeline->marks[after->first];
        if (a->id != b->id)
            return error_set(error,
                             "%s:%d: time %.15g is less than a step (%g s) after %.15g on line %d; "
                             "give all sources at the same times",
                             timeline->path, b->line, b->time, timeline->step, a->time, a->line);
    }
    return true;
}

static Places infer_places(const Timeline *timeline) {
    Places places = PLACES_UNKNOWN;
    for (int i = 0; i < timeline->mark_count; i++) {
        if (!timeline->marks[i].active)
            continue;
        if (fabs(vec3_length(timeline->marks[i].place) - 1) > UNIT_TOLERANCE)
            return PLACES_POSITIONS;
        places = PLACES_DIRECTIONS;
    }
    return places;
}

bool timeline_finish(Timeline *timeline, Error *error) {
    Numbers gaps = {0};
    array_sort(timeline->marks, timeline->mark_count, sizeof(Mark), mark_compare_by_source);
    bool ok = number_sources(timeline, &gaps, error);
    measure_silences(timeline);
    number_events(timeline);
    array_sort(timeline->marks, timeline->mark_count, sizeof(Mark), compare_by_time);
    ok = ok && fill_moments(timeline, error);
    if (!timeline->sparse || !gaps.count) {
        gaps.count = 0;
        for (int i = 1; i < timeline->moment_count; i++)
            numbers_add(&gaps, timeline->moments[i].time - timeline->moments[i - 1].time);
    }
    if (timeline->step == 0)
        timeline->step = gaps.count ? fmax(numbers_median(&gaps), SHORTEST_STEP) : USUAL_STEP;
    free(gaps.values);
    if (timeline->places == PLACES_UNKNOWN)
        timeline->places = infer_places(timeline);
    return ok && check_one_grid(timeline, error);
}

int timeline_nearest(const Timeline *timeline, double time) {
    int low = 0, high = timeline->moment_count - 1;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (time - timeline->moments[middle].time <= timeline->moments[middle + 1].time - time)
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}
