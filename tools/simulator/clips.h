// The audio files under a folder, as sounds for scenes. Any number of threads may draw at once.
#pragma once

#include "common/error.h"
#include "common/random.h"

enum { MAX_CLIPS = 1000000, TEST_EVERY = 5 };

// Every fifth clip of each class, by name, is for testing.
typedef enum { SPLIT_ALL, SPLIT_TRAIN, SPLIT_TEST } Split;

typedef struct Clips Clips;

// With `classed`, each subfolder is a class, numbered in the order of their names' bytes. Otherwise
// all clips are of class 0. Files are read when they are first drawn.
Clips *clips_open(const char *folder, bool classed, Split split, Error *error);
void clips_close(Clips *clips);

int clips_class_count(const Clips *clips);
const char *clips_class_name(const Clips *clips, int label);
int clips_count(const Clips *clips, int label);

// One of a class's clips, whole, and otherwise as from clips_draw.
float *clips_read(const Clips *clips, int label, int index, int *count, Error *error);
// A random clip without the silence at its ends, or a random part of it if it is longer than `most`
// samples, at SAMPLE_RATE and with a power of 1. The caller frees it.
float *clips_draw(Clips *clips, int label, int most, Random *random, int *count, Error *error);
