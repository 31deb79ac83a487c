// Tests a class network on the held-out clips. Each is played in a few simulated rooms, and all
// that one node guesses there is summed into one answer.
#pragma once

#include "node/classes/network.h"
#include "tools/teaching/confusion.h"
#include "tools/teaching/library.h"

enum { MAX_EXAM_CLIPS = 200 }; // Of a class; evenly chosen where there are more.

// `model` is a whole steered one.
void exam_run(const Library *library, const Model *model, const ClassNetwork *network, int threads,
              Confusion *confusion);
