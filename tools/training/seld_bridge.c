#include "tools/training/seld_bridge.h"

#include <stdlib.h>
#include <string.h>

#include "common/audio_file.h"
#include "common/memory.h"

void seld_bridge_features(const float *audio, int clips, int mic_count, int frames, bool logarithm,
                          const float *mean, const float *scale, float *out) {
    SeldFeatures *features = seld_features_create(mic_count, logarithm, mean, scale);
    ptrdiff_t inputs = 2L * mic_count, stride = frames * inputs;
    for (int clip = 0; clip < clips; clip++, out += SELD_BINS * stride) {
        const float *mics[MAX_MICS];
        for (int mic = 0; mic < mic_count; mic++, audio += (frames + 1L) * SELD_HOP)
            mics[mic] = audio;
        for (int frame = 0; frame < frames; frame++)
            seld_features_compute(features, mics, frame * SELD_HOP, out + frame * inputs, stride);
    }
    seld_features_destroy(features);
}

static float *read_mics(const SiteNode *node, AudioFile *file, const AudioFormat *format,
                        Error *error) {
    bool suits = format->rate == SAMPLE_RATE && format->frames && format->frames <= INT32_MAX;
    for (int mic = 0; mic < node->mic_count; mic++)
        suits = suits && node->channels[mic] < format->channels;
    if (!suits) {
        error_set(error, "%s lacks its site's channels at %d Hz", node->file, SAMPLE_RATE);
        return NULL;
    }
    float *frames = NEW(float, format->frames * format->channels), *mics = NULL;
    if (audio_file_read(file, frames, (int)format->frames, error) >= 0)
        mics = NEW(float, format->frames * node->mic_count);
    for (int mic = 0; mics && mic < node->mic_count; mic++)
        for (int64_t i = 0; i < format->frames; i++)
            mics[mic * format->frames + i] = frames[i * format->channels + node->channels[mic]];
    free(frames);
    return mics;
}

float *seld_bridge_recording(const char *path, SceneRecording *recording, Error *error) {
    Site *site = site_load(path, error);
    if (!site)
        return NULL;
    const SiteNode *node = site->nodes;
    AudioFormat format = {0};
    AudioFile *file = NULL;
    if (site->node_count == 1 && !site->has_room && node->file)
        file = audio_file_open(node->file, &format, error);
    else
        error_set(error, "%s: SELDnet needs one node with a file, and no room", path);
    float *mics = file ? read_mics(node, file, &format, error) : NULL;
    *recording = (SceneRecording){.samples = format.frames,
                                  .mic_count = node->mic_count,
                                  .ambisonic = node->ambisonic,
                                  .rotation = node->rotation};
    memcpy(recording->mics, node->mics, sizeof node->mics);
    audio_file_close(file);
    site_destroy(site);
    return mics;
}

static void copy_input(Convolution *convolution, const float *input, ptrdiff_t clip) {
    const ConvolutionShape *shape = &convolution->shape;
    ptrdiff_t row = (ptrdiff_t)shape->capacity * shape->inputs;
    for (ptrdiff_t bin = 0; bin < shape->bins; bin++)
        memcpy(convolution_input(convolution) + bin * convolution->stride,
               input + (clip * shape->bins + bin) * row, row * sizeof *input);
}

static ptrdiff_t output_size(const ConvolutionShape *shape) {
    return (ptrdiff_t)shape->bins / shape->pool * shape->capacity * shape->channels;
}

void seld_bridge_convolve(const ConvolutionShape *shape, const float *weights, const float *input,
                          int clips, float *out, int32_t *winners) {
    Convolution *convolution = convolution_create(*shape, weights, NULL);
    for (int clip = 0; clip < clips; clip++) {
        copy_input(convolution, input, clip);
        convolution_apply(convolution, shape->capacity, true, out + clip * output_size(shape),
                          (ptrdiff_t)shape->capacity * shape->channels,
                          winners + clip * output_size(shape));
    }
    convolution_destroy(convolution);
}

void seld_bridge_convolve_backward(const ConvolutionShape *shape, int clips, const float *weights,
                                   const float *input, const int32_t *winners, const float *by_out,
                                   float *by_weights, float *by_input) {
    Convolution *convolution = convolution_create(*shape, NULL, NULL);
    ptrdiff_t stride = convolution->stride, row = (ptrdiff_t)shape->capacity * shape->inputs;
    float *by_padded = by_input ? NEW(float, (shape->bins + 2) * stride) : NULL;
    for (int clip = 0; clip < clips; clip++) {
        copy_input(convolution, input, clip);
        SIMD_CALL(convolution_backward)
        (convolution, weights, winners + clip * output_size(shape),
         by_out + clip * output_size(shape), by_weights, by_padded);
        for (int bin = 1; by_input && bin <= shape->bins; bin++, by_input += row) {
            memcpy(by_input, by_padded + bin * stride + shape->inputs, row * sizeof *by_input);
            memset(by_padded + bin * stride, 0, stride * sizeof *by_padded);
        }
    }
    free(by_padded);
    convolution_destroy(convolution);
}

// The layer as it stands before `frame`.
static Recurrent sweep_layer(const Sweep *sweep, ptrdiff_t frame) {
    ptrdiff_t size = (ptrdiff_t)sweep->clips * sweep->width;
    return (Recurrent){.width = sweep->width,
                       .streams = sweep->clips,
                       .input_gates = sweep->input_gates + 3 * frame * size,
                       .state_gates = sweep->state_gates + 3 * frame * size,
                       .state = sweep->states + frame * size};
}

void seld_bridge_sweep(const Sweep *sweep) {
    ptrdiff_t size = (ptrdiff_t)sweep->clips * sweep->width;
    Dense from_state;
    dense_init(&from_state, 3 * sweep->width, sweep->width, sweep->weights, sweep->bias);
    memset(sweep->states, 0, size * sizeof(float));
    for (int frame = 0; frame < sweep->frames; frame++) {
        Recurrent layer = sweep_layer(sweep, frame);
        dense_apply(&from_state, layer.state, sweep->width, sweep->clips, layer.state_gates);
        layer.state = memcpy(layer.state + size, layer.state, size * sizeof(float));
        SIMD_CALL(recurrent_update)(&layer);
    }
    dense_release(&from_state);
}

void seld_bridge_sweep_backward(const Sweep *sweep, const float *by_states) {
    ptrdiff_t width = sweep->width, size = sweep->clips * width;
    float *carried = NEW(float, size), *transposed = NEW(float, 3 * width * width);
    for (ptrdiff_t gate = 0; gate < 3 * width; gate++)
        for (ptrdiff_t unit = 0; unit < width; unit++)
            transposed[unit * 3 * width + gate] = sweep->weights[gate * width + unit];
    Dense to_state;
    dense_init(&to_state, sweep->width, 3 * sweep->width, transposed, NULL);
    for (int frame = sweep->frames - 1; frame >= 0; frame--) {
        Recurrent layer = sweep_layer(sweep, frame);
        SIMD_CALL(recurrent_backward)(&layer, by_states + frame * size, carried);
        Product product =
            dense_product(&to_state, layer.state_gates, 3 * width, sweep->clips, carried);
        product.start = carried;
        product.start_stride = width;
        SIMD_CALL(product_compute)(&product);
    }
    dense_release(&to_state);
    free(carried);
    free(transposed);
}
