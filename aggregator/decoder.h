// The aggregator's half of a model: one step's vectors in, tracked sources out. It turns the
// vectors into the room's frame, sums them, runs D and tracks. No I/O; one thread at a time.
// The model and the site must outlive it.
#pragma once

#include "common/frame.h"
#include "common/layout.h"
#include "common/model.h"

typedef struct Field Field;

// Each family's decoder starts with this struct.
typedef struct Decoder Decoder;
struct Decoder {
    // Says what a node's vectors hold, before its first one and whenever that changes. The layout
    // has passed layout_check, and is copied; one that the family cannot use is refused.
    bool (*join)(Decoder *decoder, int node, const Layout *layout, Error *error);
    // `vectors` has an unpacked vector for each node of the site, NULL where it has none. Call it
    // for every step in order. Fills all of `frame` but its time. Allocates nothing.
    void (*step)(Decoder *decoder, const float *const *vectors, Frame *frame);
    void (*destroy)(Decoder *decoder);
    // May be NULL. The summed likelihood of the step just taken, whose vectors must still be
    // valid, for a picture. It does not change what later steps give.
    const Field *(*field)(Decoder *decoder);
};

Decoder *decoder_create(const Model *model, const Site *site, Error *error);
void decoder_destroy(Decoder *decoder);
