// Threads that carry numbered batches through a row of stages. A batch stays with one thread, and
// so in one core's cache, and enters each stage only after the batch before it has left that.
#pragma once

#include <stdint.h>

// While one of a thread's batches is held up, it gets on with another.
enum { RELAY_HANDS = 2 };

typedef struct Relay Relay;
// A batch has its `hand` to itself through all stages. Each thread has RELAY_HANDS of them in a
// row, the owner's first.
typedef void RelayStage(void *context, int hand, int64_t batch, int stage);

// Starts at once. The stages see no batch past the first `ahead` that the owner still needs.
Relay *relay_create(int runners, int ahead, int stages, RelayStage *run, void *context);
// Waits for the stages that are running, and drops the rest.
void relay_destroy(Relay *relay);

// Gives up the batch before, joins in until the next is through every stage, and returns its
// number.
int64_t relay_next(Relay *relay);
