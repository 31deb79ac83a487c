// From a compact pair's curve over its lags to a function on the sphere. The curve is fitted with
// Legendre polynomials; times the harmonics of the pair's axis, those add exactly across pairs.
#pragma once

#include "common/dense.h"
#include "common/harmonics.h"
#include "node/correlation.h"

// The harmonics of a pair's axis, by order and then degree.
typedef struct {
    float values[2 * DEGREES - 1][DEGREES];
} Axis;

typedef struct {
    Dense fit;
    _Alignas(64) Axis sum;
} Steering;

void axis_init(Axis *axis, Vec3 span);
void steering_init(Steering *steering);
void steering_release(Steering *steering);

void steering_add(Steering *steering, const Axis *axis, const float curve[LAGS], float gain);
// Gives the sum so far, times `gain`, and starts a new one.
void steering_finish(Steering *steering, float gain, float harmonics[HARMONICS]);

SIMD_DECLARE(void, axis_accumulate,
             (const Axis *axis, const float *degrees, float gain, Axis *sum));
