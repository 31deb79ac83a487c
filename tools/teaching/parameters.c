#include "tools/teaching/parameters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/tensors_save.h"

typedef char TensorName[32];

void parameters_init(Parameters *parameters, const ClassNetwork *network) {
    *parameters = (Parameters){0};
    for (int i = 0; i < CLASS_LAYERS; i++) {
        LayerParameters *layer = &parameters->layers[i];
        layer->rows = simd_round_up(network->shapes[i].out.channels);
        layer->columns = network->shapes[i].inputs;
        parameters->count += layer->rows * (layer->columns + 1);
    }
    float *next = parameters->values = NEW(float, parameters->count);
    for (LayerParameters *layer = parameters->layers; layer < parameters->layers + CLASS_LAYERS;
         layer++) {
        layer->weights = next;
        layer->bias = next + (ptrdiff_t)layer->rows * layer->columns;
        next = layer->bias + layer->rows;
    }
}

void parameters_release(Parameters *parameters) {
    free(parameters->values);
}

static void copy_tensor(float *values, const Tensors *tensors, const char *layer,
                        const char *part) {
    TensorName name;
    snprintf(name, sizeof name, "%s.%s", layer, part);
    const Tensor *tensor = tensors_find(tensors, name);
    memcpy(values, tensor->values, tensor->count * sizeof *values);
}

void parameters_start(Parameters *parameters, const ClassNetwork *network, const Tensors *start,
                      Random *random) {
    for (int i = 0; i < CLASS_LAYERS - 1; i++) {
        const LayerParameters *layer = &parameters->layers[i];
        for (int k = 0; k < layer->rows * layer->columns; k++)
            layer->weights[k] = (float)(random_normal(random) * sqrt(1.0 / layer->columns));
        if (start) {
            copy_tensor(layer->weights, start, network->shapes[i].name, "weight");
            copy_tensor(layer->bias, start, network->shapes[i].name, "bias");
        }
    }
}

void parameters_apply(const Parameters *parameters, ClassNetwork *network) {
    class_network_release(network);
    for (int i = 0; i < CLASS_LAYERS; i++) {
        const LayerParameters *layer = &parameters->layers[i];
        dense_init(&network->layers[i], network->shapes[i].out.channels, layer->columns,
                   layer->weights, layer->bias);
    }
}

bool parameters_save(const Parameters *parameters, const ClassNetwork *network,
                     const ClassNames *classes, const char *path, Error *error) {
    TensorName names[2 * CLASS_LAYERS];
    NamedTensor tensors[2 * CLASS_LAYERS];
    for (ptrdiff_t i = 0; i < CLASS_LAYERS; i++) {
        const LayerParameters *layer = &parameters->layers[i];
        int outputs = network->shapes[i].out.channels;
        snprintf(names[2 * i], sizeof *names, "%s.weight", network->shapes[i].name);
        snprintf(names[2 * i + 1], sizeof *names, "%s.bias", network->shapes[i].name);
        tensors[2 * i] = (NamedTensor){
            names[2 * i],
            {2, {outputs, layer->columns}, (size_t)outputs * layer->columns, layer->weights}};
        tensors[2 * i + 1] = (NamedTensor){names[2 * i + 1], {1, {outputs}, outputs, layer->bias}};
    }
    char list[MAX_CLASSES * MAX_CLASS_NAME];
    for (int i = 0, used = 0; i < classes->count; i++)
        used += snprintf(list + used, sizeof list - used, "%s%s", i ? "," : "", classes->names[i]);
    const char *settings[] = {"family",  CLASSES_FAMILY, "format", MODEL_FORMAT,
                              "classes", list,           NULL};
    return tensors_save(path, tensors, 2 * CLASS_LAYERS, settings, error);
}
