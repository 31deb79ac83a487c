// Real Fourier transforms, by FFTW. Create and destroy on any thread; use one Fft on one thread.
#pragma once

typedef struct {
    int size;
    float *samples;  // `size` of them.
    float *spectrum; // size / 2 + 1 bins, real and imaginary parts interleaved.
    void *forward, *inverse;
} Fft;

Fft *fft_create(int size);
// Forward only: takes the even samples as real parts and the odd ones as imaginary, and gives the
// size / 2 bins of that. FFTW spends half of a real transform on unpacking them, in narrow vectors.
Fft *fft_create_packed(int size);
void fft_destroy(Fft *fft);

// From `samples` to `spectrum`.
void fft_forward(Fft *fft);
// From `spectrum`, which it overwrites, to `samples`, scaled by `size`.
void fft_inverse(Fft *fft);

// The periodic Hann window.
void fft_hann(float *window, int size);
