// A model: the method that turns audio into vectors and vectors into sources, and its weights.
// Immutable once loaded, and shared by any number of encoders and decoders on any thread.
#pragma once

#include <stdint.h>

#include "common/class_names.h"
#include "common/site.h"

enum { SAMPLE_RATE = 16000 }; // Of everything after the resampler.

#define MODEL_FORMAT "1" // In a model file's metadata.

typedef enum { FAMILY_STEERED, FAMILY_PAPER, FAMILY_SRP, FAMILY_MUSIC, FAMILY_SELD } Family;

// How a stream is cut into steps, in samples. Step k hears `window` samples from k * hop + start
// and describes the instant k * hop + instant.
typedef struct {
    int hop, window, start, instant;
    int delay; // How many further windows the encoder takes before it gives step k's vector.
} Framing;

typedef struct {
    Family family;
    Framing framing;
    uint64_t fingerprint; // Equal where nodes and aggregator agree on what a vector means.
    Tensors *tensors;     // NULL for the classical methods.
    int sources;          // For the classical methods: how many to report; 0 to count them.
    ClassNames classes;   // None where the model does not say what sounds are.
    ClassSet hidden;      // Classes whose sources the user does not want reported.
} Model;

// What the user asked for: --model, --method, --sources and --classes. All zero gives the built-in
// model.
typedef struct {
    const char *path, *method;
    int sources;
    bool classes; // The model must have them.
} ModelChoice;

Model *model_load(const ModelChoice *choice, Error *error);
// From the bytes of a model file.
Model *model_parse(const void *bytes, size_t size, Error *error);
void model_destroy(Model *model);

const char *model_family_name(Family family);
// For messages: which built-in model this is, or else its family and fingerprint.
enum { MODEL_LABEL_SIZE = 48 };
void model_label(const char *family, uint64_t fingerprint, char label[MODEL_LABEL_SIZE]);
// Refuses a site that is not for this family: Ambisonics, or a room, where it cannot do them.
bool model_check_site(const Model *model, const Site *site, Error *error);

// Seconds from step 0's timeline origin to the instant that `step` describes.
static inline double framing_time(const Framing *framing, int64_t step) {
    return (double)(step * framing->hop + framing->instant) / SAMPLE_RATE;
}
