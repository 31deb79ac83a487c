#include "node/spectra.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

static const struct {
    int size, count;
    int start; // Of the first frame, in the step's span.
} CUTS[RESOLUTIONS] = {
    [LONG_FRAMES] = {FRAME_SIZE, STEP_FRAMES, 0},
    [SHORT_FRAMES] = {FRAME_SIZE / MEMBERS, STEP_FRAMES *MEMBERS + 1, 96},
};

Spectra *spectra_create(Resolution resolution, int mic_count) {
    Spectra *spectra = NEW(Spectra, 1);
    spectra->resolution = resolution;
    spectra->mic_count = mic_count;
    spectra->mics = NEW(Spectrum, mic_count);
    int size = CUTS[resolution].size;
    spectra->fft = fft_create_packed(size);
    fft_hann(spectra->taper, size);
    for (int i = 0; i < size; i++)
        spectra->taper[i] /= 2; // Unpacking doubles the bins.
    for (int i = 0; i < size / 2; i++) {
        spectra->cosine[i] = (float)cos(2 * M_PI * (i + 1) / size);
        spectra->sine[i] = (float)sin(2 * M_PI * (i + 1) / size);
    }
    return spectra;
}

void spectra_destroy(Spectra *spectra) {
    if (!spectra)
        return;
    fft_destroy(spectra->fft);
    free(spectra->mics);
    free(spectra);
}

void spectra_compute(Spectra *spectra, const Window *window, int length) {
    Fft *fft = spectra->fft;
    Resolution resolution = spectra->resolution;
    int first = length - STEP_SPAN + CUTS[resolution].start, hop = fft->size / 2;
    for (int mic = 0; mic < spectra->mic_count; mic++) {
        Spectrum *spectrum = &spectra->mics[mic];
        for (int at = 0; at < CUTS[resolution].count * hop; at += hop) {
            if (window->usable >> mic & 1 && first + at + fft->size <= window->valid) {
                const float *samples = window->mics[mic] + first + at;
                SIMD_CALL(spectrum_taper)(samples, spectra->taper, fft->size, fft->samples);
                fft_forward(fft);
                memcpy(fft->spectrum + fft->size, fft->spectrum, 2 * sizeof(float)); // It wraps.
            } else {
                memset(fft->spectrum, 0, (fft->size + 2) * sizeof(float));
            }
            float *real = spectrum->real + at, *imaginary = spectrum->imaginary + at;
            SIMD_CALL(spectrum_arrange)(spectra, real, imaginary);
        }
    }
}

void spectra_whiten(Spectra *spectra, const float *weights) {
    for (int mic = 0; mic < spectra->mic_count; mic++)
        SIMD_CALL(spectrum_whiten)(&spectra->mics[mic], weights);
}
