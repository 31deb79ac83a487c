// The examples that one node hears in one random scene of a library's sounds.
#pragma once

#include "common/model.h"
#include "tools/teaching/library.h"
#include "tools/teaching/pool.h"

enum { MOST_EXAMPLES = 80 };

typedef struct {
    Example examples[MOST_EXAMPLES];
    int count, empty_label;
} Harvest;

// `model` is a whole steered one. An empty place gets the label after the library's classes.
void harvest_gather(Harvest *harvest, const Library *library, const Model *model, Random *random);
