// The vector type and its arithmetic, for *.simd.c files only. LANES comes from the build.
#pragma once

#include <math.h>
#include <stdint.h>

#include "common/simd.h"

typedef float Lanes __attribute__((vector_size(LANES * 4)));
typedef int32_t IntLanes __attribute__((vector_size(LANES * 4)));
typedef float LooseLanes __attribute__((vector_size(LANES * 4), aligned(4), may_alias));

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

#if LANES == 16 || defined(__aarch64__)
enum { REGISTERS = 32 };
#else
enum { REGISTERS = 16 };
#endif

// The vectors in SIMD_WIDTH floats. A core that runs instructions in order waits for every result,
// unless a loop loads a whole strip before it stores any of it.
enum { STRIP = SIMD_WIDTH / LANES };

// The few operations that the vector extension lacks, where the instruction set has them.
#if defined(__AVX512F__) && LANES == 16
#include <immintrin.h>
#define NATIVE(operation) _mm512_##operation##_ps
#elif defined(__AVX2__) && LANES == 8
#include <immintrin.h>
#define NATIVE(operation) _mm256_##operation##_ps
#elif defined(__SSE2__) && LANES == 4
#include <xmmintrin.h>
#define NATIVE(operation) _mm_##operation##_ps
#elif defined(__aarch64__)
#include <arm_neon.h>
#define NATIVE(operation) v##operation##q_f32
#endif

INLINE Lanes lanes_load(const float *values) {
    return *(const LooseLanes *)values;
}

INLINE void lanes_store(float *values, Lanes a) {
    *(LooseLanes *)values = a;
}

INLINE Lanes lanes_all(float value) {
    return value - (Lanes){0};
}

// first, first + 1, ...
INLINE Lanes lanes_numbers(int first) {
    static const float numbers[SIMD_WIDTH] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return lanes_load(numbers) + (float)first;
}

INLINE Lanes lanes_select(IntLanes condition, Lanes yes, Lanes no) {
    return (Lanes)((condition & (IntLanes)yes) | (~condition & (IntLanes)no));
}

#ifdef NATIVE
INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return NATIVE(max)(a, b);
}

INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return NATIVE(min)(a, b);
}

INLINE Lanes lanes_sqrt(Lanes a) {
    return NATIVE(sqrt)(a);
}
#else
INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return lanes_select(a > b, a, b);
}

INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return lanes_select(a < b, a, b);
}

INLINE Lanes lanes_sqrt(Lanes a) {
    for (int lane = 0; lane < LANES; lane++)
        a[lane] = sqrtf(a[lane]);
    return a;
}
#endif

INLINE Lanes lanes_abs(Lanes a) {
    return (Lanes)((IntLanes)a & INT32_MAX);
}

INLINE Lanes lanes_clamp(Lanes a, float low, float high) {
    return lanes_min(lanes_max(a, lanes_all(low)), lanes_all(high));
}

INLINE float lanes_sum(Lanes a) {
    float sum = 0;
    UNROLL for (int lane = 0; lane < LANES; lane++) sum += a[lane];
    return sum;
}

// Relative error about 3e-7, and that of rounding its argument.
INLINE Lanes lanes_exp(Lanes a) {
    Lanes octaves = lanes_clamp(a * (float)M_LOG2E, -120, 120);
    IntLanes biased = __builtin_convertvector(octaves + 127.5F, IntLanes);
    Lanes r = (octaves - __builtin_convertvector(biased - 127, Lanes)) * (float)M_LN2;
    // Taylor's series, with its last terms adjusted to spread the error over the range.
    Lanes series =
        1 +
        r * (0.9999997F + r * (0.4999915F + r * (0.1666764F + r * (0.0418979F + r * 0.0082903F))));
    return series * (Lanes)(biased << 23);
}

// For positive, normal numbers. Absolute error about 1e-7, and that of rounding the result.
INLINE Lanes lanes_log(Lanes a) {
    IntLanes octaves = ((IntLanes)a - 0x3f3504f3) >> 23; // Leaves a rest in [1/sqrt 2, sqrt 2).
    Lanes rest = (Lanes)((IntLanes)a - octaves * (1 << 23));
    Lanes s = (rest - 1) / (rest + 1), square = s * s;
    return __builtin_convertvector(octaves, Lanes) * (float)M_LN2 +
           s * (2.0000008F + square * (0.6664408F + square * 0.4151771F));
}

INLINE Lanes lanes_sigmoid(Lanes a) {
    return 1 / (1 + lanes_exp(-a));
}

INLINE Lanes lanes_tanh(Lanes a) {
    return 2 * lanes_sigmoid(2 * a) - 1;
}

#if LANES == 16
#define EACH_LANE(first, step) EIGHT_LANES(first, step), EIGHT_LANES((first) + 8 * (step), step)
#elif LANES == 8
#define EACH_LANE EIGHT_LANES
#else
#define EACH_LANE FOUR_LANES
#endif
#define EIGHT_LANES(first, step) FOUR_LANES(first, step), FOUR_LANES((first) + 4 * (step), step)
#define FOUR_LANES(first, step)                                                                    \
    (first), (first) + (step), (first) + 2 * (step), (first) + 3 * (step)

// Of the values of `a` and then `b`, every other one.
INLINE Lanes lanes_evens(Lanes a, Lanes b) {
    return __builtin_shufflevector(a, b, EACH_LANE(0, 2));
}

INLINE Lanes lanes_odds(Lanes a, Lanes b) {
    return __builtin_shufflevector(a, b, EACH_LANE(1, 2));
}

INLINE Lanes lanes_reverse(Lanes a) {
    return __builtin_shufflevector(a, a, EACH_LANE(LANES - 1, -1));
}

INLINE float lanes_highest(Lanes a) {
    UNROLL for (int left = LANES; left > 1; left /= 2) {
        a = lanes_max(lanes_evens(a, a), lanes_odds(a, a));
    }
    return a[0];
}

// Four floats whatever the instruction set, for transposing.
typedef float Quad __attribute__((vector_size(16), aligned(4), may_alias));

INLINE Quad quad_load(const float *values) {
    return *(const Quad *)values;
}

INLINE void quad_store(float *values, Quad a) {
    *(Quad *)values = a;
}

// The columns of four rows of four floats, `stride` apart.
INLINE void quads_load_transposed(const float *rows, long stride, Quad columns[4]) {
    Quad a = quad_load(rows), b = quad_load(rows + stride);
    Quad c = quad_load(rows + 2 * stride), d = quad_load(rows + 3 * stride);
    Quad low_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    Quad high_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    Quad low_cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    Quad high_cd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    columns[0] = __builtin_shufflevector(low_ab, low_cd, 0, 1, 4, 5);
    columns[1] = __builtin_shufflevector(low_ab, low_cd, 2, 3, 6, 7);
    columns[2] = __builtin_shufflevector(high_ab, high_cd, 0, 1, 4, 5);
    columns[3] = __builtin_shufflevector(high_ab, high_cd, 2, 3, 6, 7);
}

// log(1 + e^a)
INLINE Lanes lanes_softplus(Lanes a) {
    return lanes_max(a, lanes_all(0)) + lanes_log(1 + lanes_exp(-lanes_abs(a)));
}

// In [-pi, pi], within 1e-4.
INLINE Lanes lanes_atan2(Lanes y, Lanes x) {
    Lanes across = lanes_abs(y), along = lanes_abs(x);
    // The angle from the diagonal, whose tangent is in [-1, 1].
    Lanes t = (across - along) / (across + along + 1e-30F), s = t * t;
    Lanes angle =
        (float)M_PI_4 + t * (0.9992138F + s * (-0.3211750F + s * (0.1462645F - s * 0.0389865F)));
    angle = lanes_select(x < 0, (float)M_PI - angle, angle);
    return lanes_select(y < 0, -angle, angle);
}
