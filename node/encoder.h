// The node's half of a model: windows of audio in, the sum of P over the pairs out. No I/O.
// One encoder follows one stream, on one thread at a time. The model must outlive it.
#pragma once

#include "common/layout.h"
#include "common/model.h"
#include "node/preparation.h"

// Each family's encoder starts with this struct.
typedef struct Encoder Encoder;
struct Encoder {
    Layout layout;
    // Takes the next window. Returns whether it filled `vector`: vectors come in step order,
    // framing.delay windows late. Allocates nothing.
    bool (*step)(Encoder *encoder, const Window *window, float *vector);
    // After the last window: gives one held-back vector a call, until it returns false. Or NULL.
    bool (*drain)(Encoder *encoder, float *vector);
    void (*destroy)(Encoder *encoder);
    Preparation preparation;
};

Encoder *encoder_create(const Model *model, const Site *site, int node, Error *error);
void encoder_destroy(Encoder *encoder);
