#include "common/tensors.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "common/file.h"
#include "common/hash.h"
#include "common/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors files are little-endian");

enum { LENGTH_BYTES = 8, SHAPE_TEXT = 16 * MAX_RANK };

typedef struct {
    const char *name;  // Owned by the header.
    size_t begin, end; // In the data section.
    bool is_float;
    Tensor tensor;
} Entry;

struct Tensors {
    json_t *header;
    json_t *settings; // Owned by the header; NULL where it has none.
    Entry *entries;
    size_t count;
};

// Bytes per value, or 0 for a type that we do not read.
static size_t type_size(const char *type) {
    static const struct {
        const char *name;
        size_t size;
    } types[] = {{"F32", 4}, {"I64", 8}, {"U64", 8}, {"I32", 4}, {"U32", 4},
                 {"I16", 2}, {"U16", 2}, {"I8", 1},  {"U8", 1},  {"BOOL", 1}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strcmp(type, types[i].name) == 0)
            return types[i].size;
    return 0;
}

static bool read_shape(const json_t *shape, Tensor *tensor, Error *error) {
    if (!json_is_array(shape) || json_array_size(shape) > MAX_RANK)
        return error_set(error, "its shape is not a list of at most %d sizes", MAX_RANK);
    tensor->rank = (int)json_array_size(shape);
    tensor->count = 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        const json_t *item = json_array_get(shape, axis);
        json_int_t size = json_is_integer(item) ? json_integer_value(item) : -1;
        if (size < 0 || size > MAX_TENSORS_FILE ||
            size * (json_int_t)tensor->count > MAX_TENSORS_FILE)
            return error_set(error, "axis %d of its shape has an impossible size", axis);
        tensor->shape[axis] = (int)size;
        tensor->count *= (size_t)size;
    }
    return true;
}

static bool read_entry(json_t *description, size_t data_size, Entry *entry, Error *error) {
    const char *type;
    json_t *shape;
    json_int_t begin, end;
    json_error_t cause;
    if (json_unpack_ex(description, &cause, 0, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape",
                       &shape, "data_offsets", &begin, &end))
        return error_set(error, "its description is damaged: %s", cause.text);
    size_t value_size = type_size(type);
    if (!value_size)
        return error_set(error, "its type is %.16s; weights must be float32 (F32)", type);
    if (!read_shape(shape, &entry->tensor, error))
        return false;
    if (begin < 0 || end < begin || (uint64_t)(end - begin) != entry->tensor.count * value_size)
        return error_set(error, "bytes %lld to %lld do not hold %zu values of type %s", begin, end,
                         entry->tensor.count, type);
    if ((uint64_t)end > data_size)
        return error_set(error, "the file is cut off: it has %zu bytes of data and needs %lld",
                         data_size, end);
    entry->begin = (size_t)begin;
    entry->end = (size_t)end;
    entry->is_float = strcmp(type, "F32") == 0;
    return true;
}

static bool read_settings(Tensors *tensors, json_t *settings, Error *error) {
    if (!json_is_object(settings))
        return error_set(error, "its metadata is not a JSON object");
    const char *key;
    json_t *value;
    json_object_foreach(settings, key, value) {
        if (!json_is_string(value))
            return error_set(error, "setting '%.64s' is not a string", key);
    }
    tensors->settings = settings;
    return true;
}

static bool read_entries(Tensors *tensors, size_t data_size, Error *error) {
    size_t count = json_object_size(tensors->header);
    if (count > MAX_TENSORS)
        return error_set(error, "it lists %zu tensors; the limit is %d", count, MAX_TENSORS);
    tensors->entries = NEW(Entry, count);
    const char *name;
    json_t *description;
    json_object_foreach(tensors->header, name, description) {
        if (strcmp(name, "__metadata__") == 0) {
            if (!read_settings(tensors, description, error))
                return false;
            continue;
        }
        Entry *entry = &tensors->entries[tensors->count++];
        entry->name = name;
        if (!read_entry(description, data_size, entry, error))
            return error_prefix(error, "tensor '%.64s'", name);
    }
    return true;
}

static int compare_places(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

// Tensors must tile the data section, which also bounds the memory that their copies take.
static bool check_places(Tensors *tensors, size_t data_size, Error *error) {
    qsort(tensors->entries, tensors->count, sizeof(Entry), compare_places);
    size_t end = 0;
    for (size_t i = 0; i < tensors->count; i++) {
        const Entry *entry = &tensors->entries[i];
        if (entry->begin != end)
            return error_set(error,
                             "tensor '%.64s' starts at byte %zu, but the one before it ends at %zu",
                             entry->name, entry->begin, end);
        end = entry->end;
    }
    return end == data_size ||
           error_set(error, "%zu bytes follow its last tensor", data_size - end);
}

static bool check_sum(const Tensors *tensors, const uint8_t *data, size_t size, Error *error) {
    const char *stated = tensors_setting(tensors, "checksum");
    if (!stated)
        return true;
    char actual[16];
    snprintf(actual, sizeof actual, "%08lx", crc32_z(0, data, size));
    return strcasecmp(stated, actual) == 0 ||
           error_set(error, "it is damaged: its weights have checksum %s, not %.16s", actual,
                     stated);
}

static bool copy_values(Tensors *tensors, const uint8_t *data, Error *error) {
    for (Entry *entry = tensors->entries; entry < tensors->entries + tensors->count; entry++) {
        if (!entry->is_float)
            continue;
        float *values = NEW(float, entry->tensor.count);
        entry->tensor.values = memcpy(values, data + entry->begin, entry->end - entry->begin);
        for (size_t i = 0; i < entry->tensor.count; i++)
            if (!isfinite(values[i]))
                return error_set(error, "tensor '%.64s': value %zu is not finite", entry->name, i);
    }
    return true;
}

static bool read_file_image(Tensors *tensors, const uint8_t *bytes, size_t size, Error *error) {
    if (size > MAX_TENSORS_FILE)
        return error_set(error, "it is larger than the limit of %d MB", MAX_TENSORS_FILE >> 20);
    if (size <= LENGTH_BYTES)
        return error_set(error, "it has only %zu bytes: it is empty or cut off", size);
    if (bytes[LENGTH_BYTES] != '{')
        return error_set(error, "it is not a safetensors file%s",
                         memcmp(bytes, "PK\3\4", 4) == 0
                             ? " but a zip archive; docs/models.md converts PyTorch's files"
                             : "");
    uint64_t length;
    memcpy(&length, bytes, sizeof length);
    if (length > MAX_TENSORS_HEADER)
        return error_set(error, "its header claims %llu bytes; the limit is %d",
                         (unsigned long long)length, MAX_TENSORS_HEADER);
    if (length > size - LENGTH_BYTES)
        return error_set(error, "the file is cut off within its header, after %zu bytes", size);
    json_error_t cause;
    tensors->header =
        json_loadb((const char *)bytes + LENGTH_BYTES, length, JSON_REJECT_DUPLICATES, &cause);
    if (!tensors->header)
        return error_set(error, "its header is damaged at byte %d: %s", cause.position, cause.text);
    const uint8_t *data = bytes + LENGTH_BYTES + length;
    size_t data_size = size - LENGTH_BYTES - length;
    return read_entries(tensors, data_size, error) && check_places(tensors, data_size, error) &&
           check_sum(tensors, data, data_size, error) && copy_values(tensors, data, error);
}

Tensors *tensors_parse(const void *bytes, size_t size, Error *error) {
    Tensors *tensors = NEW(Tensors, 1);
    if (read_file_image(tensors, bytes, size, error))
        return tensors;
    tensors_destroy(tensors);
    return NULL;
}

Tensors *tensors_load(const char *path, Error *error) {
    size_t size;
    char *bytes = file_load(path, MAX_TENSORS_FILE, &size, error);
    Tensors *tensors = bytes ? tensors_parse(bytes, size, error) : NULL;
    if (bytes && !tensors)
        error_prefix(error, "%s", path);
    free(bytes);
    return tensors;
}

void tensors_destroy(Tensors *tensors) {
    if (!tensors)
        return;
    for (size_t i = 0; i < tensors->count; i++)
        free((void *)tensors->entries[i].tensor.values);
    free(tensors->entries);
    json_decref(tensors->header);
    free(tensors);
}

int tensors_list(const Tensors *tensors, NamedTensor *list) {
    int count = 0;
    for (size_t i = 0; i < tensors->count; i++)
        if (tensors->entries[i].is_float)
            list[count++] = (NamedTensor){tensors->entries[i].name, tensors->entries[i].tensor};
    return count;
}

const Tensor *tensors_find(const Tensors *tensors, const char *name) {
    for (size_t i = 0; i < tensors->count; i++)
        if (tensors->entries[i].is_float && strcmp(tensors->entries[i].name, name) == 0)
            return &tensors->entries[i].tensor;
    return NULL;
}

const char *tensors_setting(const Tensors *tensors, const char *key) {
    return json_string_value(json_object_get(tensors->settings, key));
}

static const char *format_shape(int rank, const int *shape, char text[SHAPE_TEXT]) {
    text[0] = 0;
    for (int axis = 0, used = 0; axis < rank; axis++)
        used += snprintf(text + used, SHAPE_TEXT - used, axis ? ", %d" : "%d", shape[axis]);
    return text;
}

const float *tensors_bind(const Tensors *tensors, const char *name, int rank, const int *shape,
                          Error *error) {
    const Tensor *tensor = tensors_find(tensors, name);
    if (!tensor) {
        error_set(error, "the model has no float32 tensor '%s'", name);
        return NULL;
    }
    if (tensor->rank == rank && (!rank || memcmp(tensor->shape, shape, rank * sizeof *shape) == 0))
        return tensor->values;
    char actual[SHAPE_TEXT], wanted[SHAPE_TEXT];
    error_set(error, "the model's tensor '%s' has shape [%s], not [%s]", name,
              format_shape(tensor->rank, tensor->shape, actual), format_shape(rank, shape, wanted));
    return NULL;
}

bool tensors_integer_setting(const Tensors *tensors, const char *key, int low, int high, int *value,
                             Error *error) {
    const char *text = tensors_setting(tensors, key);
    if (!text)
        return true;
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < low || number > high)
        return error_set(error, "setting '%s' is '%.32s', not a whole number from %d to %d", key,
                         text, low, high);
    *value = (int)number;
    return true;
}

static uint64_t hash_item(const char *name, const void *content, size_t size) {
    uint32_t sum = (uint32_t)crc32_z(0, content, size);
    return hash_bytes(hash_bytes(HASH_START, &sum, sizeof sum), name, strlen(name) + 1);
}

bool tensors_outputs(const Tensors *tensors, const char *name, int unit, int most, int *outputs,
                     Error *error) {
    const Tensor *tensor = tensors_find(tensors, name);
    if (!tensor)
        return error_set(error, "the model has no float32 tensor '%s'", name);
    *outputs = tensor->shape[0];
    if (*outputs < unit || *outputs > most || *outputs % unit)
        return error_set(error, "tensor '%s' has %d outputs, not a multiple of %d up to %d", name,
                         *outputs, unit, most);
    return true;
}

bool tensors_flag_setting(const Tensors *tensors, const char *key, bool *flag, Error *error) {
    int value = *flag;
    bool good = tensors_integer_setting(tensors, key, 0, 1, &value, error);
    *flag = value;
    return good;
}

uint64_t tensors_fingerprint(const Tensors *tensors) {
    uint64_t sum = 0;
    const char *key;
    json_t *value;
    json_object_foreach(tensors->settings, key, value) {
        if (strcmp(key, "checksum") != 0)
            sum += hash_item(key, json_string_value(value), json_string_length(value));
    }
    for (size_t i = 0; i < tensors->count; i++) {
        const Entry *entry = &tensors->entries[i];
        if (entry->is_float)
            sum +=
                hash_bytes(hash_item(entry->name, entry->tensor.values, entry->end - entry->begin),
                           entry->tensor.shape, sizeof entry->tensor.shape);
    }
    return sum;
}
