// Sample rate conversion, by soxr. Output sample n is the sound at n / to_rate seconds: the
// filter's delay is taken out. It is flat to 7/8 of the lower Nyquist frequency, and a sample
// depends on at most 8 ms of later input.
#pragma once

#include <stdint.h>

#include "common/error.h"

enum { MIN_RATE = 8000, MAX_RATE = 384000 };

typedef struct Resampler Resampler;

// Refuses a rate outside the limits.
bool resampler_check_rate(int rate, Error *error);
Resampler *resampler_create(int from_rate, int to_rate, int channels, Error *error);
void resampler_destroy(Resampler *resampler);

// Takes all `count` samples of each row of `in`, and returns how many it wrote to each row of
// `out`. What exceeds `room` comes with the next call. `in` is NULL once the input has ended.
int resampler_run(Resampler *resampler, float *const *in, int count, float *const *out, int room);
// A whole clip of one channel at once. The caller frees the result.
float *resampler_run_whole(float *clip, int length, int from_rate, int to_rate, int64_t *count,
                           Error *error);
