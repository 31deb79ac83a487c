#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timex.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "tools/boards.h"
#include "tools/doctor/checks.h"
#include "tools/doctor/settings.h"
#include "tools/model_options.h"
#include "tools/node_options.h"

#define INSTALLED_SITE SETTINGS_FOLDER "/site.yaml"

// The only node, or the one with this computer's name, or the only one whose secret key is here.
static int guess_node(const Site *site) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    host[strcspn(host, ".")] = 0;
    int named = site->node_count == 1 ? 0 : site_find_node(site, host), keyed = -1, keys = 0;
    for (int node = 0; node < site->node_count; node++) {
        char *path = keys_path(site, node);
        if (path_exists(path)) {
            keyed = node;
            keys++;
        }
        free(path);
    }
    return keys == 1 ? keyed : named;
}

static bool choose_node(const Site *site, const char *name, int *node, Error *error) {
    if (name)
        return node_options_find(site, name, node, error);
    *node = guess_node(site);
    return *node >= 0 || error_set(error, "say which node this is, as in 'earshot doctor %s %s'",
                                   site->path, site->nodes->name);
}

static bool check_keys(Examination *examination, const char *given, KeyPair *keys) {
    NodeIdentity *identity = &examination->identity;
    Findings *findings = &examination->findings;
    int before = findings->failures;
    char *usual = keys_path(identity->site, identity->node);
    const char *path = given ? given : usual;
    Error error;
    if (keys_public(identity->site, identity->node) && access(path, R_OK) != 0 && errno == EACCES)
        finding_failure(findings, "keys", "run the doctor with sudo", "this user may not read %s",
                        path);
    else if (!keys_for_site(identity->site, identity->node, given, keys, &identity->keys, &error))
        finding_failure(findings, "keys",
                        "copy the site file and this node's key from where the keys were made",
                        "%s", error.message);
    else if (identity->keys)
        finding_ok("keys", "%s belongs to the site file", path);
    else if (identity->endpoint.loopback)
        finding_ok("keys", "none, which will do on loopback");
    else
        finding_failure(findings, "keys", "make them with 'earshot keygen SITE.yaml'",
                        "the site has none, and %s is not on loopback", identity->endpoint.text);
    free(usual);
    return findings->failures == before;
}

static void check_wall_clock(void) {
    if (adjtimex(&(struct timex){0}) == TIME_ERROR)
        finding_doubt("date",
                      "on the aggregator, whose clock gives the output's times, run 'sudo "
                      "timedatectl set-ntp true'; a node needs none",
                      "this computer's date is not set from the network");
}

static bool read_options(const Arguments *arguments, Examination *examination, Error *error) {
    examination->seconds = 6;
    return arguments_number(arguments, "seconds", 1, 3600, &examination->seconds, error) &&
           node_options_input(arguments, &examination->choice, error) &&
           node_options_endpoint(arguments, &examination->identity.endpoint, error);
}

// A site that was not read from a file is a lone board, which has no aggregator.
static bool examine(const Arguments *arguments, Examination *examination, Error *error) {
    NodeIdentity *identity = &examination->identity;
    Model *model =
        read_options(arguments, examination, error) ? model_from_arguments(arguments, error) : NULL;
    identity->model = model;
    if (!model || !service_start(&examination->service, error)) {
        model_destroy(model);
        return false;
    }
    KeyPair keys;
    bool running = identity->site->path &&
                   check_keys(examination, arguments_text(arguments, "key"), &keys) &&
                   check_aggregator(examination);
    bool interrupted = !running && examination->service.stopped_by;
    if (!running && !interrupted)
        check_input(examination);
    if (identity->site->path)
        check_wall_clock();
    service_finish(&examination->service);
    model_destroy(model);
    identity->keys = NULL;
    int failures = examination->findings.failures;
    if (interrupted)
        return error_set(error, "stopped by %s", examination->service.stopped_by);
    return !failures || error_set(error, "%d check%s failed", failures, failures == 1 ? "" : "s");
}

static bool examine_node(const Arguments *given, Examination *examination, Error *error) {
    Site *site = site_load(given->operand_count ? given->operands[0] : INSTALLED_SITE, error);
    if (!site)
        return false;
    NodeIdentity *identity = &examination->identity;
    identity->site = site;
    Arguments arguments = *given;
    Settings settings = {0};
    char *path = path_beside(site->path, "node.conf");
    bool ok = choose_node(site, given->operand_count > 1 ? given->operands[1] : NULL,
                          &identity->node, error) &&
              settings_apply(&settings, path, &arguments, error);
    if (ok)
        finding_ok("site", "node '%s' of %s%s%s", site->nodes[identity->node].name, site->path,
                   settings.used ? ", with the options in " : "", settings.used ? path : "");
    ok = ok && examine(&arguments, examination, error);
    settings_release(&settings);
    free(path);
    site_destroy(site);
    return ok;
}

static bool examine_board(const Arguments *arguments, Examination *examination, Error *error) {
    BoardChoice board = {.preset = arguments_text(arguments, "array"),
                         .device = arguments_text(arguments, "device")};
    SiteNode node = {.name = "board"};
    if (!board_choose(&board, &node, error))
        return false;
    if (site_node_needs_spacing(&node)) // Any spacing will do for these checks.
        node.mics[1].x = 0.06;
    finding_ok("board", "%s; with a site file, keys and aggregator are checked too", node.preset);
    Site *site = site_from_node(&node, "-");
    examination->identity.site = site;
    site->nodes->device = memory_copy_string(board.device);
    free(site->nodes->file);
    site->nodes->file = NULL;
    bool ok = examine(arguments, examination, error);
    site_destroy(site);
    return ok;
}

static bool run(const Arguments *arguments, Error *error) {
    static Examination examination; // A thread that hangs in a driver still knows the loop.
    bool array = arguments_text(arguments, "array");
    if (array && arguments->operand_count)
        return error_set(error, "--array is for a board that has no site file yet");
    return array || (!arguments->operand_count && !path_exists(INSTALLED_SITE))
               ? examine_board(arguments, &examination, error)
               : examine_node(arguments, &examination, error);
}

static const Option options[] = {
    {"array", "PRESET", "check only a board of this kind, without a site file"},
    {"seconds", "S", "how long to listen; the default is 6, and Ctrl-C ends it sooner"},
    NODE_OPTIONS,
    MODEL_OPTIONS,
    {0},
};

const Command command_doctor = {
    .name = "doctor",
    .summary = "Check a node, and say how to cure what is wrong.\n"
               "Shows each channel's level, and checks keys, aggregator, device, channels,\n"
               "microphones and clock. A running node is not disturbed. The site file is by\n"
               "default " INSTALLED_SITE ", and options come from node.conf beside it.\n"
               "Without one it checks the board that is plugged in. Exits with 1 on a failure.",
    .operands = "[SITE.yaml [NAME]]",
    .max_operands = 2,
    .options = options,
    .example = "earshot doctor\n"
               "earshot doctor --array respeaker-6mic-circular --seconds 30\n"
               "earshot doctor site.yaml north --connect tcp://hub.local:5560",
    .run = run,
};
