#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <uv.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/text.h"
#include "tools/simulator/batch.h"
#include "tools/simulator/recipe_options.h"

// What the first operand stands for.
typedef struct {
    Site *site;
    Recipe recipe;
    char *name; // Of the suite.
} Subject;

static bool subject_take_board(Subject *subject, const char *board, Error *error) {
    subject->site = site_from_recording("", board, error);
    return subject->site;
}

static bool subject_take_set(Subject *subject, const DataSet *set, const Arguments *arguments,
                             Error *error) {
    subject->recipe = data_set_recipe(set);
    subject->name = memory_copy_string(set->name);
    if (set->overlap && !arguments_text(arguments, "events"))
        return error_set(
            error, "%s needs --events FOLDER, with a subfolder of clips for each class", set->name);
    return !set->array || subject_take_board(subject, set->array, error);
}

static bool subject_take_file(Subject *subject, const char *path, Error *error) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    subject->name = memory_copy_string(*name && *name != '.' ? name : "site");
    char *dot = strrchr(subject->name, '.');
    if (dot)
        *dot = 0;
    subject->site = site_load(path, error);
    return subject->site;
}

static bool subject_find(Subject *subject, const Arguments *arguments, Error *error) {
    const char *word = arguments->operands[0];
    Hint hint = {.word = word};
    for (int i = 0; data_set_at(i); i++) {
        if (!strcasecmp(word, data_set_at(i)->name))
            return subject_take_set(subject, data_set_at(i), arguments, error);
        hint_offer(&hint, data_set_at(i)->name);
    }
    for (int i = 0; preset_name(i); i++) {
        if (!strcasecmp(word, preset_name(i))) {
            subject->name = memory_copy_string(preset_name(i));
            return subject_take_board(subject, word, error);
        }
        hint_offer(&hint, preset_name(i));
    }
    if (path_exists(word) || strpbrk(word, "./"))
        return subject_take_file(subject, word, error);
    return error_set(error, "'%s' is not a site file, a data set or a board; %s", word,
                     hint_text(&hint));
}

static bool subject_simulate(const Subject *subject, const Arguments *arguments, Error *error) {
    const char *name = arguments_text(arguments, "name"), *out = arguments->operands[1];
    if (name && (!*name || *name == '.' || strchr(name, '/')))
        return error_set(error, "--name must be a plain name for a folder, not '%s'", name);
    if (!*out)
        return error_set(error, "the folder's name is empty");
    char *folder = path_join(out, name ? name : subject->name);
    Batch batch = {.folder = folder,
                   .count = 1,
                   .threads = (int)uv_available_parallelism(),
                   .replace = arguments_text(arguments, "force")};
    bool ok = arguments_integer(arguments, "count", 1, 1000000, &batch.count, error) &&
              arguments_integer(arguments, "threads", 1, 1024, &batch.threads, error) &&
              batch_run(&batch, &subject->recipe, error);
    free(folder);
    return ok;
}

static bool run(const Arguments *arguments, Error *error) {
    Subject subject = {.recipe = recipe_default(NULL)};
    bool ok = subject_find(&subject, arguments, error);
    subject.recipe.site = subject.site;
    ok = ok && recipe_apply_options(&subject.recipe, arguments, error) &&
         subject_simulate(&subject, arguments, error);
    recipe_release(&subject.recipe);
    site_destroy(subject.site);
    free(subject.name);
    return ok;
}

static const Option options[] = {
    {"count", "N", "how many scenes (default 1)"},
    {"name", "NAME", "the suite's name, in place of WHAT's"},
    {"force", NULL, "write over scenes that are already there"},
    {"threads", "N", "how many scenes to make at once (default: one a core)"},
    RECIPE_OPTIONS,
    {0},
};

const Command command_simulate = {
    .name = "simulate",
    .summary = "Make recordings of simulated rooms, with the truth.\n"
               "WHAT is a site file, a board's preset, or a data set of the papers: SimSW,\n"
               "SimDirect, SimRandMic, or ANSYN, RESYN or MANSYN followed by -O1, -O2 or -O3.\n"
               "A data set has its own defaults. Each scene is a folder FOLDER/NAME/NN with\n"
               "site.yaml, truth.csv and a recording for each node.",
    .operands = "WHAT FOLDER",
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .example = "earshot simulate home.yaml scenes --count 8 --talkers 2 --rt60 0.3:0.6\n"
               "earshot simulate respeaker-4mic-hat scenes --noise-sources 1 --snr 10\n"
               "earshot simulate MANSYN-O2 scenes --count 60 --events clips --split test",
    .run = run,
};
