#include "common/tensors_save.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "common/memory.h"
#include "common/replace.h"

static json_t *describe(const Tensor *tensor, size_t begin, size_t end) {
    json_t *shape = json_array();
    for (int axis = 0; axis < tensor->rank; axis++)
        json_array_append_new(shape, json_integer(tensor->shape[axis]));
    return json_pack("{ss so s[II]}", "dtype", "F32", "shape", shape, "data_offsets",
                     (json_int_t)begin, (json_int_t)end);
}

static char *make_header(const NamedTensor *tensors, int count, const char *const *settings,
                         size_t *data_size) {
    json_t *metadata = json_object(), *header = json_pack("{so}", "__metadata__", metadata);
    unsigned long checksum = 0;
    *data_size = 0;
    for (const NamedTensor *one = tensors; one < tensors + count; one++) {
        size_t size = one->tensor.count * sizeof(float);
        json_object_set_new(header, one->name,
                            describe(&one->tensor, *data_size, *data_size + size));
        checksum = crc32_z(checksum, (const Bytef *)one->tensor.values, size);
        *data_size += size;
    }
    for (; *settings; settings += 2)
        json_object_set_new(metadata, settings[0], json_string(settings[1]));
    json_object_set_new(metadata, "checksum", json_sprintf("%08lx", checksum));
    char *text = json_dumps(header, JSON_COMPACT);
    json_decref(header);
    return text;
}

bool tensors_save(const char *path, const NamedTensor *tensors, int count,
                  const char *const *settings, Error *error) {
    size_t data_size;
    char *header = make_header(tensors, count, settings, &data_size);
    uint64_t length = (strlen(header) + 7) / 8 * 8; // Spaces align the data.
    size_t size = sizeof length + length + data_size;
    char *bytes = NEW(char, size + 1), *next = mempcpy(bytes, &length, sizeof length);
    next += sprintf(next, "%-*s", (int)length, header);
    for (const NamedTensor *one = tensors; one < tensors + count; one++)
        next = mempcpy(next, one->tensor.values, one->tensor.count * sizeof(float));
    bool ok = file_replace(path, bytes, size, true, error);
    free(bytes);
    free(header);
    return ok;
}
