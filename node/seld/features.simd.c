#include "node/seld/features.h"

#include "common/lanes.h"

#define LOG_FLOOR 1e-4F // About the magnitude that rounding to 16 bits leaves in a bin.

// Within 4e-7, where lanes_atan2 would use up all of the tolerance against PyTorch. Zero gives 0.
INLINE Lanes phase_of(Lanes real, Lanes imaginary) {
    Lanes across = lanes_abs(imaginary), along = lanes_abs(real);
    Lanes low = lanes_min(across, along), high = lanes_max(across, along) + 1e-30F;
    // From the nearest axis or diagonal, the angle is small enough for Taylor's series.
    IntLanes diagonal = low > high * (float)(M_SQRT2 - 1);
    Lanes t = lanes_select(diagonal, low - high, low) / lanes_select(diagonal, low + high, high);
    Lanes series = lanes_all(1.0F / 15);
    UNROLL for (int power = 13; power > 0; power -= 2) series =
        1.0F / (float)power - t * t * series;
    Lanes angle = t * series + lanes_select(diagonal, lanes_all((float)M_PI_4), lanes_all(0));
    angle = lanes_select(across > along, (float)M_PI_2 - angle, angle);
    angle = lanes_select(real < 0, (float)M_PI - angle, angle);
    return lanes_select(imaginary < 0, -angle, angle);
}

void SIMD(seld_features_polar)(const float *bins, bool logarithm, float *magnitudes,
                               float *phases) {
    for (ptrdiff_t bin = 0; bin < SELD_BINS; bin += 4) {
        Quad low = quad_load(bins + 2 * bin), high = quad_load(bins + 2 * bin + 4);
        quad_store(magnitudes + bin, __builtin_shufflevector(low, high, 0, 2, 4, 6));
        quad_store(phases + bin, __builtin_shufflevector(low, high, 1, 3, 5, 7));
    }
    for (int bin = 0; bin < SELD_BINS; bin += LANES) {
        Lanes real = lanes_load(magnitudes + bin), imaginary = lanes_load(phases + bin);
        Lanes magnitude = lanes_sqrt(real * real + imaginary * imaginary);
        lanes_store(magnitudes + bin, logarithm ? lanes_log(magnitude + LOG_FLOOR) : magnitude);
        lanes_store(phases + bin, phase_of(real, imaginary));
    }
}

void SIMD(seld_features_standardise)(float *values, const float *mean, const float *scale,
                                     int count) {
    for (int i = 0; i < count; i += LANES)
        lanes_store(values + i,
                    (lanes_load(values + i) - lanes_load(mean + i)) * lanes_load(scale + i));
}
