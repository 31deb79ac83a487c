// What a training recipe writes for C to be checked against: a model, a recording with its site
// file, and PyTorch's outputs for it.
#pragma once

#include "aggregator/decoder.h"
#include "common/audio_file.h"

typedef struct {
    Model *model;
    Site *site;
    Tensors *expected;
    AudioFormat format;
    float *audio; // Interleaved.
} Reference;

// `stem` is the model file's path without its ending.
Reference reference_load(const char *stem);
void reference_release(Reference *reference);

// Joins a new node to `decoder`, gives it the recording in blocks of random size, and passes each
// of its vectors to `check`. Returns how many there were.
int reference_stream(const Reference *reference, Decoder *decoder, int largest_block,
                     void (*check)(const float *vector, int step));
