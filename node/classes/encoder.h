// Adds guesses of what each sound is (common/class_vector.h) to the steered family's vectors.
#pragma once

#include "node/encoder.h"

// Takes over `steered`, which may be NULL after an error.
Encoder *class_encoder_create(const Model *model, const SiteNode *node, Encoder *steered,
                              Error *error);
