// Made-up sounds of no class: beeps, tunes, knocks and hisses. They teach what `other` is.
#pragma once

#include "common/random.h"

// Adds to `count` samples at SAMPLE_RATE, at no particular level.
void made_up_add(float *out, int count, Random *random);
