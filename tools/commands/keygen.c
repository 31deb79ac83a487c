#include "tools/command.h"
#include "tools/site_keys.h"

static bool run(const Arguments *arguments, Error *error) {
    return site_keys_provide(arguments->operands[0], error);
}

const Command command_keygen = {
    .name = "keygen",
    .summary = "Give keys to the aggregator, nodes and subscribers that have none.\n"
               "Public keys go into the site file, and secret keys into the folder keys/ beside\n"
               "it. Run it again after adding a node, then give the aggregator the new site file.",
    .operands = "SITE.yaml",
    .min_operands = 1,
    .max_operands = 1,
    .example = "earshot keygen site.yaml",
    .run = run,
};
