// Teaches the class network: renders rooms, and learns from what a node hears in them, by turns.
#pragma once

#include "tools/teaching/library.h"
#include "tools/teaching/parameters.h"

typedef struct {
    const Library *library;
    const Model
        *model; // A whole steered one. It finds the sounds, and is the start if it has classes.
    int steps, threads;
    uint64_t seed; // The result depends on it, and not on `threads`.
} Course;

// Fills `parameters`, and gives them to `network`. Shows its progress on standard error. Fails if
// a class's sounds cannot be located.
bool course_run(const Course *course, ClassNetwork *network, Parameters *parameters, Error *error);
