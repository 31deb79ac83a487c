// The names of the kinds of sound that a model tells apart.
#pragma once

#include "common/tensors.h"

enum { MAX_CLASSES = 32, MAX_CLASS_NAME = 48 }; // Bytes, with the final zero.

// A set of a model's classes: bit i is names[i].
typedef uint32_t ClassSet;

// A name is UTF-8 without control characters, commas, quotes or backslashes, and differs from the
// others by more than letter case. It may hold anything else.
typedef struct {
    int count;
    char names[MAX_CLASSES][MAX_CLASS_NAME];
} ClassNames;

// Without the spaces round it, which a list of names would lose.
bool class_names_add(ClassNames *classes, const char *name, Error *error);
// From a model file's `classes` setting, which has commas between the names.
bool class_names_read(const Tensors *tensors, ClassNames *classes, Error *error);
// The class's number, or -1. Ignores letter case.
int class_names_find(const ClassNames *classes, const char *name);
// The classes in `list`, which has commas between their names.
bool class_names_choose(const ClassNames *classes, const char *list, ClassSet *set, Error *error);
