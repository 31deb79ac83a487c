// A convolution's weights with the batch norm that follows it folded in.
#pragma once

#include "common/tensors.h"

// From the tensors PREFIX.conv.* and PREFIX.bn.*. `weights` takes `shape`, which begins with the
// channels, and `bias` a value for each channel.
bool norm_fold(const Tensors *tensors, const char *prefix, const int shape[4], float *weights,
               float *bias, Error *error);
