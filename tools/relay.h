// Threads that carry numbered batches through a row of stages. A batch stays with one thread, and
// so in one core's cache, and enters each stage only after the batch before it has left that.
#pragma once

#include <stdint.h>

typedef struct Relay Relay;
// `runner` is the thread's number: 0 for the owner's, and below the relay's `runners`.
typedef void RelayStage(void *context, int runner, int64_t batch, int stage);

// Starts at once. The stages see no batch past the first `ahead` that the owner still needs.
Relay *relay_create(int runners, int ahead, int stages, RelayStage *run, void *context);
// Waits for the batches that have been begun.
void relay_destroy(Relay *relay);

// Gives up the batch before, joins in until the next is through every stage, and returns its
// number.
int64_t relay_next(Relay *relay);
