// Tests a class network on the held-out clips. Each is played in a few simulated rooms, and all
// that one node guesses there is summed into one answer.
#pragma once

#include <stdio.h>

#include "node/classes/network.h"
#include "tools/teaching/library.h"

enum { MAX_EXAM_CLIPS = 200 }; // Of a class; evenly chosen where there are more.

typedef struct {
    // By the right class, then by the answer. The column after the classes is for no answer.
    int counts[MAX_CLASSES][MAX_CLASSES + 1];
} Confusion;

// `model` is a whole steered one.
void exam_run(const Library *library, const Model *model, const ClassNetwork *network, int threads,
              Confusion *confusion);
void confusion_print(const Confusion *confusion, const ClassNames *classes, FILE *out);
