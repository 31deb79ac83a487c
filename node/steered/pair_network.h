// P: from one pair's correlations by lag to its log-likelihood by lag. Convolutions along the lags
// and two recurrent layers; inside, a row stands for two lags. All pairs of a node share it.
#pragma once

#include "common/dense.h"

enum { PAIR_WIDTH = 32, PAIR_STATE = 16 };

typedef struct PairNetwork PairNetwork;

// From the tensors whose names start with `prefix`, for up to `most_lags` lags of `channels`
// values.
PairNetwork *pair_network_create(const Tensors *tensors, const char *prefix, int channels,
                                 int most_lags, Error *error);
// One for another thread, with the owner's weights. It must not be used after the owner is gone.
PairNetwork *pair_network_share(const PairNetwork *owner);
void pair_network_destroy(PairNetwork *network);

// How many floats of state a pair needs. They start as zeros.
int pair_network_state_size(int lags);
// Where the caller writes the next pair's correlations: a row of channels for each lag.
float *pair_network_input(PairNetwork *network);
// `lags` is even. `bias` has PAIR_WIDTH values for each two lags, and `shared` for all; or NULL.
void pair_network_step(PairNetwork *network, int lags, const float *bias, const float *shared,
                       float *state, float *curve);

// Adds `row` to each of `count` rows of `width`.
SIMD_DECLARE(void, pair_rows_add,
             (const float *rows, int count, int width, const float *row, float *out));
// The largest value in each column of rows of PAIR_STATE.
SIMD_DECLARE(void, pair_rows_peak, (const float *state, int rows, float *peak));
