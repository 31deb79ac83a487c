// A safetensors file in memory: named float32 tensors and string metadata. Immutable once parsed.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

enum { MAX_RANK = 6, MAX_TENSORS = 4096 };
enum { MAX_TENSORS_HEADER = 1 << 20, MAX_TENSORS_FILE = 256 << 20 }; // Bytes.

typedef struct {
    int rank;
    int shape[MAX_RANK];
    size_t count;
    const float *values; // Row-major and finite; owned by the Tensors.
} Tensor;

typedef struct {
    const char *name;
    Tensor tensor;
} NamedTensor;

typedef struct Tensors Tensors;

// Integer and boolean tensors, such as batch norm's counters, are passed over. Where the metadata
// has a `checksum`, it must be the CRC-32 of the data section.
Tensors *tensors_load(const char *path, Error *error);
// Keeps no pointer into `bytes`.
Tensors *tensors_parse(const void *bytes, size_t size, Error *error);
void tensors_destroy(Tensors *tensors);

// Fills `list`, which has room for MAX_TENSORS, and returns how many there are.
int tensors_list(const Tensors *tensors, NamedTensor *list);
// NULL where there is none.
const Tensor *tensors_find(const Tensors *tensors, const char *name);
const char *tensors_setting(const Tensors *tensors, const char *key);
// The values of a tensor that must be there with this shape.
const float *tensors_bind(const Tensors *tensors, const char *name, int rank, const int *shape,
                          Error *error);
// Leaves `value` alone where the setting is absent.
bool tensors_integer_setting(const Tensors *tensors, const char *key, int low, int high, int *value,
                             Error *error);
bool tensors_flag_setting(const Tensors *tensors, const char *key, bool *flag, Error *error);
// A layer's outputs, the first axis of its weights, which must be a multiple of `unit`.
bool tensors_outputs(const Tensors *tensors, const char *name, int unit, int most, int *outputs,
                     Error *error);
// A hash of the settings and the tensors that does not depend on their order in the file.
uint64_t tensors_fingerprint(const Tensors *tensors);
