#include "common/fft.h"

#include <fftw3.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#include "common/memory.h"

static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

static Fft *create(int size, bool packed) {
    Fft *fft = NEW(Fft, 1);
    fft->size = size;
    fft->samples = NEW(float, size);
    fft->spectrum = NEW(float, size + 2);
    fftwf_complex *bins = (fftwf_complex *)fft->spectrum;
    // Measured plans would differ between runs, and so would the last bits of the results.
    pthread_mutex_lock(&planner);
    if (packed) {
        fft->forward = fftwf_plan_dft_1d(size / 2, (fftwf_complex *)fft->samples, bins,
                                         FFTW_FORWARD, FFTW_ESTIMATE);
    } else {
        fft->forward = fftwf_plan_dft_r2c_1d(size, fft->samples, bins, FFTW_ESTIMATE);
        fft->inverse = fftwf_plan_dft_c2r_1d(size, bins, fft->samples, FFTW_ESTIMATE);
    }
    pthread_mutex_unlock(&planner);
    return fft;
}

Fft *fft_create(int size) {
    return create(size, false);
}

Fft *fft_create_packed(int size) {
    return create(size, true);
}

void fft_destroy(Fft *fft) {
    if (!fft)
        return;
    pthread_mutex_lock(&planner);
    fftwf_destroy_plan(fft->forward);
    fftwf_destroy_plan(fft->inverse);
    pthread_mutex_unlock(&planner);
    free(fft->samples);
    free(fft->spectrum);
    free(fft);
}

void fft_forward(Fft *fft) {
    fftwf_execute(fft->forward);
}

void fft_inverse(Fft *fft) {
    fftwf_execute(fft->inverse);
}

void fft_hann(float *window, int size) {
    for (int i = 0; i < size; i++)
        window[i] = (float)(0.5 - 0.5 * cos(2 * M_PI * i / size));
}
