#include <string.h>

#include "common/log.h"
#include "node/run.h"
#include "tools/model_options.h"
#include "tools/node_options.h"

static bool run_node(const Arguments *arguments, const NodeIdentity *identity, Error *error) {
    CaptureChoice choice;
    if (!node_options_input(arguments, &choice, error) ||
        !arguments_number(arguments, "start-at", 1, 1e11, &choice.start, error))
        return false;
    const char *file = identity->site->nodes[identity->node].file;
    bool reads_file = file && strcmp(file, "-") != 0 && !choice.device;
    bool realtime = arguments_text(arguments, "realtime");
    if (choice.start && !(reads_file && realtime))
        return error_set(error, "--start-at is for a file played with --realtime");
    if (reads_file && (choice.format || choice.rate || choice.channels))
        return error_set(error,
                         "--format, --rate and --channels are for a device or standard input, but "
                         "the site file gives this node the file %s",
                         file);
    return reads_file && !realtime ? node_run_file(identity, error)
                                   : node_run_live(identity, &choice, error);
}

static bool run(const Arguments *arguments, Error *error) {
    NodeIdentity identity = {0};
    if (!node_options_endpoint(arguments, &identity.endpoint, error))
        return false;
    KeyPair keys;
    Site *site = site_load(arguments->operands[0], error);
    bool ok = site && node_options_find(site, arguments->operands[1], &identity.node, error) &&
              keys_for_site(site, identity.node, arguments_text(arguments, "key"), &keys,
                            &identity.keys, error);
    Model *model = ok ? model_from_arguments(arguments, error) : NULL;
    if (model && arguments_text(arguments, "only"))
        log_info("on a node, --only just implies --classes; the aggregator's --only filters");
    identity.site = site;
    identity.model = model;
    ok = model && run_node(arguments, &identity, error);
    model_destroy(model);
    site_destroy(site);
    return ok;
}

static const Option options[] = {
    NODE_OPTIONS,
    {"realtime", NULL, "pace and stamp the node's file like a microphone"},
    {"start-at", "TIME", "with --realtime: the Unix time at which the file begins"},
    MODEL_OPTIONS,
    {0},
};

const Command command_node = {
    .name = "node",
    .summary = "Listen with one node's microphones, and report to the aggregator.\n"
               "Reads the node's device, file or standard input. No audio leaves the node.",
    .operands = "SITE.yaml NAME",
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .example = "earshot node site.yaml north --connect tcp://127.0.0.1:5560\n"
               "arecord -D plughw:1 -c 4 -r 16000 -f S16_LE | earshot node site.yaml north",
    .run = run,
};
