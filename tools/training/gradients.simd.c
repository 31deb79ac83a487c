#include "tools/training/gradients.h"

#include "node/cross_lanes.h"
#include "node/steered/mask_lanes.h"

void SIMD(correlation_backward)(const Spectrum *first, const Spectrum *second,
                                const LagTable *table, const float *by_out, float *by_weights) {
    float by_real[GROUPS], by_imaginary[GROUPS];
    for (int band = 0; band < BANDS; band++) {
        float even[HALF_LAGS], odd[HALF_LAGS];
        for (int lag = 0; lag < HALF_LAGS; lag++) {
            float near = by_out[lag * CHANNELS + band],
                  far = by_out[(LAGS - 1 - lag) * CHANNELS + band];
            even[lag] = near + far;
            odd[lag] = near - far;
        }
        for (int group = band * BAND_GROUPS; group < (band + 1) * BAND_GROUPS; group++) {
            Lanes real = {0}, imaginary = {0};
            for (int lag = 0; lag < HALF_LAGS; lag += LANES) {
                real += lanes_load(even + lag) * lanes_load(&table->cosine[group][lag]);
                imaginary += lanes_load(odd + lag) * lanes_load(&table->sine[group][lag]);
            }
            by_real[group] = lanes_sum(real);
            by_imaginary[group] = lanes_sum(imaginary);
        }
    }
    for (int at = 0; at < STEP_BINS; at += LANES) {
        ComplexLanes cross = complex_cross(spectrum_lanes(first, at), spectrum_lanes(second, at));
        lanes_store(by_weights + at, lanes_load(by_weights + at) +
                                         cross.real * lanes_load(by_real + at % GROUPS) +
                                         cross.imaginary * lanes_load(by_imaginary + at % GROUPS));
    }
}

INLINE void add_to(float *sums, ptrdiff_t entry, Lanes value) {
    lanes_store(sums + entry * SIMD_WIDTH, lanes_load(sums + entry * SIMD_WIDTH) + value);
}

INLINE void unit_backward(const float *layers, const float *cues, ptrdiff_t unit, int group,
                          const Lanes *hidden, const Lanes *by_out, float *by_layers,
                          float *by_context) {
    ptrdiff_t row = unit * BIN_LAYER_ROW;
    Lanes by_hidden[MEMBERS], by_factor = {0}, total = {0};
    UNROLL for (int member = 0; member < MEMBERS; member++) {
        Lanes passed = lanes_select(hidden[member] > 0, by_out[member], lanes_all(0));
        by_factor += passed * hidden[member];
        total += by_hidden[member] = passed * layers[row + BIN_CUES];
    }
    add_to(by_layers, row + BIN_CUES, by_factor);
    lanes_store(by_context + unit * GROUPS + group, total);
    UNROLL for (ptrdiff_t cue = 0; cue < BIN_CUES; cue++) {
        Lanes sum = {0};
        UNROLL for (ptrdiff_t member = 0; member < MEMBERS; member++) {
            sum += by_hidden[member] * lanes_load(cues + cue * BINS + member * GROUPS + group);
        }
        add_to(by_layers, row + cue, sum);
    }
}

void SIMD(mask_bins_backward)(const float *layers, const float *cues, const float *context,
                              const float *weights, const float *by_weights, float *by_layers,
                              float *by_context) {
    for (int group = 0; group < GROUPS; group += LANES) {
        Lanes by_out[MEMBERS], hidden[2][MEMBERS];
        for (int member = 0; member < MEMBERS; member++) {
            int at = member * GROUPS + group;
            by_out[member] =
                lanes_load(by_weights + at) * (1 - lanes_exp(-lanes_load(weights + at)));
            add_to(by_layers, (ptrdiff_t)MASK_WIDTH * BIN_LAYER_ROW, by_out[member]);
        }
        for (ptrdiff_t unit = 0; unit < MASK_WIDTH; unit += 2) {
            mask_hidden(layers, cues, context, unit, 2, group, hidden);
            UNROLL for (int i = 0; i < 2; i++) {
                unit_backward(layers, cues, unit + i, group, hidden[i], by_out, by_layers,
                              by_context);
            }
        }
    }
}

void SIMD(gate_backward)(const float *input, const float *old_state, const float *by_state,
                         float *carried, float *by_input, int rows, int width) {
    for (ptrdiff_t row = 0; row < rows; row++) {
        for (int i = 0; i < width; i += LANES) {
            ptrdiff_t at = row * width + i, gate_at = at + row * width;
            Lanes total = lanes_load(carried + at) + lanes_load(by_state + at);
            Lanes gate = lanes_sigmoid(lanes_load(input + gate_at));
            Lanes change = lanes_load(input + gate_at + width) - lanes_load(old_state + at);
            lanes_store(by_input + gate_at, total * change * gate * (1 - gate));
            lanes_store(by_input + gate_at + width, total * gate);
            lanes_store(carried + at, total * (1 - gate));
        }
    }
}
