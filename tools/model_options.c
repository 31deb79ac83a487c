#include "tools/model_options.h"

#include "common/frame.h"

static bool hide_other_classes(Model *model, const char *list, Error *error) {
    ClassSet shown;
    if (!class_names_choose(&model->classes, list, &shown, error))
        return false;
    model->hidden = ~shown;
    return true;
}

Model *model_from_arguments(const Arguments *arguments, Error *error) {
    const char *only = arguments_text(arguments, "only");
    ModelChoice choice = {.path = arguments_text(arguments, "model"),
                          .method = arguments_text(arguments, "method"),
                          .classes = only || arguments_text(arguments, "classes")};
    if (!arguments_integer(arguments, "sources", 1, MAX_SOURCES, &choice.sources, error))
        return NULL;
    Model *model = model_load(&choice, error);
    if (model && only && !hide_other_classes(model, only, error)) {
        error_prefix(error, "--only");
        model_destroy(model);
        return NULL;
    }
    return model;
}
