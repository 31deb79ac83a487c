// What the class network sees: the last second of sound, as heard from one direction.
#pragma once

#include "common/class_vector.h"
#include "node/spectra.h"

enum { PATCH_FRAMES = 64, PATCH_BANDS = 48 };

// An agreement says how well the microphones' phases fit a direction: about 2 for a plane wave from
// there, and 0 for diffuse sound. Levels are logarithms, relative to the patch's mean power.
enum {
    PATCH_LEVEL,
    PATCH_OWN_LEVEL, // Of the bins that agree better with this direction than with the rival's.
    PATCH_AGREEMENT,
    PATCH_RIVAL_AGREEMENT, // With the node's other direction; 0 without one.
    PATCH_CHANNELS
};
#define PATCH_LEVEL_SCALE 0.3F // Of a level, for each factor e in power.

// The oldest frame comes first. Bands are mel bands.
typedef struct {
    float values[PATCH_FRAMES][PATCH_BANDS][PATCH_CHANNELS];
} Patch;

typedef struct {
    float real[PATCH_FRAMES], imaginary[PATCH_FRAMES];
} BinHistory;

// Sums over a band's bins, weighted by their power.
typedef struct {
    float power[PATCH_FRAMES], own[GUESSES][PATCH_FRAMES], agreement[GUESSES][PATCH_FRAMES];
} BandSums;

typedef struct {
    _Alignas(64) BandSums sums[PATCH_BANDS + 2]; // With a spare at either end.
    BinHistory *history; // For each bin, for each microphone: a ring of frames.
    int oldest;          // In the rings.
    Spectra *spectra;
    Vec3 offsets[MAX_MICS];
    float band[BINS];    // Where each bin lies among the sums.
    float diffuse[BINS]; // The microphones' mean coherence in diffuse sound.
} PatchMaker;

PatchMaker *patch_maker_create(const SiteNode *node);
void patch_maker_destroy(PatchMaker *maker);

// Takes one step's window of `length` samples.
void patch_maker_hear(PatchMaker *maker, const Window *window, int length);
// A patch for each of `count` directions in the node's frame, from two microphones or more. With a
// count of 0, one patch from any number of microphones, whose agreements are 0.
void patch_maker_cut(PatchMaker *maker, MicSet mics, const Vec3 *directions, int count,
                     Patch *patches);

// The factors that undo each microphone's delay in one bin. 0 for an absent direction.
typedef struct {
    float real[GUESSES], imaginary[GUESSES];
} Turn;

// Adds one bin to the sums. `chosen` lists the microphones; `turns` has one for each of them.
SIMD_DECLARE(void, patch_add_bin,
             (PatchMaker * maker, int bin, const int *chosen, const Turn *turns, int mic_count,
              int direction_count));
SIMD_DECLARE(void, patch_fill, (const PatchMaker *maker, int direction, Patch *patch));
