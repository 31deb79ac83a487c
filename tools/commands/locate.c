#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "aggregator/json_line.h"
#include "tools/dcase_writer.h"
#include "tools/locator.h"
#include "tools/model_options.h"
#include "tools/progress.h"
#include "tools/site_input.h"

static bool choose_format(const Arguments *arguments, const Site *site, bool *dcase, Error *error) {
    const char *format = arguments_text(arguments, "format");
    *dcase = format && strcasecmp(format, "dcase") == 0;
    if (format && !*dcase && strcasecmp(format, "json") != 0)
        return error_set(error, "--format must be json or dcase, not '%s'", format);
    return !(*dcase && site->has_room) ||
           error_set(error, "DCASE's CSV holds directions, but a site with a room gives positions");
}

static bool write_tracks(Locator *locator, bool dcase, Error *error) {
    // Lines that scroll past on the terminal are progress enough.
    Progress progress =
        progress_start("locating", isatty(STDOUT_FILENO) ? 0 : locator_seconds(locator));
    DcaseWriter writer = {.out = stdout};
    Frame frame;
    int status = 0;
    int64_t lines = 0;
    while (!ferror(stdout) && (status = locator_next(locator, &frame, error)) > 0) {
        progress_update(&progress, frame.time);
        char line[JSON_LINE_SIZE];
        if (dcase)
            dcase_writer_add(&writer, &frame);
        else
            fwrite(line, 1, json_line_format(&frame, line), stdout);
        if (lines++ == 0)
            fflush(stdout); // A pipe's reader would otherwise wait for a whole buffer.
    }
    if (dcase && status == 0)
        dcase_writer_finish(&writer, locator_seconds(locator));
    int cause = ferror(stdout) || fflush(stdout) != 0 ? errno : 0;
    progress_finish(&progress);
    clearerr(stdout);
    // A reader that has seen enough, such as `head`, is no failure.
    if (cause && cause != EPIPE)
        return error_set(error, "cannot write to standard output: %s", strerror(cause));
    return status >= 0;
}

static bool run(const Arguments *arguments, Error *error) {
    int threads = 0;
    if (!arguments_integer(arguments, "threads", 1, MAX_THREADS, &threads, error))
        return false;
    bool dcase = false;
    Site *site = site_from_input(arguments->operands[0], arguments_text(arguments, "array"), error);
    Model *model = site && choose_format(arguments, site, &dcase, error)
                       ? model_from_arguments(arguments, error)
                       : NULL;
    Locator *locator = model ? locator_create(model, site, threads, error) : NULL;
    bool ok = locator && write_tracks(locator, dcase, error);
    locator_destroy(locator);
    model_destroy(model);
    site_destroy(site);
    return ok;
}

static const Option options[] = {
    {"array", "PRESET", "the board that made the recording, such as respeaker-4mic-hat"},
    MODEL_OPTIONS,
    {"format", "NAME", "json (the default), or dcase for DCASE's CSV"},
    {"threads", "N", "how many threads to use; the default is one a core"},
    {0},
};

const Command command_locate = {
    .name = "locate",
    .summary = "Locate the sounds in recordings.\n"
               "Reads the files of a site, one recording with --array, or a LOCATA folder, and\n"
               "writes a line of JSON for each step.",
    .operands = "SITE.yaml|RECORDING|FOLDER",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .example = "earshot locate site.yaml > tracks.jsonl\n"
               "earshot locate talk.wav --array respeaker-4mic-hat",
    .run = run,
};
