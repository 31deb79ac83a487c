// SELDnet's sources: one for each class that is active, with a new id at every onset.
#pragma once

#include "aggregator/decoder.h"

Decoder *seld_decoder_create(const Model *model, const Site *site);
