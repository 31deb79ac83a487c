#include "aggregator/steered/decoder.h"

#include <stdlib.h>

#include "aggregator/steered/doubt.h"
#include "aggregator/steered/roster.h"
#include "aggregator/unobserved.h"
#include "common/memory.h"
#include "common/stopwatch.h"

typedef struct {
    Decoder base;
    double seconds; // Of a step.
    Field *field;
    Tracker tracker;
    Judge *judge;
    Roster roster;
    Doubt *doubt;
} Steered;

static bool join(Decoder *decoder, int node, const Layout *layout, Error *error) {
    return field_join(((Steered *)decoder)->field, node, layout, error);
}

static void step(Decoder *decoder, const float *const *vectors, Frame *frame) {
    Steered *steered = (Steered *)decoder;
    Field *field = steered->field;
    Evidence evidence[MAX_TRACKS];
    Verdict verdicts[MAX_TRACKS];
    frame->positions = field->space.room;
    frame->change = NODES_UNCHANGED;
    field_load(field, vectors, doubt_left_out(steered->doubt));
    stopwatch_lap(STAGE_SUM);
    tracker_step(&steered->tracker, field, steered->seconds);
    stopwatch_lap(STAGE_PEAKS);
    evidence_gather(&steered->tracker, field, evidence);
    judge_step(steered->judge, &field->space, evidence, verdicts);
    roster_step(&steered->roster, &field->space, evidence, verdicts, steered->seconds, frame);
    doubt_step(steered->doubt, field, frame);
    for (int i = 0; i < frame->source_count; i++)
        unobserved_describe(field, &frame->sources[i]);
}

static const Field *last_field(Decoder *decoder) {
    return ((Steered *)decoder)->field;
}

static void destroy(Decoder *decoder) {
    Steered *steered = (Steered *)decoder;
    field_destroy(steered->field);
    judge_destroy(steered->judge);
    doubt_destroy(steered->doubt);
    free(steered);
}

Decoder *steered_decoder_create(const Model *model, const Site *site, Error *error) {
    Judge *judge = judge_create(model->tensors, error);
    if (!judge)
        return NULL;
    Steered *steered = NEW(Steered, 1);
    steered->base = (Decoder){.join = join, .step = step, .destroy = destroy, .field = last_field};
    steered->seconds = (double)model->framing.hop / SAMPLE_RATE;
    steered->field = field_create(site, STEERED_FLOOR);
    steered->judge = judge;
    steered->doubt = doubt_create(steered->field);
    return &steered->base;
}
