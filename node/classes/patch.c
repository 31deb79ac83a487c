#include "node/classes/patch.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "node/pairs.h"

#define BIN_HERTZ ((double)SAMPLE_RATE / FRAME_SIZE)
#define BIN_WAVENUMBER (2 * M_PI * BIN_HERTZ / SOUND_SPEED)

static double mel(double hertz) {
    return log(1 + hertz / 700);
}

static float diffuse_coherence(const PatchMaker *maker, int mic_count, double wavenumber) {
    double sum = 0;
    for (int a = 1; a < mic_count; a++) {
        for (int b = 0; b < a; b++) {
            double phase = wavenumber * vec3_distance(maker->offsets[a], maker->offsets[b]) + 1e-9;
            sum += pow(sin(phase) / phase, 2);
        }
    }
    return (float)(2 * sum / fmax(1, mic_count * (mic_count - 1)));
}

PatchMaker *patch_maker_create(const SiteNode *node) {
    PatchMaker *maker = NEW(PatchMaker, 1);
    maker->history = NEW(BinHistory, BINS * node->mic_count);
    maker->spectra = spectra_create(LONG_FRAMES, node->mic_count);
    for (int mic = 1; mic < node->mic_count; mic++)
        maker->offsets[mic] = pair_span(node, (Pair){(uint8_t)mic, 0});
    double low = mel(BIN_HERTZ), high = mel((BINS + 1) * BIN_HERTZ);
    for (int bin = 0; bin < BINS; bin++) {
        double share = (mel((bin + 1) * BIN_HERTZ) - low) / (high - low);
        maker->band[bin] = (float)(share * (PATCH_BANDS + 1));
        maker->diffuse[bin] = diffuse_coherence(maker, node->mic_count, (bin + 1) * BIN_WAVENUMBER);
    }
    return maker;
}

void patch_maker_destroy(PatchMaker *maker) {
    if (!maker)
        return;
    spectra_destroy(maker->spectra);
    free(maker->history);
    free(maker);
}

void patch_maker_hear(PatchMaker *maker, const Window *window, int length) {
    spectra_compute(maker->spectra, window, length);
    BinHistory *history = maker->history;
    for (int bin = 0; bin < BINS; bin++) {
        int first = bin % MEMBERS * GROUPS + bin / MEMBERS;
        for (int mic = 0; mic < maker->spectra->mic_count; mic++, history++) {
            const Spectrum *spectrum = &maker->spectra->mics[mic];
            for (int frame = 0; frame < STEP_FRAMES; frame++) {
                history->real[maker->oldest + frame] = spectrum->real[first + frame * BINS];
                history->imaginary[maker->oldest + frame] =
                    spectrum->imaginary[first + frame * BINS];
            }
        }
    }
    maker->oldest = (maker->oldest + STEP_FRAMES) % PATCH_FRAMES;
}

static Turn first_turn(Vec3 offset, const Vec3 *directions, int count) {
    Turn turn = {0};
    for (int i = 0; i < count; i++) {
        float phase = (float)(-BIN_WAVENUMBER * vec3_dot(offset, directions[i]));
        turn.real[i] = cosf(phase);
        turn.imaginary[i] = sinf(phase);
    }
    return turn;
}

static Turn turn_on(Turn turn, const Turn *by) {
    Turn next;
    for (int i = 0; i < GUESSES; i++) {
        next.real[i] = turn.real[i] * by->real[i] - turn.imaginary[i] * by->imaginary[i];
        next.imaginary[i] = turn.real[i] * by->imaginary[i] + turn.imaginary[i] * by->real[i];
    }
    return next;
}

void patch_maker_cut(PatchMaker *maker, MicSet mics, const Vec3 *directions, int count,
                     Patch *patches) {
    Turn firsts[MAX_MICS], turns[MAX_MICS];
    int chosen[MAX_MICS], mic_count = 0;
    for (int mic = 0; mic < maker->spectra->mic_count; mic++) {
        if (mics >> mic & 1) {
            firsts[mic_count] = turns[mic_count] =
                first_turn(maker->offsets[mic], directions, count);
            chosen[mic_count++] = mic;
        }
    }
    memset(maker->sums, 0, sizeof maker->sums);
    for (int bin = 0; bin < BINS; bin++) {
        SIMD_CALL(patch_add_bin)(maker, bin, chosen, turns, mic_count, count);
        for (int i = 0; i < mic_count; i++)
            turns[i] = turn_on(turns[i], &firsts[i]);
    }
    for (int i = 0; i < count || i == 0; i++)
        SIMD_CALL(patch_fill)(maker, i, &patches[i]);
}
