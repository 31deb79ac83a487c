#include "aggregator/fusion.h"

#include <stdlib.h>
#include <string.h>

#include "aggregator/zoning.h"
#include "common/log.h"
#include "common/memory.h"

struct Fusion {
    const Site *site;
    ClassSet hidden;
    Zoning zoning;
    Decoder *decoder;
    int count;
    Layout *layouts;
    float **vectors;       // NULL until the node has joined.
    const float **present; // Those of the coming step.
    bool *doubted;
};

Fusion *fusion_create(const Model *model, const Site *site, Error *error) {
    Zoning zoning;
    Decoder *decoder =
        zoning_init(&zoning, model, site, error) ? decoder_create(model, site, error) : NULL;
    if (!decoder)
        return NULL;
    Fusion *fusion = NEW(Fusion, 1);
    int count = site->node_count;
    *fusion = (Fusion){site,
                       model->hidden,
                       zoning,
                       decoder,
                       count,
                       NEW(Layout, count),
                       NEW(float *, count),
                       NEW(const float *, count),
                       NEW(bool, count)};
    return fusion;
}

void fusion_destroy(Fusion *fusion) {
    if (!fusion)
        return;
    decoder_destroy(fusion->decoder);
    for (int node = 0; node < fusion->count; node++)
        free(fusion->vectors[node]);
    free(fusion->layouts);
    free(fusion->vectors);
    free(fusion->present);
    free(fusion->doubted);
    free(fusion);
}

bool fusion_join(Fusion *fusion, int node, const Layout *layout, Error *error) {
    if (!fusion->decoder->join(fusion->decoder, node, layout, error))
        return false;
    fusion->layouts[node] = *layout;
    free(fusion->vectors[node]);
    fusion->vectors[node] = NEW(float, layout_size(layout));
    fusion->present[node] = NULL;
    return true;
}

const Layout *fusion_layout(const Fusion *fusion, int node) {
    return fusion->vectors[node] ? &fusion->layouts[node] : NULL;
}

bool fusion_put(Fusion *fusion, int node, const uint8_t *packed, size_t size, Error *error) {
    bool ok = layout_unpack(&fusion->layouts[node], packed, size, fusion->vectors[node], error);
    fusion->present[node] = ok ? fusion->vectors[node] : NULL;
    return ok;
}

void fusion_step(Fusion *fusion, Frame *frame) {
    frame->change = NODES_UNCHANGED;
    fusion->decoder->step(fusion->decoder, fusion->present, frame);
    frame_keep_classes(frame, ~fusion->hidden);
    zoning_apply(&fusion->zoning, frame);
    if (frame->change)
        fusion->doubted[frame->changed_node] = frame->change == NODE_DOUBTED;
    if (frame->change == NODE_DOUBTED)
        log_warning("node '%s' keeps disagreeing with the others, and is left out: check its "
                    "position, its rotation and the order of its channels",
                    fusion->site->nodes[frame->changed_node].name);
    else if (frame->change == NODE_TRUSTED)
        log_info("node '%s' agrees with the others again",
                 fusion->site->nodes[frame->changed_node].name);
    memset(fusion->present, 0, (size_t)fusion->count * sizeof *fusion->present);
}

bool fusion_doubts(const Fusion *fusion, int node) {
    return fusion->doubted[node];
}

const Field *fusion_field(Fusion *fusion) {
    return fusion->decoder->field ? fusion->decoder->field(fusion->decoder) : NULL;
}
