#include <stdlib.h>
#include <string.h>

#include "common/document.h"
#include "common/file.h"
#include "common/log.h"
#include "common/memory.h"
#include "common/replace.h"
#include "common/site_check.h"
#include "tools/calibration/findings.h"
#include "tools/calibration/listen.h"
#include "tools/model_options.h"

typedef struct {
    const Arguments *arguments;
    char *text; // Of the site file.
    Site *site;
    Model *model;
    double seconds, height;
} Request;

static char *load_text(const char *path, Error *error) {
    size_t size;
    char *text = file_load(path, DOCUMENT_MAX_BYTES, &size, error);
    if (!text || strlen(text) == size)
        return text;
    free(text);
    error_set(error, "%s is not UTF-8 text; name the site file first, and save it as UTF-8", path);
    return NULL;
}

static bool prepare(Request *request, Error *error) {
    const Arguments *arguments = request->arguments;
    const char *path = arguments->operands[0];
    if (!arguments_number(arguments, "seconds", 10, 3600, &request->seconds, error) ||
        !arguments_number(arguments, "height", 0.1, 3, &request->height, error))
        return false;
    request->text = load_text(path, error);
    if (request->text)
        request->site = site_parse(request->text, strlen(request->text), path, error);
    if (!request->site || !calibration_check_site(request->site, error))
        return false;
    site_warn(request->site);
    Error obstacle;
    if (arguments_text(arguments, "write") && !file_check_replace(path, &obstacle))
        log_warning("%s; the corrected site file will be printed", obstacle.message);
    if (request->height && request->height >= request->site->room_size.z)
        return error_set(error, "--height %g needs a room that is higher than that",
                         request->height);
    request->model = model_from_arguments(arguments, error);
    return request->model &&
           (request->model->family == FAMILY_STEERED ||
            error_set(error, "calibration needs a steered model, such as the built-in one, not %s",
                      model_family_name(request->model->family)));
}

static bool listen_live(const Request *request, Walk *walk, Error *error) {
    const char *listen = arguments_text(request->arguments, "listen");
    ServerSettings settings = {.record = arguments_text(request->arguments, "record")};
    KeyPair keys;
    if (!endpoint_parse(listen ? listen : ENDPOINT_DEFAULT, true, &settings.endpoint, error))
        return error_prefix(error, "--listen");
    return keys_for_site(request->site, KEY_OF_AGGREGATOR,
                         arguments_text(request->arguments, "key"), &keys, &settings.keys, error) &&
           listen_to_nodes(request->model, settings, request->seconds, walk, error);
}

static bool hear_walk(const Request *request, Walk *walk, Error *error) {
    static const char *const live_options[] = {"listen", "key", "record", "seconds", NULL};
    const Arguments *arguments = request->arguments;
    bool recorded = arguments->operand_count > 1, files = !arguments_text(arguments, "listen");
    for (int node = 0; node < request->site->node_count; node++)
        files &= request->site->nodes[node].file != NULL;
    if (!recorded && !files)
        return listen_live(request, walk, error);
    for (const char *const *option = live_options; *option; option++)
        if (arguments_text(arguments, *option))
            return error_set(error, "--%s is for live nodes, and does not go with %s", *option,
                             recorded ? "a recording" : "a site of files without --listen");
    return recorded ? listen_to_recording(request->model, arguments->operands[1], walk, error)
                    : listen_to_files(request->model, walk, error);
}

static char *correct_text(const Request *request, const Calibration *calibration, Error *error) {
    Placement *placements = NEW(Placement, request->site->node_count);
    for (int node = 0; node < request->site->node_count; node++)
        placements[node] = findings_placement(request->site, calibration, node);
    char *text = site_edit_poses(request->site, request->text, placements, error);
    if (!text)
        findings_log_placements(request->site, placements);
    free(placements);
    return text;
}

// Where the file cannot take the result, it is printed, so that the walk is not lost.
static bool deliver(const Request *request, const char *corrected, Error *error) {
    const char *path = request->site->path;
    if (!arguments_text(request->arguments, "write")) {
        fputs(corrected, stdout);
        return true;
    }
    char *now = file_check_replace(path, error) ? load_text(path, error) : NULL;
    bool ok = now &&
              (strcmp(now, request->text) == 0 ||
               error_set(error, "%s has changed since the walk began", path)) &&
              file_replace(path, corrected, strlen(corrected), true, error);
    free(now);
    if (ok)
        log_info("wrote %s; start the aggregator with it", path);
    else
        fputs(corrected, stdout);
    return ok || error_prefix(error, "the corrected site file is printed, not written");
}

static bool conclude(const Request *request, const Walk *walk, Error *error) {
    Calibration calibration;
    bool ok = calibration_run(walk, request->height, &calibration, error) ||
              error_prefix(error, "the walk was not enough");
    if (ok)
        findings_log(walk, &calibration, request->height);
    findings_log_left_out(walk, &calibration);
    char *corrected = ok ? correct_text(request, &calibration, error) : NULL;
    ok = corrected && deliver(request, corrected, error);
    free(corrected);
    free(calibration.nodes);
    return ok;
}

static bool run(const Arguments *arguments, Error *error) {
    Request request = {.arguments = arguments, .seconds = 60};
    Walk *walk = prepare(&request, error)
                     ? walk_create(request.site, (double)request.model->framing.hop / SAMPLE_RATE)
                     : NULL;
    bool ok = walk && hear_walk(&request, walk, error) && conclude(&request, walk, error);
    walk_destroy(walk);
    model_destroy(request.model);
    site_destroy(request.site);
    free(request.text);
    return ok;
}

static const Option options[] = {
    {"height", "METRES", "how high the talker's mouth is, which fixes the nodes' heights"},
    {"write", NULL, "correct the site file itself, in place of printing it"},
    {"listen", "ADDRESS", "where nodes connect; the default is " ENDPOINT_DEFAULT},
    {"key", "FILE", "the secret key, if not keys/aggregator.key beside the site file"},
    {"seconds", "N", "how long to listen from the first sound; the default is 60"},
    {"record", "FILE", "also record the walk, to calibrate from it again"},
    MODEL_OPTIONS,
    {0},
};

const Command command_calibrate = {
    .name = "calibrate",
    .summary = "Correct the nodes' positions and rotations from a walk.\n"
               "One person walks through the room for a minute, talking. It hears them from the\n"
               "nodes, in the aggregator's place; from an aggregator's recording; or from the\n"
               "site's files. It prints the site file with the poses corrected.",
    .operands = "SITE.yaml [RECORDING]",
    .min_operands = 1,
    .max_operands = 2,
    .options = options,
    .example = "earshot calibrate site.yaml --listen tcp://0.0.0.0:5560 --height 1.6 --write\n"
               "earshot calibrate site.yaml walk.earshot > corrected.yaml",
    .run = run,
};
