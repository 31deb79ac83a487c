#include "node/spectra.h"

#include "node/cross_lanes.h"

void SIMD(spectrum_taper)(const float *samples, const float *taper, int size, float *out) {
    for (int at = 0; at < size; at += SIMD_WIDTH) {
        Lanes strip[STRIP];
        UNROLL for (ptrdiff_t i = 0; i < STRIP; i++) {
            strip[i] = lanes_load(samples + at + i * LANES) * lanes_load(taper + at + i * LANES);
        }
        UNROLL for (ptrdiff_t i = 0; i < STRIP; i++) lanes_store(out + at + i * LANES, strip[i]);
    }
}

INLINE ComplexLanes load_interleaved(const float *bins) {
    Lanes low = lanes_load(bins), high = lanes_load(bins + LANES);
    return (ComplexLanes){lanes_evens(low, high), lanes_odds(low, high)};
}

// The bins from `index` + 1 on. A packed bin and its mirror image give those of the even samples
// and of the odd ones, which lie one sample later.
INLINE ComplexLanes unpack_bins(const Spectra *spectra, int size, ptrdiff_t index) {
    const float *packed = spectra->fft->spectrum;
    ComplexLanes own = load_interleaved(packed + 2 * (index + 1));
    ComplexLanes mirror = load_interleaved(packed + size - 2 * (index + LANES));
    mirror = (ComplexLanes){lanes_reverse(mirror.real), lanes_reverse(mirror.imaginary)};
    ComplexLanes even = {own.real + mirror.real, own.imaginary - mirror.imaginary};
    ComplexLanes odd = {own.imaginary + mirror.imaginary, mirror.real - own.real};
    Lanes cosine = lanes_load(spectra->cosine + index), sine = lanes_load(spectra->sine + index);
    return (ComplexLanes){even.real + odd.real * cosine + odd.imaginary * sine,
                          even.imaginary + odd.imaginary * cosine - odd.real * sine};
}

// From neighbouring bins to a row for each member of their groups.
INLINE void deal_members(const Lanes bins[MEMBERS], float *rows) {
    Lanes evens[2] = {lanes_evens(bins[0], bins[1]), lanes_evens(bins[2], bins[3])};
    Lanes odds[2] = {lanes_odds(bins[0], bins[1]), lanes_odds(bins[2], bins[3])};
    lanes_store(rows, lanes_evens(evens[0], evens[1]));
    lanes_store(rows + GROUPS, lanes_evens(odds[0], odds[1]));
    lanes_store(rows + 2L * GROUPS, lanes_odds(evens[0], evens[1]));
    lanes_store(rows + 3L * GROUPS, lanes_odds(odds[0], odds[1]));
}

void SIMD(spectrum_arrange)(const Spectra *spectra, float *real, float *imaginary) {
    bool dealt = spectra->resolution == LONG_FRAMES;
    for (ptrdiff_t index = 0, size = spectra->fft->size; index < size / 2; index += 4L * LANES) {
        Lanes reals[MEMBERS], imaginaries[MEMBERS];
        UNROLL for (ptrdiff_t i = 0; i < MEMBERS; i++) {
            ComplexLanes bins = unpack_bins(spectra, (int)size, index + i * LANES);
            reals[i] = bins.real;
            imaginaries[i] = bins.imaginary;
        }
        if (dealt) {
            deal_members(reals, real + index / MEMBERS);
            deal_members(imaginaries, imaginary + index / MEMBERS);
            continue;
        }
        UNROLL for (ptrdiff_t i = 0; i < MEMBERS; i++) {
            lanes_store(real + index + i * LANES, reals[i]);
            lanes_store(imaginary + index + i * LANES, imaginaries[i]);
        }
    }
}

void SIMD(spectrum_whiten)(Spectrum *spectrum, const float *weights) {
    for (int at = 0; at < STEP_BINS; at += SIMD_WIDTH) {
        ComplexLanes strip[STRIP];
        UNROLL for (ptrdiff_t i = 0; i < STRIP; i++) {
            ComplexLanes bin = spectrum_lanes(spectrum, at + i * LANES);
            Lanes scale =
                lanes_sqrt(lanes_load(weights + at + i * LANES) / (complex_power(bin) + 1e-24F));
            strip[i] = (ComplexLanes){bin.real * scale, bin.imaginary * scale};
        }
        UNROLL for (ptrdiff_t i = 0; i < STRIP; i++) {
            lanes_store(spectrum->real + at + i * LANES, strip[i].real);
            lanes_store(spectrum->imaginary + at + i * LANES, strip[i].imaginary);
        }
    }
}
