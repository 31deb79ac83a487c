#include "tools/training/bridge.h"

#include <stdlib.h>
#include <string.h>

#include "common/gate.h"
#include "common/memory.h"
#include "node/steered/onsets.h"
#include "tools/training/gradients.h"

enum { BIN_LAYERS = MASK_WIDTH * BIN_LAYER_ROW, CONTEXT = MASK_WIDTH * GROUPS };

void bridge_features(const float *audio, int mic_count, int samples, int steps, float aperture,
                     Cues *cues, Spectrum *spectra) {
    Spectra *current[RESOLUTIONS];
    for (int i = 0; i < RESOLUTIONS; i++)
        current[i] = spectra_create(i, mic_count);
    float ones[STEP_BINS];
    for (int i = 0; i < STEP_BINS; i++)
        ones[i] = 1;
    CueHistory *history = NEW(CueHistory, 1);
    history->aperture = aperture;
    Window window = {.valid = STEP_SPAN, .usable = (MicSet)((1ULL << mic_count) - 1)};
    for (ptrdiff_t step = 0; step < steps; step++) {
        for (ptrdiff_t mic = 0; mic < mic_count; mic++)
            window.mics[mic] = audio + mic * samples + step * STEP_SAMPLES;
        for (int i = 0; i < RESOLUTIONS; i++)
            spectra_compute(current[i], &window, STEP_SPAN);
        for (int frame = 0; frame < STEP_FRAMES; frame++)
            SIMD_CALL(cues_compute)(history, current, window.usable, frame, cues++);
        for (int i = 0; i < RESOLUTIONS; i++, spectra += mic_count) {
            spectra_whiten(current[i], ones);
            memcpy(spectra, current[i]->mics, mic_count * sizeof *spectra);
        }
    }
    free(history);
    for (int i = 0; i < RESOLUTIONS; i++)
        spectra_destroy(current[i]);
}

static float *frame_weights(Weights *weights, int frame, ptrdiff_t resolution) {
    return weights[frame / STEP_FRAMES][resolution] + (ptrdiff_t)(frame % STEP_FRAMES) * BINS;
}

void bridge_bins_forward(const float *layers, const float *bias, const Cues *cues,
                         const float *context, int steps, Weights *weights) {
    for (int frame = 0; frame < steps * STEP_FRAMES; frame++)
        for (ptrdiff_t i = 0; i < RESOLUTIONS; i++, context += CONTEXT)
            SIMD_CALL(mask_weigh_bins)
    (layers + i * BIN_LAYERS, bias[i], (const float *)cues[frame].bins[i], context,
     frame_weights(weights, frame, i));
}

void bridge_bins_backward(const float *layers, const Cues *cues, const float *context, int steps,
                          Weights *weights, Weights *by_weights, float *by_layers,
                          float *by_context) {
    for (int frame = 0; frame < steps * STEP_FRAMES; frame++)
        for (ptrdiff_t i = 0; i < RESOLUTIONS; i++, context += CONTEXT, by_context += CONTEXT)
            SIMD_CALL(mask_bins_backward)
    (layers + i * BIN_LAYERS, (const float *)cues[frame].bins[i], context,
     frame_weights(weights, frame, i), frame_weights(by_weights, frame, i),
     by_layers + i * (BIN_LAYERS + 1) * SIMD_WIDTH, by_context);
}

void bridge_wide_features(const float *audio, int samples, int steps, int bins, float *out) {
    Onsets *onsets = onsets_create(2);
    for (int step = 0; step < steps; step++, audio += STEP_SAMPLES) {
        Window window = {.mics = {audio, audio + samples}, .valid = STEP_SPAN, .usable = 3};
        onsets_step(onsets, &window, STEP_SPAN);
        onsets_correlate(onsets, &(Curve){{0, 1}, bins},
                         out + (ptrdiff_t)step * bins * WIDE_CHANNELS);
    }
    onsets_destroy(onsets);
}

void bridge_correlate(const Spectrum *spectra, int mic_count, int steps, const Pair *pairs,
                      const double *spacings, int pair_count, Weights *weights, float *correlations,
                      bool backward) {
    LagTable *tables = NEW(LagTable, RESOLUTIONS * pair_count);
    Spectrum *weighed = NEW(Spectrum, mic_count);
    static const float gains[BANDS] = {1, 1, 1, 1, 1, 1, 1, 1};
    for (int i = 0; i < RESOLUTIONS * pair_count; i++)
        lag_table_init(&tables[i], i / pair_count, spacings[i % pair_count]);
    for (ptrdiff_t step = 0; step < steps; step++) {
        for (ptrdiff_t k = 0; k < RESOLUTIONS; k++, spectra += mic_count) {
            for (int mic = 0; !backward && mic < mic_count; mic++) {
                weighed[mic] = spectra[mic];
                SIMD_CALL(spectrum_whiten)(&weighed[mic], weights[step][k]);
            }
            for (int i = 0; i < pair_count; i++) {
                const Spectrum *mics = backward ? spectra : weighed;
                const Spectrum *first = &mics[pairs[i].first], *second = &mics[pairs[i].second];
                const LagTable *table = &tables[k * pair_count + i];
                float *out = correlations + (step * pair_count + i) * LAGS * CHANNELS + k * BANDS;
                if (backward)
                    SIMD_CALL(correlation_backward)(first, second, table, out, weights[step][k]);
                else
                    SIMD_CALL(correlation_compute)
                (first, second, table, gains, out);
            }
        }
    }
    free(weighed);
    free(tables);
}

void bridge_gate_forward(const float *input, float *states, int steps, int rows, int width) {
    ptrdiff_t size = (ptrdiff_t)rows * width;
    for (int step = 0; step < steps; step++, input += 2 * size, states += size) {
        memcpy(states + size, states, size * sizeof(float));
        SIMD_CALL(gate_update)(input, states + size, rows, width);
    }
}

void bridge_gate_backward(const float *input, const float *states, const float *by_states,
                          float *by_input, int steps, int rows, int width) {
    ptrdiff_t size = (ptrdiff_t)rows * width;
    float *carried = NEW(float, size);
    for (ptrdiff_t at = (steps - 1) * size; at >= 0; at -= size)
        SIMD_CALL(gate_backward)
    (input + 2 * at, states + at, by_states + at, carried, by_input + 2 * at, rows, width);
    free(carried);
}
