// The part of an encoder's step that can be done ahead, in phases, so that several steps are under
// way on several threads. Each phase sees the windows in order and one at a time, and shares no
// changing state with another phase or with `step`: they pass on their results in a draft.
#pragma once

#include "node/window.h"

// All zero where the encoder offers only `step`. An encoder that wraps another copies this.
typedef struct {
    void *context;
    int phases;
    void (*run)(void *context, int phase, const Window *window, void *draft);
    void *(*create_draft)(void *context);
    void (*destroy_draft)(void *draft);
} Preparation;

// For `step`: the window's draft. If it comes without one, all phases are first run on `spare`.
static inline const void *preparation_draft(const Preparation *preparation, const Window *window,
                                            void *spare) {
    if (window->draft)
        return window->draft;
    for (int phase = 0; phase < preparation->phases; phase++)
        preparation->run(preparation->context, phase, window, spare);
    return spare;
}
