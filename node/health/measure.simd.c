#include "node/health/measure.h"

#include "common/lanes.h"

Loudness SIMD(measure_loudness)(const float *chunk) {
    // Two sets of sums halve the wait for each addition.
    Lanes sums[2] = {0}, squares[2] = {0}, peaks[2] = {0};
    float offset = chunk[0];
    for (const float *at = chunk; at < chunk + HEALTH_CHUNK;) {
        UNROLL for (int k = 0; k < 2; k++, at += LANES) {
            Lanes sample = lanes_load(at), centred = sample - offset;
            sums[k] += centred;
            squares[k] += centred * centred;
            peaks[k] = lanes_max(peaks[k], lanes_abs(sample));
        }
    }
    float mean = lanes_sum(sums[0] + sums[1]) / HEALTH_CHUNK;
    Loudness loudness = {lanes_sum(squares[0] + squares[1]) / HEALTH_CHUNK - mean * mean, 0};
    Lanes peak = lanes_max(peaks[0], peaks[1]);
    for (int lane = 0; lane < LANES; lane++)
        loudness.peak = peak[lane] > loudness.peak ? peak[lane] : loudness.peak;
    return loudness;
}

float SIMD(measure_product)(const float *a, const float *b, int count) {
    Lanes sum = {0};
    for (int i = 0; i < count; i += LANES)
        sum += lanes_load(a + i) * lanes_load(b + i);
    return lanes_sum(sum);
}

INLINE Lanes load_changes(const float *samples) {
    return lanes_load(samples + 1) - lanes_load(samples);
}

float SIMD(measure_change_product)(const float *a, const float *b, int count) {
    Lanes sum = {0};
    for (int i = 0; i < count; i += LANES)
        sum += load_changes(a + i) * load_changes(b + i);
    return lanes_sum(sum);
}

float SIMD(measure_change_residue)(const float *a, const float *b, float gain, int count) {
    Lanes sum = {0};
    for (int i = 0; i < count; i += LANES) {
        Lanes residue = load_changes(a + i) - gain * load_changes(b + i);
        sum += residue * residue;
    }
    return lanes_sum(sum);
}

int SIMD(measure_flat_tops)(const float *samples, int count, float rail) {
    int whole = (count - 1) / SIMD_WIDTH * SIMD_WIDTH;
    Lanes highs = lanes_all(rail), lows = lanes_all(-rail);
    for (int at = 0; at < whole; at += SIMD_WIDTH) {
        Lanes high = lanes_load(samples + at), low = high;
        UNROLL for (int i = LANES; i < SIMD_WIDTH; i += LANES) {
            high = lanes_max(high, lanes_load(samples + at + i));
            low = lanes_min(low, lanes_load(samples + at + i));
        }
        highs = lanes_max(highs, high);
        lows = lanes_min(lows, low);
    }
    float high = rail, low = -rail;
    for (int lane = 0; lane < LANES; lane++) {
        high = highs[lane] > high ? highs[lane] : high;
        low = lows[lane] < low ? lows[lane] : low;
    }
    IntLanes flat = {0};
    for (const float *at = samples; at < samples + whole;) {
        UNROLL for (int i = 0; i < STRIP; i++, at += LANES) {
            Lanes sample = lanes_load(at);
            flat -= (sample == lanes_load(at + 1)) & ((sample == high) | (sample == low));
        }
    }
    return (int)lanes_sum(__builtin_convertvector(flat, Lanes));
}
