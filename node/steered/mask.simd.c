#include "node/steered/mask.h"

#include "node/steered/mask_lanes.h"

// Hidden units whose sums stay in registers.
enum { UNITS = REGISTERS / 8 };

void SIMD(mask_weigh_bins)(const float *layers, float bias, const float *cues, const float *context,
                           float *weights) {
    for (int group = 0; group < GROUPS; group += LANES) {
        Lanes out[MEMBERS];
        UNROLL for (int member = 0; member < MEMBERS; member++) out[member] = lanes_all(bias);
        for (ptrdiff_t unit = 0; unit < MASK_WIDTH; unit += UNITS) {
            Lanes hidden[UNITS][MEMBERS];
            mask_hidden(layers, cues, context, unit, UNITS, group, hidden);
            UNROLL for (ptrdiff_t i = 0; i < UNITS; i++) {
                float factor = layers[(unit + i) * BIN_LAYER_ROW + BIN_CUES];
                UNROLL for (int member = 0; member < MEMBERS; member++) {
                    out[member] += factor * lanes_max(hidden[i][member], lanes_all(0));
                }
            }
        }
        UNROLL for (ptrdiff_t member = 0; member < MEMBERS; member++) {
            Lanes keep = lanes_load(cues + BIN_CUES * BINS + member * GROUPS + group);
            out[member] = keep * lanes_softplus(out[member]);
        }
        UNROLL for (ptrdiff_t member = 0; member < MEMBERS; member++) {
            lanes_store(weights + member * GROUPS + group, out[member]);
        }
    }
}

void SIMD(mask_normalise)(float *weights, float levels[BANDS]) {
    enum { BAND_BINS = STEP_BINS / BANDS };
    float sums[GROUPS], scales[GROUPS];
    for (int group = 0; group < GROUPS; group += LANES) {
        Lanes sum = {0};
        for (int at = group; at < STEP_BINS; at += GROUPS)
            sum += lanes_load(weights + at);
        lanes_store(sums + group, sum);
    }
    for (int band = 0; band < BANDS; band++) {
        float total = BAND_BINS;
        for (int i = 0; i < BAND_GROUPS; i++)
            total += sums[band * BAND_GROUPS + i];
        for (int i = 0; i < BAND_GROUPS; i++)
            scales[band * BAND_GROUPS + i] = 1 / total;
        levels[band] = logf(total / BAND_BINS);
    }
    for (int at = 0; at < STEP_BINS; at += LANES)
        lanes_store(weights + at, lanes_load(weights + at) * lanes_load(scales + at % GROUPS));
}
