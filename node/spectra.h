// One step's short-time spectra, at one of two resolutions. Either way a step is 16 rows of 64
// columns, and a column is 125 Hz wide, so that a sum over time and over near frequencies is a sum
// of rows.
#pragma once

#include "common/fft.h"
#include "common/simd.h"
#include "node/encoder.h"

typedef enum {
    // Four Hann frames of 512 samples, 256 apart, that end with the window. They resolve a voice's
    // harmonics. Row 4 * frame + member holds the bins 4 * group + member + 1.
    LONG_FRAMES,
    // Four frames of 128 samples, 64 apart, about the middle of each long one. They catch an onset
    // before its first reflections. Row 4 * frame + member is one of them: the bins group + 1.
    SHORT_FRAMES,
    RESOLUTIONS
} Resolution;

enum { FRAME_SIZE = 512, FRAME_HOP = 256, STEP_FRAMES = 4, STEP_SAMPLES = STEP_FRAMES * FRAME_HOP };
enum {
    BINS = FRAME_SIZE / 2,
    MEMBERS = 4,
    GROUPS = BINS / MEMBERS,
    STEP_BINS = STEP_FRAMES * BINS
};

// The samples that one step's frames cover.
enum { STEP_SPAN = STEP_SAMPLES + FRAME_SIZE - FRAME_HOP };

// Short frames have one more row, which looks ahead.
typedef struct {
    float real[STEP_BINS + GROUPS], imaginary[STEP_BINS + GROUPS];
} Spectrum;

typedef struct {
    float taper[FRAME_SIZE];
    float cosine[BINS], sine[BINS]; // Of each bin's turn in one sample, from bin 1.
    Resolution resolution;
    int mic_count;
    Spectrum *mics;
    Fft *fft;
} Spectra;

Spectra *spectra_create(Resolution resolution, int mic_count);
void spectra_destroy(Spectra *spectra);

// For the usable microphones of a window of `length` samples. Frames that reach past the end of the
// input are silent, as a cut would sound like a click.
void spectra_compute(Spectra *spectra, const Window *window, int length);
// The weighted phase transform: scales each of STEP_BINS bins to the root of its weight, so that a
// pair's product has the weight. Silent bins stay 0.
void spectra_whiten(Spectra *spectra, const float *weights);

SIMD_DECLARE(void, spectrum_whiten, (Spectrum * spectrum, const float *weights));
SIMD_DECLARE(void, spectrum_taper,
             (const float *samples, const float *taper, int size, float *out));
// From the packed transform of one frame to its rows.
SIMD_DECLARE(void, spectrum_arrange, (const Spectra *spectra, float *real, float *imaginary));
