#include "tools/calibration/cholesky.h"

#include <math.h>
#include <string.h>

// Rounding can leave a pivot of an almost singular matrix below zero.
#define LEAST_PIVOT 1e-9

static double dot(const double *a, const double *b, int count) {
    double sums[4] = {0};
    int i = 0;
    for (; i + 4 <= count; i += 4)
        for (int k = 0; k < 4; k++)
            sums[k] += a[i + k] * b[i + k];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

void cholesky_factor(double *matrix, int size) {
    for (int i = 0; i < size; i++) {
        double *row = matrix + i * size;
        for (int j = 0; j < i; j++)
            row[j] = (row[j] - dot(row, matrix + j * size, j)) / matrix[j * size + j];
        row[i] = sqrt(fmax(row[i] - dot(row, row, i), LEAST_PIVOT));
    }
}

void cholesky_solve(const double *factor, int size, double *vector) {
    for (int i = 0; i < size; i++)
        vector[i] = (vector[i] - dot(factor + i * size, vector, i)) / factor[i * size + i];
    for (int i = size - 1; i >= 0; i--) {
        const double *row = factor + i * size;
        double value = vector[i] /= row[i];
        for (int j = 0; j < i; j++)
            vector[j] -= row[j] * value;
    }
}

void cholesky_invert(const double *factor, int size, double *inverse) {
    memset(inverse, 0, (size_t)size * size * sizeof *inverse);
    for (int i = 0; i < size; i++) {
        inverse[i * size + i] = 1;
        cholesky_solve(factor, size, inverse + i * size);
    }
}
