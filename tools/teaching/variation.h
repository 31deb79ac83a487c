// Sounds to play in simulated rooms. A few clips must stand for a whole class, so each is played
// faster or slower, coloured, and mixed with others of its kind.
#pragma once

#include "common/random.h"
#include "tools/teaching/library.h"

// At SAMPLE_RATE, with a power of 1 unless it is silent. The holder frees the samples.
typedef struct {
    float *samples;
    int count, label;
} Cue;

// A class, at random. `other` and `speech` have the most variety, and come up more often.
int variation_label(const Library *library, Random *random);
// A new sound of that class from the training clips, of at most `most` samples.
Cue variation_draw(const Library *library, int label, int most, Random *random);
// A random part of a clip as it is.
Cue variation_excerpt(const Recording *recording, int label, int most, Random *random);
