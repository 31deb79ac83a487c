#include "aggregator/srp/decoder.h"

#include <stdlib.h>
#include <string.h>

#include "aggregator/field.h"
#include "aggregator/naming.h"
#include "aggregator/unobserved.h"
#include "common/harmonics.h"
#include "common/memory.h"

// The field takes log-likelihoods, and weighs them against its prior.
#define LIKELIHOOD_GAIN 300.F
// Of each peak: taking all of it also cuts into the peaks beside it.
#define SUBTRACTED 0.7
// Where sources are counted, the least height of a peak: outright, and against the first.
#define LEAST_HEIGHT 0.02
#define LEAST_SHARE 0.6

typedef struct {
    Decoder base;
    int sources;
    Field *field;
    const float **given;       // This step's vectors.
    float (*rests)[HARMONICS]; // Each node's function, less the peaks found so far,
    const float **vectors;     // and which of them are present.
    Naming naming;
} SrpDecoder;

static bool join(Decoder *base, int node, const Layout *layout, Error *error) {
    if (!layout_equal(layout, &(Layout){.harmonics = HARMONICS}))
        return error_set(error, "SRP-PHAT needs vectors of harmonics alone");
    return field_join(((SrpDecoder *)base)->field, node, layout, error);
}

// A peak's width depends on the sound, so each degree's share of it is fitted by itself.
static void subtract_peak(const View *view, Vec3 place, float *rest) {
    // All that a line hears is symmetric about its axis, and would go with the peak.
    if (view->symmetry.rank == 1)
        return;
    Vec3 way = vec3_normalise(view->distant ? place : vec3_subtract(place, view->origin));
    Vec3 twin = vec3_subtract(vec3_scale(symmetry_sensed(&view->symmetry, way), 2), way);
    double peak[HARMONICS], mirrored[HARMONICS];
    harmonics_evaluate(mat3_apply(&view->to_node, way), peak);
    harmonics_evaluate(mat3_apply(&view->to_node, twin), mirrored);
    for (int degree = 1; degree < DEGREES; degree++) {
        int first = harmonics_index(degree, -degree), last = harmonics_index(degree, degree);
        double overlap = 0, power = 1e-3;
        for (int i = first; i <= last; i++) {
            peak[i] += mirrored[i];
            overlap += peak[i] * rest[i];
            power += peak[i] * peak[i];
        }
        for (int i = first; i <= last; i++)
            rest[i] -= (float)(fmax(overlap, 0) / power * peak[i] * SUBTRACTED);
    }
}

static bool is_new(const Field *field, const Frame *frame, Vec3 place) {
    for (int i = 0; i < frame->source_count; i++)
        if (vec3_distance(frame->sources[i].place, place) < field->space.unit)
            return false;
    return true;
}

// The highest peak that is not the remains of an earlier one.
static bool find_peak(const Field *field, const Frame *frame, Vec3 *place) {
    Vec3 maxima[MAX_PLACES];
    int count = field_find_maxima(field, -INFINITY, 1 + 3 * frame->source_count, maxima);
    for (int i = 0; i < count; i++) {
        *place = field_refine(field, maxima[i], 1).place;
        if (is_new(field, frame, *place))
            return true;
    }
    return false;
}

static void take_vectors(SrpDecoder *decoder) {
    const float *const *vectors = decoder->given;
    for (int node = 0; node < decoder->field->site->node_count; node++) {
        decoder->vectors[node] = vectors[node] ? decoder->rests[node] : NULL;
        for (int i = 0; vectors[node] && i < HARMONICS; i++)
            decoder->rests[node][i] = LIKELIHOOD_GAIN * vectors[node][i];
    }
}

static void step(Decoder *base, const float *const *vectors, Frame *frame) {
    SrpDecoder *decoder = (SrpDecoder *)base;
    Field *field = decoder->field;
    memcpy((void *)decoder->given, vectors, field->site->node_count * sizeof *vectors);
    take_vectors(decoder);
    *frame = (Frame){.time = frame->time, .positions = field->space.room};
    double least = LEAST_HEIGHT;
    while (frame->source_count < (decoder->sources ? decoder->sources : MAX_SOURCES)) {
        for (int i = 0; frame->source_count && i < field->view_count; i++)
            subtract_peak(&field->views[i], frame->sources[frame->source_count - 1].place,
                          decoder->rests[field->views[i].node]);
        field_load(field, decoder->vectors, NULL);
        Source source = {0};
        if (!find_peak(field, frame, &source.place))
            break;
        float value;
        field_read(field, NULL, &source.place, 1, &value);
        double height = fmax(0, value / (LIKELIHOOD_GAIN * field->total_weight));
        if (!decoder->sources && height < least)
            break;
        source.confidence = height / (height + least);
        least = fmax(least, LEAST_SHARE * height);
        unobserved_describe(field, &source);
        source.uncertainty = 0; // It would hold only what the geometry adds.
        frame->sources[frame->source_count++] = source;
    }
    naming_apply(&decoder->naming, frame);
}

// The search has taken the peaks out of the field, so it is summed anew.
static const Field *last_field(Decoder *base) {
    SrpDecoder *decoder = (SrpDecoder *)base;
    take_vectors(decoder);
    field_load(decoder->field, decoder->vectors, NULL);
    return decoder->field;
}

static void destroy(Decoder *base) {
    SrpDecoder *decoder = (SrpDecoder *)base;
    field_destroy(decoder->field);
    free((void *)decoder->given);
    free(decoder->rests);
    free((void *)decoder->vectors);
    free(decoder);
}

Decoder *srp_decoder_create(const Model *model, const Site *site) {
    SrpDecoder *decoder = NEW(SrpDecoder, 1);
    *decoder =
        (SrpDecoder){.base = {.join = join, .step = step, .destroy = destroy, .field = last_field},
                     .sources = model->sources,
                     .field = field_create(site, -INFINITY),
                     .given = NEW(const float *, site->node_count),
                     .rests = memory_allocate(site->node_count, sizeof *decoder->rests),
                     .vectors = NEW(const float *, site->node_count)};
    return &decoder->base;
}
