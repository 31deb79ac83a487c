#include "tools/teaching/matrices.h"

#include "common/lanes.h"

void SIMD(matrix_transpose)(const float *matrix, int rows, int columns, float *out) {
    for (ptrdiff_t row = 0; row < rows; row += 4) {
        for (ptrdiff_t column = 0; column < columns; column += 4) {
            Quad quads[4];
            quads_load_transposed(matrix + row * columns + column, columns, quads);
            UNROLL for (int i = 0; i < 4; i++)
                quad_store(out + (column + i) * rows + row, quads[i]);
        }
    }
}

void SIMD(matrix_mix)(float *values, float keep, const float *other, float gain, int count) {
    for (int i = 0; i < count; i += LANES)
        lanes_store(values + i, keep * lanes_load(values + i) + gain * lanes_load(other + i));
}

void SIMD(matrix_add_rows)(const float *matrix, int rows, int columns, float *sums) {
    for (int column = 0; column < columns; column += LANES) {
        Lanes sum = lanes_load(sums + column);
        for (ptrdiff_t row = 0; row < rows; row++)
            sum += lanes_load(matrix + row * columns + column);
        lanes_store(sums + column, sum);
    }
}
