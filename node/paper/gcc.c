#include "node/paper/gcc.h"

#include <stdlib.h>

#include "common/fft.h"
#include "common/memory.h"
#include "node/spectra.h"

enum { HALF = PAPER_LAGS / 2, COLUMNS = HALF / 2 };
enum { BATCH = 24 }; // Pairs whose planes are held at once.
_Static_assert((int)COLUMNS == (int)SIMD_WIDTH, "each plane's lags fill one panel");

struct PaperGcc {
    bool absolute;
    int mic_count, pair_count;
    const Pair *pairs;
    Fft *fft;
    float *hann;
    int bins;       // In a plane,
    ptrdiff_t size; // and with padding.
    float *folded;  // [mic][plane][size]
    float *planes;  // [BATCH][plane][size]
    float *tables;  // [plane][bins][COLUMNS]: lags 2, 4, ... 32 or 1, 3, ... 31.
};

static void fill_tables(PaperGcc *gcc) {
    int frame = gcc->fft->size;
    float *cosines = NEW(float, frame), *entry = gcc->tables;
    for (int i = 0; i < frame; i++)
        cosines[i] = (float)(2.0 / frame * cos(2 * M_PI * i / frame));
    for (int plane = 0; plane < GCC_PLANES; plane++) {
        int shift = plane < 2 ? 0 : 3 * frame / 4; // Turns the cosine into a sine.
        for (int bin = 0; bin < gcc->bins; bin++)
            for (int lag = 2 - plane % 2; lag <= HALF; lag += 2)
                *entry++ = cosines[(bin * lag + shift) % frame];
    }
    free(cosines);
}

PaperGcc *paper_gcc_create(const PaperSettings *settings, int mic_count, const Pair *pairs,
                           int pair_count) {
    PaperGcc *gcc = NEW(PaperGcc, 1);
    *gcc = (PaperGcc){.absolute = settings->absolute,
                      .mic_count = mic_count,
                      .pair_count = pair_count,
                      .pairs = pairs,
                      .fft = fft_create(settings->frame),
                      .hann = NEW(float, settings->frame),
                      .bins = settings->frame / 4 + 1};
    gcc->size = simd_round_up(gcc->bins);
    gcc->folded = NEW(float, gcc->size *GCC_PLANES *mic_count);
    gcc->planes = NEW(float, gcc->size *GCC_PLANES *BATCH);
    gcc->tables = NEW(float, gcc->bins *GCC_PLANES *COLUMNS);
    fft_hann(gcc->hann, settings->frame);
    fill_tables(gcc);
    return gcc;
}

void paper_gcc_destroy(PaperGcc *gcc) {
    if (!gcc)
        return;
    fft_destroy(gcc->fft);
    free(gcc->hann);
    free(gcc->folded);
    free(gcc->planes);
    free(gcc->tables);
    free(gcc);
}

static float *folded_spectrum(const PaperGcc *gcc, int mic) {
    return gcc->folded + gcc->size * GCC_PLANES * mic;
}

static void transform(PaperGcc *gcc, const float *samples, float *folded) {
    Fft *fft = gcc->fft;
    int whole = fft->size / SIMD_WIDTH * SIMD_WIDTH;
    SIMD_CALL(spectrum_taper)(samples, gcc->hann, whole, fft->samples);
    for (int i = whole; i < fft->size; i++)
        fft->samples[i] = samples[i] * gcc->hann[i];
    fft_forward(fft);
    SIMD_CALL(gcc_fold)(fft->spectrum, fft->spectrum + fft->size, gcc->bins, gcc->size, folded);
    SIMD_CALL(gcc_whiten)(folded, gcc->size);
    // The first and last bins have no mirror image, and the middle one is held twice: in a product
    // of two spectra, each counts half.
    for (float *plane = folded; plane < folded + GCC_PLANES * gcc->size; plane += gcc->size) {
        plane[0] *= (float)M_SQRT1_2;
        plane[gcc->bins - 1] *= (float)M_SQRT1_2;
    }
}

// Fills every lag but 0 from one pair's products.
static void unfold_lags(float sums[GCC_PLANES][COLUMNS], float *lags) {
    for (int lag = 1; lag <= HALF; lag++) {
        float cosine = sums[lag % 2][(lag - 1) / 2], sine = sums[2 + lag % 2][(lag - 1) / 2];
        lags[HALF - lag] = cosine + sine;
        if (lag < HALF)
            lags[HALF + lag] = cosine - sine;
    }
}

static void correlate(PaperGcc *gcc, const Pair *pairs, int count, float *out, ptrdiff_t stride) {
    for (int p = 0; p < count; p++) {
        float sum = SIMD_CALL(gcc_cross)(folded_spectrum(gcc, pairs[p].first),
                                         folded_spectrum(gcc, pairs[p].second), gcc->size,
                                         gcc->planes + gcc->size * GCC_PLANES * p);
        out[p * stride + HALF] = 2 * sum / (float)gcc->fft->size;
    }
    float sums[BATCH][GCC_PLANES][COLUMNS];
    for (ptrdiff_t plane = 0; plane < GCC_PLANES; plane++) {
        Product product = {.rows = count,
                           .depth = gcc->bins,
                           .columns = COLUMNS,
                           .left = gcc->planes + plane * gcc->size,
                           .left_stride = GCC_PLANES * gcc->size,
                           .right = gcc->tables + plane * gcc->bins * COLUMNS,
                           .right_stride = COLUMNS,
                           .out = sums[0][plane],
                           .out_stride = (ptrdiff_t)GCC_PLANES * COLUMNS};
        SIMD_CALL(product_compute)(&product);
    }
    for (int p = 0; p < count; p++, out += stride) {
        unfold_lags(sums[p], out);
        for (int lag = 0; gcc->absolute && lag < PAPER_LAGS; lag++)
            out[lag] = fabsf(out[lag]);
    }
}

void paper_gcc_compute(PaperGcc *gcc, const float *const *mics, int offset, float *out,
                       ptrdiff_t stride) {
    for (int mic = 0; mic < gcc->mic_count; mic++)
        transform(gcc, mics[mic] + offset, folded_spectrum(gcc, mic));
    for (int first = 0; first < gcc->pair_count; first += BATCH) {
        int rest = gcc->pair_count - first;
        correlate(gcc, gcc->pairs + first, rest < BATCH ? rest : BATCH, out + first * stride,
                  stride);
    }
}
