// What a node says about classes in one step: the plain part of its vector. It holds GUESSES
// guesses, each a GuessHead and then log-probabilities: one for each of the model's classes, and a
// last one for an empty place, where the node's memory or an echo points but nothing sounds. A
// track's class comes from the sum of the guesses that point at it.
#pragma once

#include "common/class_names.h"
#include "common/geometry.h"

enum { GUESSES = 2, MAX_ANSWERS = MAX_CLASSES + 1 };

// A sound of no other class.
#define CLASS_OTHER "other"

typedef struct {
    // In the node's frame. A compact node gives the direction that it listened in, and a wide node
    // the place of the microphone that it listened with.
    float x, y, z;
    float strength; // From 0 to 1; 0 where there is no guess.
} GuessHead;

enum { GUESS_HEAD = sizeof(GuessHead) / sizeof(float) };

static inline GuessHead guess_head(Vec3 place, float strength) {
    return (GuessHead){(float)place.x, (float)place.y, (float)place.z, strength};
}

static inline Vec3 guess_place(const GuessHead *head) {
    return (Vec3){head->x, head->y, head->z};
}

static inline int guess_size(int classes) {
    return GUESS_HEAD + classes + 1;
}
