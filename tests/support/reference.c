#include "tests/support/reference.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/random.h"
#include "node/pipeline.h"
#include "tests/support/check.h"

static const char *with_ending(const char *stem, const char *ending) {
    static char path[1024];
    snprintf(path, sizeof path, "%s%s", stem, ending);
    return path;
}

Reference reference_load(const char *stem) {
    Reference r;
    Error error;
    r.model = model_load(&(ModelChoice){.path = with_ending(stem, ".safetensors")}, &error);
    r.site = site_load(with_ending(stem, ".yaml"), &error);
    r.expected = tensors_load(with_ending(stem, ".expected.safetensors"), &error);
    if (!r.model || !r.site || !r.expected) {
        print_error("%s\n", error.message);
        abort();
    }
    AudioFile *file = audio_file_open(r.site->nodes[0].file, &r.format, &error);
    assert_non_null(file);
    r.audio = NEW(float, r.format.frames *r.format.channels);
    assert_int_equal(audio_file_read(file, r.audio, (int)r.format.frames, &error), r.format.frames);
    audio_file_close(file);
    return r;
}

void reference_release(Reference *reference) {
    model_destroy(reference->model);
    site_destroy(reference->site);
    tensors_destroy(reference->expected);
    free(reference->audio);
}

int reference_stream(const Reference *reference, Decoder *decoder, int largest_block,
                     void (*check)(const float *vector, int step)) {
    const AudioFormat *format = &reference->format;
    Error error;
    NodePipeline *pipeline = node_pipeline_create(reference->model, reference->site, 0, SAMPLE_RATE,
                                                  format->channels, &error);
    assert_non_null(pipeline);
    const Layout *layout = node_pipeline_layout(pipeline);
    assert_true(decoder->join(decoder, 0, layout, &error));
    Random random = random_seed(largest_block, 0);
    int steps = 0;
    for (int64_t taken = 0; taken < format->frames;) {
        int count =
            1 + random_below(&random, (int)fmin(largest_block, (double)(format->frames - taken)));
        taken += node_pipeline_push(pipeline, reference->audio + taken * format->channels, count);
        if (taken == format->frames)
            node_pipeline_finish(pipeline);
        for (NodeStep step; node_pipeline_pull(pipeline, &step); steps++) {
            float vector[MAX_PLAIN];
            assert_int_equal(step.step, steps);
            assert_true(layout_unpack(layout, step.packed, step.size, vector, &error));
            check(vector, steps);
        }
    }
    node_pipeline_destroy(pipeline);
    return steps;
}
