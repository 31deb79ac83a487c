#include "node/classes/patch.h"

#include "common/lanes.h"

#define TINY 1e-20F
#define LEVEL_FLOOR 1e-4F // Of the mean power.

_Static_assert(GUESSES == 2, "each direction has one rival");

INLINE void spread(float *lower, float *upper, float share, Lanes value) {
    lanes_store(lower, lanes_load(lower) + (1 - share) * value);
    lanes_store(upper, lanes_load(upper) + share * value);
}

void SIMD(patch_add_bin)(PatchMaker *maker, int bin, const int *chosen, const Turn *turns,
                         int mic_count, int direction_count) {
    const BinHistory *history = maker->history + (ptrdiff_t)bin * maker->spectra->mic_count;
    int band = (int)maker->band[bin];
    BandSums *lower = &maker->sums[band], *upper = lower + 1;
    float share = maker->band[bin] - (float)band, diffuse = maker->diffuse[bin];
    // Where even diffuse sound agrees, as at long wavelengths, small differences must count.
    float stretch = 1 / (1.1F - diffuse), others = (float)(mic_count - 1);
    for (int frame = 0; frame < PATCH_FRAMES; frame += LANES) {
        Lanes power = {0}, real[GUESSES] = {0}, imaginary[GUESSES] = {0}, agreement[GUESSES] = {0};
        for (int mic = 0; mic < mic_count; mic++) {
            Lanes x = lanes_load(history[chosen[mic]].real + frame);
            Lanes y = lanes_load(history[chosen[mic]].imaginary + frame);
            power += x * x + y * y;
            UNROLL for (int i = 0; i < GUESSES; i++) {
                real[i] += x * turns[mic].real[i] - y * turns[mic].imaginary[i];
                imaginary[i] += x * turns[mic].imaginary[i] + y * turns[mic].real[i];
            }
        }
        Lanes scale = 1 / (others * power + TINY);
        UNROLL for (int i = 0; i < GUESSES; i++) {
            Lanes coherence = (real[i] * real[i] + imaginary[i] * imaginary[i] - power) * scale;
            if (i < direction_count)
                agreement[i] = lanes_max((coherence - diffuse) * stretch, lanes_all(-1));
        }
        spread(lower->power + frame, upper->power + frame, share, power);
        UNROLL for (int i = 0; i < GUESSES; i++) {
            Lanes own = lanes_clamp(0.5F + 2.5F * (agreement[i] - agreement[1 - i]), 0.03F, 1);
            spread(lower->own[i] + frame, upper->own[i] + frame, share, own * power);
            spread(lower->agreement[i] + frame, upper->agreement[i] + frame, share,
                   agreement[i] * power);
        }
    }
}

static float mean_power(const PatchMaker *maker) {
    Lanes sum = {0};
    for (int band = 1; band <= PATCH_BANDS; band++)
        for (int frame = 0; frame < PATCH_FRAMES; frame += LANES)
            sum += lanes_load(maker->sums[band].power + frame);
    return lanes_sum(sum) / (PATCH_BANDS * PATCH_FRAMES);
}

INLINE Lanes level(Lanes share) {
    return PATCH_LEVEL_SCALE * lanes_log(share + LEVEL_FLOOR) + 1;
}

void SIMD(patch_fill)(const PatchMaker *maker, int direction, Patch *patch) {
    _Static_assert(PATCH_CHANNELS == 4 && STEP_FRAMES == 4, "a step of a band is 4 x 4");
    float gain = 1 / (mean_power(maker) + TINY);
    for (int band = 0; band < PATCH_BANDS; band++) {
        const BandSums *sums = &maker->sums[band + 1];
        float rows[PATCH_CHANNELS][PATCH_FRAMES];
        for (int at = 0; at < PATCH_FRAMES; at += LANES) {
            Lanes power = lanes_load(sums->power + at), scale = 2 / (power + TINY);
            lanes_store(rows[PATCH_LEVEL] + at, level(gain * power));
            lanes_store(rows[PATCH_OWN_LEVEL] + at,
                        level(gain * lanes_load(sums->own[direction] + at)));
            lanes_store(rows[PATCH_AGREEMENT] + at,
                        scale * lanes_load(sums->agreement[direction] + at));
            lanes_store(rows[PATCH_RIVAL_AGREEMENT] + at,
                        scale * lanes_load(sums->agreement[1 - direction] + at));
        }
        for (int frame = 0; frame < PATCH_FRAMES; frame += 4) {
            Quad quads[4];
            quads_load_transposed(rows[0] + (maker->oldest + frame) % PATCH_FRAMES, PATCH_FRAMES,
                                  quads);
            UNROLL for (int i = 0; i < 4; i++) quad_store(patch->values[frame + i][band], quads[i]);
        }
    }
}
