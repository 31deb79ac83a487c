// The clips to learn from and those to test on, checked and in memory. Immutable once loaded.
#pragma once

#include <stdint.h>

#include "common/class_names.h"

enum { MAX_LIBRARY_HOURS = 24 };

typedef struct {
    int16_t *samples; // At SAMPLE_RATE, without the silence at the ends.
    int count;
    float scale; // Gives them a power of 1.
} Recording;

typedef struct {
    Recording *items;
    int count;
} Shelf;

typedef struct {
    ClassNames classes; // With CLASS_OTHER, whose shelves may be empty.
    int other, speech;  // Their numbers; `speech` is -1 without such a class.
    Shelf training[MAX_CLASSES], held_out[MAX_CLASSES];
} Library;

// Each subfolder is a class. Without `test_folder`, every fifth clip of each is held out. Logs each
// clip that cannot be used, and then fails.
Library *library_load(const char *folder, const char *test_folder, int threads, Error *error);
void library_destroy(Library *library);
