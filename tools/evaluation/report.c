#include "tools/evaluation/report.h"

#include <jansson.h>
#include <string.h>

#include "common/memory.h"

typedef enum { KIND_ERROR, KIND_SHARE, KIND_COUNT, KIND_RATE } Kind;

typedef struct {
    const char *key;
    size_t offset;
    Kind kind;
    const char *label, *heading; // Without a heading, it is left out of the table of groups.
} Field;

#define METRIC(name) #name, offsetof(Metrics, name)
static const Field fields[] = {
    {METRIC(rms_error), KIND_ERROR, "RMS error", "RMS"},
    {METRIC(mean_error), KIND_ERROR, "Mean error", NULL},
    {METRIC(median_error), KIND_ERROR, "Median error", "median"},
    {METRIC(hungarian_error), KIND_ERROR, "Hungarian error", "Hungarian"},
    {METRIC(precision), KIND_SHARE, "Precision, by counts", NULL},
    {METRIC(recall), KIND_SHARE, "Recall, by counts", NULL},
    {METRIC(f1), KIND_SHARE, "F1, by counts", "F1"},
    {METRIC(frame_recall), KIND_SHARE, "Frame recall", "frame rec"},
    {METRIC(located_precision), KIND_SHARE, "Precision, located", NULL},
    {METRIC(located_recall), KIND_SHARE, "Recall, located", NULL},
    {METRIC(located_f1), KIND_SHARE, "F1, located", "locat. F1"},
    {METRIC(ghosts), KIND_SHARE, "Ghosts", "ghosts"},
    {METRIC(id_switches), KIND_COUNT, "Id switches", NULL},
    {METRIC(id_switches_per_minute), KIND_RATE, "Id switches a minute", "ids/min"},
    {METRIC(segment_f_score), KIND_SHARE, "Segment F-score", "class F"},
    {METRIC(segment_error_rate), KIND_SHARE, "Segment error rate", "class ER"},
    {METRIC(event_f1), KIND_SHARE, "Event F1, by class", "event F1"},
};
enum { FIELD_COUNT = sizeof fields / sizeof fields[0], CELL_WIDTH = 10 };

char *report_clean_text(const char *text) {
    json_t *valid = json_string(text);
    char *copy = memory_copy_string(text);
    for (char *letter = copy; *letter; letter++) {
        unsigned char byte = (unsigned char)*letter;
        if (byte < ' ' || byte == 0x7f || (byte > 0x7f && !valid))
            *letter = '?';
    }
    json_decref(valid);
    return copy;
}

static double field_value(const Field *field, const Metrics *metrics) {
    return *(const double *)((const char *)metrics + field->offset);
}

static void print_cell(FILE *out, const Field *field, const Metrics *metrics, Places places) {
    double value = field_value(field, metrics);
    if (isnan(value))
        fprintf(out, "%*s", CELL_WIDTH, "-");
    else if (field->kind == KIND_ERROR && places == PLACES_POSITIONS)
        fprintf(out, "%*.3f m", CELL_WIDTH - 2, value);
    else if (field->kind == KIND_ERROR)
        fprintf(out, "%*.2f°", CELL_WIDTH - 1, value);
    else
        fprintf(out, "%*.*f", CELL_WIDTH, field->kind == KIND_SHARE ? 3 : field->kind == KIND_RATE,
                value);
}

static void print_list(FILE *out, Score *score) {
    Metrics metrics = score_metrics(score);
    fprintf(out, "%-22s%*d\n%-22s%*.1f\n", "Scenes", CELL_WIDTH, score->scenes, "Seconds",
            CELL_WIDTH, score->seconds);
    for (int i = 0; i < FIELD_COUNT; i++) {
        fprintf(out, "%-22s", fields[i].label);
        print_cell(out, &fields[i], &metrics, score->places);
        fputc('\n', out);
    }
}

static void print_rows(FILE *out, Group *groups, int count) {
    Metrics *metrics = NEW(Metrics, count);
    bool shown[FIELD_COUNT] = {false};
    for (int row = 0; row < count; row++) {
        metrics[row] = score_metrics(&groups[row].score);
        for (int i = 0; i < FIELD_COUNT; i++)
            shown[i] |= fields[i].heading && !isnan(field_value(&fields[i], &metrics[row]));
    }
    fputs("scenes", out);
    for (int i = 0; i < FIELD_COUNT; i++)
        if (shown[i])
            fprintf(out, "%*s", CELL_WIDTH, fields[i].heading);
    for (int row = 0; row < count; row++) {
        fprintf(out, "\n%6d", groups[row].score.scenes);
        for (int i = 0; i < FIELD_COUNT; i++)
            if (shown[i])
                print_cell(out, &fields[i], &metrics[row], groups[row].score.places);
        char *name = report_clean_text(groups[row].name);
        fprintf(out, "  %s", name);
        free(name);
    }
    fputc('\n', out);
    free(metrics);
}

void report_table(FILE *out, Group *groups, int count) {
    if (count == 1)
        print_list(out, &groups->score);
    else
        print_rows(out, groups, count);
}

static json_t *field_to_json(const Field *field, const Metrics *metrics) {
    double value = field_value(field, metrics);
    return isnan(value)                ? json_null()
           : field->kind == KIND_COUNT ? json_integer(llround(value))
                                       : json_real(value);
}

void report_json(FILE *out, Group *groups, int count) {
    static const char *const units[] = {NULL, "degrees", "metres"};
    for (int row = 0; row < count; row++) {
        Score *score = &groups[row].score;
        Metrics metrics = score_metrics(score);
        char *name = report_clean_text(groups[row].name);
        json_t *line = json_pack("{s:s, s:i, s:f, s:s?}", "name", name, "scenes", score->scenes,
                                 "seconds", score->seconds, "unit", units[score->places]);
        for (int i = 0; i < FIELD_COUNT; i++)
            json_object_set_new(line, fields[i].key, field_to_json(&fields[i], &metrics));
        json_dumpf(line, out, JSON_REAL_PRECISION(7));
        fputc('\n', out);
        json_decref(line);
        free(name);
    }
}
