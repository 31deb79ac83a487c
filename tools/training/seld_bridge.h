// What the Python in seld/ calls: the node's features and layers over a batch, and their adjoints.
#pragma once

#include "node/paper/recurrent.h"
#include "node/seld/convolution.h"
#include "node/seld/features.h"

// From [clip][mic][(frames + 1) * SELD_HOP] to [clip][bin][frame][2 * mic_count].
void seld_bridge_features(const float *audio, int clips, int mic_count, int frames, bool logarithm,
                          const float *mean, const float *scale, float *out);

typedef struct {
    int64_t samples;
    int mic_count;
    bool ambisonic;
    Mat3 rotation; // From the frame of `mics` to that of the truth.
    Vec3 mics[MAX_MICS];
} SceneRecording;

// The recording of a site file's only node, as [mic][sample]. The caller frees it.
float *seld_bridge_recording(const char *path, SceneRecording *recording, Error *error);

// Convolves and pools `clips` sequences of shape->capacity frames.
void seld_bridge_convolve(const ConvolutionShape *shape, const float *weights, const float *input,
                          int clips, float *out, int32_t *winners);
// Adds to `by_weights`, and fills `by_input` unless it is NULL. Here the weights and their gradient
// are [channel][frequency][3 * simd_round_up(inputs)], where a row begins with [time][input].
void seld_bridge_convolve_backward(const ConvolutionShape *shape, int clips, const float *weights,
                                   const float *input, const int32_t *winners, const float *by_out,
                                   float *by_weights, float *by_input);

// One direction of a recurrent layer. Gates are [frame][clip][3 * width], and `states` is
// [frame + 1][clip][width], in the order in which they are computed, from a state of zeros.
typedef struct {
    int frames, clips, width;
    const float *weights, *bias; // Of the state.
    float *input_gates, *state_gates, *states;
} Sweep;

void seld_bridge_sweep(const Sweep *sweep);
// Replaces the gates by their gradients. `by_states` lacks the first state.
void seld_bridge_sweep_backward(const Sweep *sweep, const float *by_states);

// Kernels. Only the bin that won its pool has a gradient, which saves 7/8 of the work.
SIMD_DECLARE(void, convolution_backward,
             (const Convolution *convolution, const float *weights, const int32_t *winners,
              const float *by_out, float *by_weights, float *by_padded));
// Of recurrent_update, with the old state in the layer. `carried` is the gradient by the new state
// from later steps, and becomes the part of that by the old state which bypasses the gates.
SIMD_DECLARE(void, recurrent_backward, (Recurrent * layer, const float *by_state, float *carried));
