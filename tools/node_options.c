#include "tools/node_options.h"

#include "common/text.h"

bool node_options_endpoint(const Arguments *arguments, Endpoint *endpoint, Error *error) {
    const char *connect = arguments_text(arguments, "connect");
    return endpoint_parse(connect ? connect : ENDPOINT_DEFAULT, false, endpoint, error) ||
           error_prefix(error, "--connect");
}

bool node_options_input(const Arguments *arguments, CaptureChoice *choice, Error *error) {
    *choice = (CaptureChoice){.device = arguments_text(arguments, "device"),
                              .format = arguments_text(arguments, "format")};
    return arguments_integer(arguments, "rate", 1, 768000, &choice->rate, error) &&
           arguments_integer(arguments, "channels", 1, MAX_CHANNELS, &choice->channels, error);
}

bool node_options_find(const Site *site, const char *name, int *node, Error *error) {
    *node = site_find_node(site, name);
    if (*node >= 0)
        return true;
    Hint hint = {.word = name};
    for (int i = 0; i < site->node_count; i++)
        hint_offer(&hint, site->nodes[i].name);
    return error_set(error, "%s has no node '%s'; %s", site->path, name, hint_text(&hint));
}
