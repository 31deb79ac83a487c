#include "tools/teaching/parameters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/tensors_save.h"

typedef char TensorName[48];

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

static const char *name_tensor(TensorName name, const ClassNetwork *network, int layer,
                               const char *part) {
    snprintf(name, sizeof(TensorName), "%s.%s", network->shapes[layer].name, part);
    return name;
}

static void copy_tensor(float *values, const Tensor *tensor) {
    memcpy(values, tensor->values, tensor->count * sizeof *values);
}

void parameters_start(Parameters *parameters, const ClassNetwork *network, const Model *base,
                      Random *random) {
    for (int i = 0; i < CLASS_LAYERS - 1; i++) {
        const LayerParameters *layer = &parameters->layers[i];
        TensorName name;
        if (base->classes.count) {
            copy_tensor(layer->weights,
                        tensors_find(base->tensors, name_tensor(name, network, i, "weight")));
            copy_tensor(layer->bias,
                        tensors_find(base->tensors, name_tensor(name, network, i, "bias")));
        } else {
            for (int k = 0; k < layer->rows * layer->columns; k++)
                layer->weights[k] = (float)(random_normal(random) * sqrt(1.0 / layer->columns));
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

// Those of the locating networks. Returns how many.
static int list_kept(const Tensors *tensors, NamedTensor *list) {
    int count = tensors_list(tensors, list), kept = 0;
    for (int i = 0; i < count; i++)
        if (strncmp(list[i].name, CLASS_TENSORS, strlen(CLASS_TENSORS)) != 0)
            list[kept++] = list[i];
    return kept;
}

bool parameters_save(const Parameters *parameters, const ClassNetwork *network,
                     const ClassNames *classes, const Model *base, const char *path, Error *error) {
    TensorName names[CLASS_LAYERS][2];
    NamedTensor *tensors = NEW(NamedTensor, MAX_TENSORS + 2 * CLASS_LAYERS);
    int count = list_kept(base->tensors, tensors);
    for (int i = 0; i < CLASS_LAYERS; i++) {
        const LayerParameters *layer = &parameters->layers[i];
        int outputs = network->shapes[i].out.channels;
        Tensor weights = {
            2, {outputs, layer->columns}, (size_t)outputs * layer->columns, layer->weights};
        tensors[count++] = (NamedTensor){name_tensor(names[i][0], network, i, "weight"), weights};
        tensors[count++] = (NamedTensor){name_tensor(names[i][1], network, i, "bias"),
                                         {1, {outputs}, outputs, layer->bias}};
    }
    char list[MAX_CLASSES * MAX_CLASS_NAME];
    for (int i = 0, used = 0; i < classes->count; i++)
        used += snprintf(list + used, sizeof list - used, "%s%s", i ? "," : "", classes->names[i]);
    const char *family = model_family_name(base->family);
    const char *settings[] = {"family", family, "format", MODEL_FORMAT, "classes", list, NULL};
    bool ok = tensors_save(path, tensors, count, settings, error);
    free(tensors);
    return ok;
}
