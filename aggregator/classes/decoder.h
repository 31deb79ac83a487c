// Gives each of the steered family's sources a class, from the nodes' guesses that point at it.
#pragma once

#include "aggregator/decoder.h"

// Takes over `steered`, which may be NULL after an error.
Decoder *class_decoder_create(const Model *model, const Site *site, Decoder *steered);
