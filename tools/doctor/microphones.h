// Level meters, and the verdict on a node's microphones, whoever has listened to them.
#pragma once

#include "node/health/health.h"
#include "tools/doctor/findings.h"

#define SILENT_LEVEL (-120.0F) // dB of full scale.

// Starts as {.node = NODE, .channels = COUNT}.
typedef struct {
    const SiteNode *node;
    int channels;
    int rotation;
    bool only_mics; // The other channels' levels are not known.
    float levels[MAX_CHANNELS], loudest[MAX_CHANNELS];
    int readings, drawn;
    float quietest_moment, loudest_moment; // Of the microphones together.
    MicState states[MAX_MICS];
    int votes[MAX_MICS][MIC_DUPLICATE + 1];
} Microphones;

// Takes `levels` and `states` as they now are, and shows them if standard output is a terminal.
void microphones_read(Microphones *microphones);
// Prints each channel's loudest level, and the findings.
void microphones_judge(Microphones *microphones, Findings *findings);
