// The paper's features: each pair's GCC-PHAT at PAPER_LAGS lags, one frame at a time.
//
// An inverse FFT would give thousands of lags to keep 64. The symmetries of sine and cosine, in lag
// and about the middle bin, leave four small matrix products instead.
#pragma once

#include "common/paper.h"
#include "common/site.h"

typedef struct PaperGcc PaperGcc;

// `pairs` must outlive it.
PaperGcc *paper_gcc_create(const PaperSettings *settings, int mic_count, const Pair *pairs,
                           int pair_count);
void paper_gcc_destroy(PaperGcc *gcc);

// From the frame at mics[i] + offset. Pair p's lags go to out + p * stride.
void paper_gcc_compute(PaperGcc *gcc, const float *const *mics, int offset, float *out,
                       ptrdiff_t stride);

// Kernels. A folded spectrum is four planes of `size` floats: the real and imaginary parts of
// bins 0, 1, ... up to the middle, then those of the last bin and on down to the middle.
enum { GCC_PLANES = 4 };
// Divides each bin by its magnitude.
SIMD_DECLARE(void, gcc_whiten, (float *folded, ptrdiff_t size));
// Gives the planes of a * conj(b) that multiply the cosines of even and of odd lags, then the
// sines of even and of odd lags. Returns the sum of the first plane.
SIMD_DECLARE(float, gcc_cross, (const float *a, const float *b, ptrdiff_t size, float *planes));
// Fills the planes with `bins` interleaved bins from `low` up, and as many from `high` down.
SIMD_DECLARE(void, gcc_fold,
             (const float *low, const float *high, int bins, ptrdiff_t size, float *folded));
