#include "node/paper/norm.h"

#include <math.h>
#include <stdio.h>

#define NORM_EPSILON 1e-5 // PyTorch's.

enum { WEIGHT, BIAS, SCALE, SHIFT, MEAN, VARIANCE, PARTS };

bool norm_fold(const Tensors *tensors, const char *prefix, const int shape[4], float *weights,
               float *bias, Error *error) {
    static const char *const names[PARTS] = {"conv.weight", "conv.bias",       "bn.weight",
                                             "bn.bias",     "bn.running_mean", "bn.running_var"};
    const float *parts[PARTS];
    for (int part = 0; part < PARTS; part++) {
        char key[64];
        snprintf(key, sizeof key, "%s.%s", prefix, names[part]);
        parts[part] = tensors_bind(tensors, key, part == WEIGHT ? 4 : 1, shape, error);
        if (!parts[part])
            return false;
    }
    for (int c = 0, size = shape[1] * shape[2] * shape[3]; c < shape[0]; c++) {
        if (parts[VARIANCE][c] < 0)
            return error_set(error, "the model's batch norm in '%s' has a negative variance",
                             prefix);
        float scale = parts[SCALE][c] / (float)sqrt(parts[VARIANCE][c] + NORM_EPSILON);
        bias[c] = (parts[BIAS][c] - parts[MEAN][c]) * scale + parts[SHIFT][c];
        for (int i = c * size; i < (c + 1) * size; i++)
            weights[i] = parts[WEIGHT][i] * scale;
    }
    return true;
}
