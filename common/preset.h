// How the presets' boards show up as sound cards. common/site.h gives their microphones.
#pragma once

#include "common/site.h"

typedef struct {
    const char *card;     // Its ALSA card id, or NULL for an array that is no board.
    const char *firmware; // The firmware that gives all channels, if it has a choice.
    bool in_name;         // The id is not known, but the card's name has `card` in it.
} PresetBoard;

enum { MAX_GUESSES = 4 };

typedef struct {
    int count;
    const char *names[MAX_GUESSES];
} PresetGuess;

// All zero for NULL.
PresetBoard preset_board(const char *preset);
// The presets that a card with this id and name may be. `channels` is 0 where it is not known.
PresetGuess preset_guess(const char *card, const char *name, int channels);
