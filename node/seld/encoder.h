// SELDnet's node: a step is one frame, and its vector comes once its sequence is complete.
#pragma once

#include "node/encoder.h"

Encoder *seld_encoder_create(const Model *model, Error *error);
