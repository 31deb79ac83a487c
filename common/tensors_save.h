// Writes what tensors_load reads.
#pragma once

#include "common/tensors.h"

// `settings` has keys and values by turns, then NULL; `checksum` is added. Replaces the file at one
// stroke.
bool tensors_save(const char *path, const NamedTensor *tensors, int count,
                  const char *const *settings, Error *error);
