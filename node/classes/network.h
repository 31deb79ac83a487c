// The class network: a patch in, a logit for each class and one for an empty place out.
// Strided convolutions with rectifiers, the mean and the maximum over time, and two linear layers.
#pragma once

#include "common/dense.h"
#include "node/classes/patch.h"

#define CLASS_TENSORS "classes." // How its tensors' names start.
enum { CLASS_CONVOLUTIONS = 4, CLASS_POOLED = CLASS_CONVOLUTIONS, CLASS_LAYERS = CLASS_POOLED + 2 };

typedef struct {
    int frames, bands, channels;
} Extent;

// Each layer gathers its input into rows, one for each place of its output, and multiplies them.
typedef struct {
    Extent in, out;
    int frames, bands, stride; // A convolution's kernel.
    int inputs;                // The length of a row.
    char name[32];             // Of its tensors NAME.weight and NAME.bias.
} ClassLayer;

typedef struct {
    ClassLayer shapes[CLASS_LAYERS];
    Dense layers[CLASS_LAYERS];
} ClassNetwork;

// Gives a network its shapes, and no weights.
void class_network_init(ClassNetwork *network, int classes);
// Release it after a failure too.
bool class_network_bind(ClassNetwork *network, const Tensors *tensors, int classes, Error *error);
void class_network_release(ClassNetwork *network);

static inline int class_layer_places(const ClassLayer *layer) {
    return layer->out.frames * layer->out.bands;
}

// Where a convolution's kernel starts in its input, for a place of its output.
static inline ptrdiff_t class_layer_corner(const ClassLayer *layer, int frame, int band) {
    return ((ptrdiff_t)frame * layer->in.bands + band) * layer->in.channels * layer->stride;
}

// What each layer took and gave, for up to a given number of patches at once.
typedef struct {
    float *rows[CLASS_LAYERS], *outputs[CLASS_LAYERS];
} ClassPass;

void class_pass_init(ClassPass *pass, const ClassNetwork *network, int patches);
void class_pass_release(ClassPass *pass);

// The results stay in `pass`.
void class_network_run(const ClassNetwork *network, const Patch *patches, int count,
                       ClassPass *pass);
void class_pass_log_probabilities(const ClassPass *pass, const ClassNetwork *network, int patch,
                                  float *values);

SIMD_DECLARE(void, class_layer_gather,
             (const ClassLayer *layer, const float *input, int count, float *rows));
SIMD_DECLARE(void, class_layer_pool,
             (const ClassLayer *layer, const float *input, int count, float *rows));
