#include <uv.h>

#include "common/file.h"
#include "common/log.h"
#include "common/matrix.h"
#include "common/replace.h"
#include "node/encoder.h"
#include "tools/command.h"
#include "tools/teaching/course.h"
#include "tools/teaching/exam.h"

enum { BASE_STEPS = 400, STEPS_PER_CLASS = 150 };

// Before minutes of work.
static bool check_output(const char *path, bool force, Error *error) {
    if (!*path || path_is_folder(path))
        return error_set(error, "the model needs a file's name, not '%s'", path);
    if (path_exists(path) && !force)
        return error_set(error, "%s is already there: give --force to write over it", path);
    return file_check_replace(path, error);
}

// Making an encoder checks every tensor that teaching uses.
static Model *load_base(const char *path, Error *error) {
    Model *model = model_load(&(ModelChoice){.path = path, .classes = !path}, error);
    SiteNode pair = {.mic_count = 2, .mics = {{0.1, 0, 0}}, .rotation = mat3_diagonal(1)};
    Encoder *encoder = NULL;
    if (model && model->family != FAMILY_STEERED)
        error_set(error, "%s is of the %s family, and classes are taught to a steered model", path,
                  model_family_name(model->family));
    else if (model)
        encoder = encoder_create(model, &(Site){.node_count = 1, .nodes = &pair}, 0, error);
    if (!encoder)
        model_destroy(model);
    encoder_destroy(encoder);
    return encoder ? model : NULL;
}

static void describe(const Library *library) {
    int training = 0, held_out = 0;
    for (int label = 0; label < library->classes.count; label++) {
        training += library->training[label].count;
        held_out += library->held_out[label].count;
    }
    log_info("%d classes with `other`: %d clips to learn from, and %d held out",
             library->classes.count, training, held_out);
}

static bool teach(const Course *course, const char *path, Error *error) {
    const ClassNames *classes = &course->library->classes;
    ClassNetwork network;
    Parameters parameters;
    class_network_init(&network, classes->count);
    parameters_init(&parameters, &network);
    describe(course->library);
    bool ok = course_run(course, &network, &parameters, error) &&
              parameters_save(&parameters, &network, classes, course->model, path, error);
    if (ok) {
        Confusion confusion;
        exam_run(course->library, course->model, &network, course->threads, &confusion);
        confusion_print(&confusion, classes, stdout);
        fflush(stdout);
        log_info("wrote %s: give it to the nodes and the aggregator, or to locate, with --model",
                 path);
    }
    parameters_release(&parameters);
    class_network_release(&network);
    return ok;
}

static bool run(const Arguments *arguments, Error *error) {
    const char *folder = arguments->operands[0], *path = arguments->operands[1];
    Course course = {.threads = (int)uv_available_parallelism()};
    int seed = 1;
    if (!arguments_integer(arguments, "steps", 1, 100000000, &course.steps, error) ||
        !arguments_integer(arguments, "seed", 0, INT32_MAX, &seed, error) ||
        !arguments_integer(arguments, "threads", 1, 1024, &course.threads, error) ||
        !check_output(path, arguments_text(arguments, "force"), error))
        return false;
    Model *model = load_base(arguments_text(arguments, "model"), error);
    Library *library =
        model ? library_load(folder, arguments_text(arguments, "test"), course.threads, error)
              : NULL;
    bool ok = library;
    if (ok) {
        course.library = library;
        course.model = model;
        course.seed = seed;
        if (!course.steps)
            course.steps = BASE_STEPS + STEPS_PER_CLASS * library->classes.count;
        ok = teach(&course, path, error);
    }
    model_destroy(model);
    library_destroy(library);
    return ok;
}

static const Option options[] = {
    {"test", "FOLDER", "test on these clips, in place of every fifth one"},
    {"steps", "N", "how long to learn (default: 400, and 150 for each class)"},
    {"model", "FILE", "a steered model to build on, in place of the built-in one with classes"},
    {"seed", "N", "of the simulated rooms (default 1)"},
    {"threads", "N", "how many threads to use (default: one a core)"},
    {"force", NULL, "write over a model that is already there"},
    {0},
};

const Command command_teach = {
    .name = "teach",
    .summary = "Learn your own classes of sound from a folder of clips.\n"
               "FOLDER has a subfolder for each class, with five clips or more. The class `other`\n"
               "is added; clips in a subfolder of that name show what else is heard in your rooms.",
    .operands = "FOLDER MODEL.safetensors",
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .example = "earshot teach clips mine.safetensors\n"
               "earshot locate site.yaml --model mine.safetensors",
    .run = run,
};
