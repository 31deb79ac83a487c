// Plain row-major matrices, whose rows are a multiple of SIMD_WIDTH long.
#pragma once

#include "common/product.h"

// out = left * right + start, for `left` rows x depth and `right` depth x columns. `start` may be
// NULL or `out`.
static inline void matrix_multiply(const float *left, const float *right, const float *start,
                                   int rows, int depth, int columns, float *out) {
    Product product = {.rows = rows,
                       .depth = depth,
                       .columns = columns,
                       .left = left,
                       .left_stride = depth,
                       .right = right,
                       .right_stride = columns,
                       .panel_stride = SIMD_WIDTH,
                       .start = start,
                       .start_stride = columns,
                       .out = out,
                       .out_stride = columns};
    SIMD_CALL(product_compute)(&product);
}

// Both sizes are multiples of 4.
SIMD_DECLARE(void, matrix_transpose, (const float *matrix, int rows, int columns, float *out));
// values = keep * values + gain * other
SIMD_DECLARE(void, matrix_mix,
             (float *values, float keep, const float *other, float gain, int count));
SIMD_DECLARE(void, matrix_add_rows, (const float *matrix, int rows, int columns, float *sums));
