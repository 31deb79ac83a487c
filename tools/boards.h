// The sound inputs of this computer, seen as microphone boards.
#pragma once

#include "common/preset.h"
#include "node/capture/device_list.h"

typedef struct {
    int count;
    Input inputs[MAX_INPUTS];
} Inputs;

bool boards_list(Inputs *inputs, Error *error);
PresetGuess board_guess(const Input *input);
// "a or b".
void board_name_guesses(const PresetGuess *guess, char *text, size_t size);

typedef struct {
    const char *preset, *device; // As the user gave them, or NULL.
    Input found;
} BoardChoice;

// Gives `node` the preset, and sets the choice's device. What the user left open comes from the
// preset, or from the one known board that is plugged in.
bool board_choose(BoardChoice *choice, SiteNode *node, Error *error);

// What keeps an input from being a node's, and what to do about it.
typedef struct {
    char fault[256], cure[256];
} Obstacle;

// `node` may be NULL; `needed` is how many channels it asks for. False if there is no obstacle.
bool board_find_obstacle(const Input *input, const SiteNode *node, int needed, Obstacle *obstacle);
// Why there may be no input at all.
const char *boards_absence_cure(void);
