#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/text.h"
#include "tools/evaluation/plot.h"
#include "tools/evaluation/report.h"
#include "tools/evaluation/scenes.h"
#include "tools/evaluation/tracks.h"
#include "tools/locator.h"
#include "tools/model_options.h"
#include "tools/progress.h"
#include "tools/site_input.h"

typedef struct {
    SceneList scenes;
    // Where tracks come from: one file, a name in each scene's folder, a folder of files named
    // like the truth's, or else the model.
    const char *tracks_file, *tracks_name, *tracks_folder;
    Model *model;
    int threads;
    DcaseForm form;
    ScoreOptions options;
    const char *svg;
    bool each;
    Group *groups;
    int group_count;
} Job;

static bool read_form(const char *text, DcaseForm *form, Error *error) {
    if (text && strcasecmp(text, "polar") == 0)
        *form = DCASE_POLAR;
    else if (text && strcasecmp(text, "cartesian") == 0)
        *form = DCASE_CARTESIAN;
    else if (text)
        return error_set(error, "--dcase must be polar or cartesian, not '%s'", text);
    return true;
}

static bool find_scenes(Job *job, const Arguments *arguments, Error *error) {
    int count = arguments->operand_count;
    const char *tracks = arguments_text(arguments, "tracks");
    if (text_ends_with(arguments->operands[0], ".jsonl"))
        return error_set(error, "name the truth first, and then the tracks %s",
                         arguments->operands[0]);
    if (tracks && path_is_folder(tracks))
        job->tracks_folder = tracks;
    else if (tracks)
        job->tracks_name = tracks;
    else if (count == 2 && !path_is_folder(arguments->operands[1]))
        job->tracks_file = arguments->operands[--count];
    for (int i = 0; i < count; i++)
        if (!scenes_find(&job->scenes, arguments->operands[i], job->tracks_folder != NULL, error))
            return false;
    if (job->scenes.count > 1 && (job->tracks_file || job->svg))
        return error_set(error, "%s goes with one scene, but there are %d%s",
                         job->svg ? "--svg" : job->tracks_file, job->scenes.count,
                         job->svg ? "" : "; name each scene's tracks with --tracks");
    return true;
}

static bool job_prepare(Job *job, const Arguments *arguments, Error *error) {
    job->svg = arguments_text(arguments, "svg");
    job->each = arguments_text(arguments, "each") != NULL;
    job->options.interpolate = arguments_text(arguments, "interpolate") != NULL;
    if (!arguments_integer(arguments, "threads", 1, MAX_THREADS, &job->threads, error) ||
        !arguments_number(arguments, "gate", 0.001, 180, &job->options.gate, error) ||
        !read_form(arguments_text(arguments, "dcase"), &job->form, error) ||
        !find_scenes(job, arguments, error))
        return false;
    job->groups = NEW(Group, job->scenes.count);
    if (!job->tracks_file && !job->tracks_name && !job->tracks_folder)
        return (job->model = model_from_arguments(arguments, error)) != NULL;
    if (arguments_text(arguments, "model") || arguments_text(arguments, "method") ||
        arguments_text(arguments, "sources") || arguments_text(arguments, "classes") ||
        arguments_text(arguments, "only"))
        return error_set(error, "give either stored tracks or the model that is to make them");
    return true;
}

static Timeline *locate_scene(const Job *job, const char *scene, Error *error) {
    if (!path_is_folder(scene)) {
        error_set(error, "%s is only the truth; name the tracks after it, or give --tracks", scene);
        return NULL;
    }
    Site *site = site_from_input(scene, NULL, error);
    Timeline *tracks = site ? tracks_locate(job->model, site, job->threads, error) : NULL;
    site_destroy(site);
    return tracks;
}

static Timeline *load_tracks(const Job *job, const char *scene, Error *error) {
    if (job->model)
        return locate_scene(job, scene, error);
    char *path = job->tracks_file        ? memory_copy_string(job->tracks_file)
                 : job->tracks_folder    ? path_join(job->tracks_folder, basename(scene))
                 : path_is_folder(scene) ? path_join(scene, job->tracks_name)
                                         : path_beside(scene, job->tracks_name);
    Timeline *tracks = tracks_load(path, job->form, error);
    free(path);
    return tracks;
}

static Score *find_score(Job *job, const Scene *scene) {
    bool alone = job->each || job->scenes.count == 1;
    for (int i = job->group_count - 1; !alone && i >= 0; i--)
        if (strcmp(job->groups[i].name, scene->group) == 0)
            return &job->groups[i].score;
    Group *group = &job->groups[job->group_count++];
    group->name = alone ? scene->path : scene->group;
    return &group->score;
}

static bool score_scene(Job *job, const Scene *scene, Error *error) {
    Timeline *truth = truth_load(scene->path, job->form, error);
    Timeline *tracks = truth ? load_tracks(job, scene->path, error) : NULL;
    bool ok = tracks && score_add(find_score(job, scene), truth, tracks, &job->options, error) &&
              (!job->svg || plot_save(job->svg, scene->path, truth, tracks, error));
    timeline_destroy(truth);
    timeline_destroy(tracks);
    return ok;
}

static bool run(const Arguments *arguments, Error *error) {
    Job job = {0};
    bool ok = job_prepare(&job, arguments, error);
    Progress progress = progress_start("scoring", job.scenes.count);
    for (int i = 0; ok && i < job.scenes.count; i++) {
        ok = score_scene(&job, &job.scenes.items[i], error);
        progress_update(&progress, i + 1);
    }
    progress_finish(&progress);
    if (ok && arguments_text(arguments, "json"))
        report_json(stdout, job.groups, job.group_count);
    else if (ok)
        report_table(stdout, job.groups, job.group_count);
    for (int i = 0; i < job.group_count; i++)
        score_clear(&job.groups[i].score);
    free(job.groups);
    model_destroy(job.model);
    scenes_clear(&job.scenes);
    return ok;
}

static const Option options[] = {
    {"tracks", "NAME", "score this file in each scene, or this folder of DCASE files"},
    MODEL_OPTIONS,
    {"threads", "N", "how many threads to locate with; the default is one a core"},
    {"dcase", "FORM", "what six columns mean in DCASE's CSV: polar or cartesian"},
    {"gate", "LIMIT", "how near a hit must be; the default is 20 degrees or 0.5 m"},
    {"interpolate", NULL, "move tracks in a line between their steps, for slow models"},
    {"each", NULL, "a row for each scene, in place of each folder of scenes"},
    {"json", NULL, "write a line of JSON for each row"},
    {"svg", "FILE", "draw one scene's tracks against its truth"},
    {0},
};

const Command command_eval = {
    .name = "eval",
    .summary =
        "Score tracks against the truth.\n"
        "The truth is our CSV, DCASE's CSV or a LOCATA folder. Given only scenes, or folders\n"
        "of them, it locates their sounds first.",
    .operands = "TRUTH TRACKS | SCENES...",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .options = options,
    .example = "earshot eval truth.csv tracks.jsonl --svg tracks.svg\n"
               "earshot eval scenes --method srp",
    .run = run,
};
