#include "aggregator/seld/decoder.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/seld.h"
#include "common/symmetry.h"

typedef struct {
    Decoder base;
    const ClassNames *classes;
    const SiteNode *node;
    Symmetry symmetry;
    ClassSet sounding;        // In the last step that had a vector.
    int64_t ids[MAX_CLASSES]; // Of each class's latest event.
    int64_t next_id;
} SeldDecoder;

static bool join(Decoder *base, int node, const Layout *layout, Error *error) {
    (void)node;
    int size = SELD_CLASS_VALUES * ((SeldDecoder *)base)->classes->count;
    return layout_equal(layout, &(Layout){.plain = size}) ||
           error_set(error, "this SELDnet needs vectors of %d plain numbers", size);
}

// Those over one half; of more than a frame holds, the likeliest.
static ClassSet active_classes(const float *logits, int count) {
    ClassSet active = 0;
    for (int label = 0; label < count; label++) {
        if (logits[label] <= 0)
            continue;
        int likelier = 0;
        for (int other = 0; other < count; other++)
            likelier +=
                other < label ? logits[other] >= logits[label] : logits[other] > logits[label];
        active |= (ClassSet)(likelier < MAX_SOURCES) << label;
    }
    return active;
}

static Source describe(const SeldDecoder *decoder, const float *vector, int label) {
    const float *way = vector + decoder->classes->count + 3L * label;
    Vec3 direction = {tanhf(way[0]), tanhf(way[1]), tanhf(way[2])};
    double confidence = 1.0 / (1 + expf(-vector[label]));
    Source source = {.id = decoder->ids[label],
                     .place = vec3_normalise(mat3_apply(&decoder->node->rotation, direction)),
                     .confidence = confidence,
                     .class_name = decoder->classes->names[label],
                     .class_number = label,
                     .class_confidence = confidence};
    symmetry_describe(&decoder->symmetry, &source);
    return source;
}

static void step(Decoder *base, const float *const *vectors, Frame *frame) {
    SeldDecoder *decoder = (SeldDecoder *)base;
    *frame = (Frame){.time = frame->time};
    if (!vectors[0]) // A late step ends no event.
        return;
    ClassSet active = active_classes(vectors[0], decoder->classes->count);
    for (int label = 0; label < decoder->classes->count; label++) {
        if ((active & ~decoder->sounding) >> label & 1)
            decoder->ids[label] = decoder->next_id++;
        if (active >> label & 1)
            frame->sources[frame->source_count++] = describe(decoder, vectors[0], label);
    }
    decoder->sounding = active;
}

static void destroy(Decoder *base) {
    free(base);
}

Decoder *seld_decoder_create(const Model *model, const Site *site) {
    SeldDecoder *decoder = NEW(SeldDecoder, 1);
    *decoder = (SeldDecoder){.base = {.join = join, .step = step, .destroy = destroy},
                             .classes = &model->classes,
                             .node = site->nodes,
                             .symmetry = symmetry_of_site(site)};
    return &decoder->base;
}
