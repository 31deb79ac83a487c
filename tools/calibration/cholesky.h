// Symmetric positive definite systems. A matrix is `size` rows of `size` doubles.
#pragma once

// Reads the lower triangle, and replaces it with the factor.
void cholesky_factor(double *matrix, int size);
// Replaces `vector` with the solution.
void cholesky_solve(const double *factor, int size, double *vector);
void cholesky_invert(const double *factor, int size, double *inverse);
