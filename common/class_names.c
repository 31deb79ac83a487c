#include "common/class_names.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/text.h"

static bool is_plain_text(const char *name) {
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || strchr(",\"\\\x7f", *at))
            return false;
    json_t *text = json_string(name); // Refuses what is not UTF-8.
    json_decref(text);
    return text;
}

// Cuts off the spaces round it.
static char *trim(char *name) {
    name += strspn(name, " ");
    for (char *end = name + strlen(name); end > name && end[-1] == ' '; end--)
        end[-1] = 0;
    return name;
}

static bool add(ClassNames *classes, const char *name, Error *error) {
    size_t size = strlen(name) + 1;
    if (size == 1 || size > MAX_CLASS_NAME)
        return error_set(error, "the class name '%.64s' must have from 1 to %d bytes", name,
                         MAX_CLASS_NAME - 1);
    if (!is_plain_text(name))
        return error_set(error,
                         "the class name '%s' must be UTF-8 without commas, quotes, backslashes "
                         "or control characters",
                         name);
    if (class_names_find(classes, name) >= 0)
        return error_set(error, "there are two classes named '%s'", name);
    if (classes->count == MAX_CLASSES)
        return error_set(error, "'%s' is one class too many: the limit is %d", name, MAX_CLASSES);
    memcpy(classes->names[classes->count++], name, size);
    return true;
}

bool class_names_add(ClassNames *classes, const char *name, Error *error) {
    char *copy = memory_copy_string(name);
    bool ok = add(classes, trim(copy), error);
    free(copy);
    return ok;
}

bool class_names_read(const Tensors *tensors, ClassNames *classes, Error *error) {
    const char *list = tensors_setting(tensors, "classes");
    if (!list)
        return error_set(error, "its metadata lacks 'classes'");
    char *copy = memory_copy_string(list), *rest = copy;
    bool ok = true;
    classes->count = 0;
    for (const char *name; ok && (name = strsep(&rest, ","));)
        ok = class_names_add(classes, name, error);
    free(copy);
    return ok;
}

int class_names_find(const ClassNames *classes, const char *name) {
    for (int i = 0; i < classes->count; i++)
        if (strcasecmp(classes->names[i], name) == 0)
            return i;
    return -1;
}

static bool choose_one(const ClassNames *classes, const char *name, ClassSet *set, Error *error) {
    int number = class_names_find(classes, name);
    if (number >= 0) {
        *set |= (ClassSet)1 << number;
        return true;
    }
    Hint hint = {.word = name};
    for (int i = 0; i < classes->count; i++)
        hint_offer(&hint, classes->names[i]);
    return error_set(error, "the model has no class '%.64s'; %s", name, hint_text(&hint));
}

bool class_names_choose(const ClassNames *classes, const char *list, ClassSet *set, Error *error) {
    char *copy = memory_copy_string(list), *rest = copy;
    bool ok = true;
    *set = 0;
    for (char *name; ok && (name = strsep(&rest, ","));)
        ok = choose_one(classes, trim(name), set, error);
    free(copy);
    return ok;
}
