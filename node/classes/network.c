#include "node/classes/network.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/softmax.h"

enum { HIDDEN = 64 };

static const struct {
    int frames, bands, stride, channels;
} KERNELS[CLASS_CONVOLUTIONS] = {{4, 4, 2, 16}, {3, 3, 2, 32}, {3, 3, 2, 64}, {3, 5, 1, 128}};

static ClassLayer convolution(int index, Extent in) {
    int frames = KERNELS[index].frames, bands = KERNELS[index].bands;
    int stride = KERNELS[index].stride;
    Extent out = {(in.frames - frames) / stride + 1, (in.bands - bands) / stride + 1,
                  KERNELS[index].channels};
    return (ClassLayer){in, out, frames, bands, stride, .inputs = frames * bands * in.channels};
}

void class_network_init(ClassNetwork *network, int classes) {
    *network = (ClassNetwork){0};
    ClassLayer *shapes = network->shapes;
    Extent in = {PATCH_FRAMES, PATCH_BANDS, PATCH_CHANNELS};
    for (int i = 0; i < CLASS_CONVOLUTIONS; in = shapes[i++].out)
        shapes[i] = convolution(i, in);
    shapes[CLASS_POOLED] = (ClassLayer){in, {1, 1, HIDDEN}, .inputs = 2 * in.bands * in.channels};
    shapes[CLASS_POOLED + 1] =
        (ClassLayer){{1, 1, HIDDEN}, {1, 1, classes + 1}, 1, 1, 1, .inputs = HIDDEN};
    for (int i = 0; i < CLASS_LAYERS; i++)
        snprintf(shapes[i].name, sizeof shapes[i].name, CLASS_TENSORS "layer%d", i + 1);
}

bool class_network_bind(ClassNetwork *network, const Tensors *tensors, int classes, Error *error) {
    class_network_init(network, classes);
    for (int i = 0; i < CLASS_LAYERS; i++) {
        const ClassLayer *shape = &network->shapes[i];
        if (!dense_bind(&network->layers[i], tensors, shape->name, shape->out.channels,
                        shape->inputs, error))
            return false;
    }
    return true;
}

void class_network_release(ClassNetwork *network) {
    dense_release_all(network->layers, CLASS_LAYERS);
}

void class_pass_init(ClassPass *pass, const ClassNetwork *network, int patches) {
    for (int i = 0; i < CLASS_LAYERS; i++) {
        const ClassLayer *shape = &network->shapes[i];
        size_t rows = (size_t)patches * class_layer_places(shape);
        pass->rows[i] = NEW(float, rows * shape->inputs);
        pass->outputs[i] = NEW(float, rows *simd_round_up(shape->out.channels));
    }
}

void class_pass_release(ClassPass *pass) {
    for (int i = 0; i < CLASS_LAYERS; i++) {
        free(pass->rows[i]);
        free(pass->outputs[i]);
    }
}

void class_network_run(const ClassNetwork *network, const Patch *patches, int count,
                       ClassPass *pass) {
    const float *input = (const float *)patches;
    for (int i = 0; i < CLASS_LAYERS; input = pass->outputs[i++]) {
        const ClassLayer *shape = &network->shapes[i];
        if (i == CLASS_POOLED)
            SIMD_CALL(class_layer_pool)(shape, input, count, pass->rows[i]);
        else
            SIMD_CALL(class_layer_gather)(shape, input, count, pass->rows[i]);
        Product product = dense_product(&network->layers[i], pass->rows[i], shape->inputs,
                                        count * class_layer_places(shape), pass->outputs[i]);
        product.rectify = i < CLASS_LAYERS - 1;
        SIMD_CALL(product_compute)(&product);
    }
}

void class_pass_log_probabilities(const ClassPass *pass, const ClassNetwork *network, int patch,
                                  float *values) {
    const Dense *last = &network->layers[CLASS_LAYERS - 1];
    log_softmax(pass->outputs[CLASS_LAYERS - 1] + (ptrdiff_t)patch * last->columns, last->outputs,
                values);
}
