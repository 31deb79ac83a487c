#include "node/encoder.h"

#include "node/classes/encoder.h"
#include "node/music/encoder.h"
#include "node/paper/encoder.h"
#include "node/seld/encoder.h"
#include "node/srp/encoder.h"
#include "node/steered/encoder.h"

Encoder *encoder_create(const Model *model, const Site *site, int node, Error *error) {
    if (!model_check_site(model, site, error))
        return NULL;
    switch (model->family) {
    case FAMILY_STEERED: {
        Encoder *steered = steered_encoder_create(model, site, node, error);
        return model->classes.count
                   ? class_encoder_create(model, &site->nodes[node], steered, error)
                   : steered;
    }
    case FAMILY_PAPER:
        return paper_encoder_create(model, site, node, error);
    case FAMILY_SELD:
        return seld_encoder_create(model, error);
    case FAMILY_SRP:
        return srp_encoder_create(model, site, node, error);
    case FAMILY_MUSIC:
        return music_encoder_create(model, &site->nodes[node]);
    }
    __builtin_unreachable();
}

void encoder_destroy(Encoder *encoder) {
    if (encoder)
        encoder->destroy(encoder);
}
