// One step's audio at SAMPLE_RATE.
#pragma once

#include "common/site.h"

typedef struct {
    const float *mics[MAX_MICS]; // Each holds framing.window samples.
    int valid;         // Fewer than framing.window at the end of a file; zeros follow them.
    MicSet usable;     // Pairs with any other microphone are left out.
    const void *draft; // What all phases of the encoder's Preparation made of it, or NULL.
} Window;
