#include "aggregator/decoder.h"

#include "aggregator/classes/decoder.h"
#include "aggregator/music/decoder.h"
#include "aggregator/paper/decoder.h"
#include "aggregator/seld/decoder.h"
#include "aggregator/srp/decoder.h"
#include "aggregator/steered/decoder.h"

Decoder *decoder_create(const Model *model, const Site *site, Error *error) {
    if (!model_check_site(model, site, error))
        return NULL;
    switch (model->family) {
    case FAMILY_STEERED: {
        Decoder *steered = steered_decoder_create(model, site, error);
        return model->classes.count ? class_decoder_create(model, site, steered) : steered;
    }
    case FAMILY_PAPER:
        return paper_decoder_create(model, site, error);
    case FAMILY_SELD:
        return seld_decoder_create(model, site);
    case FAMILY_SRP:
        return srp_decoder_create(model, site);
    case FAMILY_MUSIC:
        return music_decoder_create(model, site);
    }
    __builtin_unreachable();
}

void decoder_destroy(Decoder *decoder) {
    if (decoder)
        decoder->destroy(decoder);
}
