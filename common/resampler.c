#include "common/resampler.h"

#include <assert.h>
#include <soxr.h>
#include <stdlib.h>

#include "common/memory.h"

struct Resampler {
    soxr_t soxr;
};

bool resampler_check_rate(int rate, Error *error) {
    if (rate >= MIN_RATE && rate <= MAX_RATE)
        return true;
    return error_set(error, "the sample rate is %d Hz; it must be from %d to %d Hz", rate, MIN_RATE,
                     MAX_RATE);
}

Resampler *resampler_create(int from_rate, int to_rate, int channels, Error *error) {
    if (!resampler_check_rate(from_rate, error))
        return NULL;
    soxr_io_spec_t io = soxr_io_spec(SOXR_FLOAT32_S, SOXR_FLOAT32_S);
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_MQ, SOXR_ROLLOFF_SMALL);
    quality.passband_end = 0.875;
    // soxr holds audio back until a transform is full. Letting a little alias into the top tenth of
    // the band halves the filter, and that wait with it: from 36 ms to 19 ms at 48 kHz.
    quality.stopband_begin = 1.1;
    soxr_runtime_spec_t runtime = soxr_runtime_spec(1);
    runtime.log2_min_dft_size = 8;
    soxr_error_t failure = NULL;
    soxr_t soxr =
        soxr_create(from_rate, to_rate, (unsigned)channels, &failure, &io, &quality, &runtime);
    if (!soxr) {
        error_set(error, "cannot resample %d Hz to %d Hz: %s", from_rate, to_rate, failure);
        return NULL;
    }
    Resampler *resampler = NEW(Resampler, 1);
    resampler->soxr = soxr;
    return resampler;
}

void resampler_destroy(Resampler *resampler) {
    if (resampler)
        soxr_delete(resampler->soxr);
    free(resampler);
}

int resampler_run(Resampler *resampler, float *const *in, int count, float *const *out, int room) {
    size_t made = 0;
    soxr_error_t failure =
        soxr_process(resampler->soxr, in, (size_t)count, NULL, (void *)out, (size_t)room, &made);
    assert(!failure);
    (void)failure;
    return (int)made;
}

float *resampler_run_whole(float *clip, int length, int from_rate, int to_rate, int64_t *count,
                           Error *error) {
    Resampler *resampler = resampler_create(from_rate, to_rate, 1, error);
    if (!resampler)
        return NULL;
    int room = (int)((int64_t)length * to_rate / from_rate) + 1;
    float *out = NEW(float, room);
    int made = resampler_run(resampler, &clip, length, &out, room);
    float *rest = out + made;
    *count = made + resampler_run(resampler, NULL, 0, &rest, room - made);
    resampler_destroy(resampler);
    return out;
}
