// SELDnet (Adavanne, Politis and Virtanen, 2019): what both halves know of a model of that family.
#pragma once

#include "common/model.h"

enum { SELD_FRAME = 512, SELD_HOP = SELD_FRAME / 2, SELD_BINS = SELD_FRAME / 2 };
enum { SELD_MAX_SEQUENCE = 512, SELD_MAX_WIDTH = 256 };

// A vector has, before their sigmoid and tanh, each class's activity and then each class's x, y, z.
enum { SELD_CLASS_VALUES = 4 };

typedef struct {
    int mic_count;
    const float *mics; // [mic][3], in the model's tensors: the array it knows. NULL for Ambisonics.
    int sequence;      // Frames that the network takes at a time.
    bool logarithm;    // Of the magnitudes.
    bool recurrent;    // Otherwise two more convolutions stand in place of the recurrent layers.
    int channels, width;
} SeldSettings;

bool seld_settings_read(const Tensors *tensors, SeldSettings *settings, Error *error);
// Fills the model's framing and classes from its tensors.
bool seld_read_model(Model *model, Error *error);
// Gives a node the array that the model was trained for.
void seld_trained_array(const Model *model, SiteNode *node);
// Refuses any site but one node with the array that the model was trained for.
bool seld_check_site(const Model *model, const Site *site, Error *error);
