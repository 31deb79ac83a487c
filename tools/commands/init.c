#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/endpoint.h"
#include "common/file.h"
#include "common/log.h"
#include "common/text.h"
#include "tools/boards.h"
#include "tools/simulator/recipe_options.h"
#include "tools/site_input.h"
#include "tools/site_keys.h"
#include "tools/starter/texts.h"

typedef struct {
    Starter starter;
    BoardChoice board;
    Endpoint connect;
    char listen[32];
} Plan;

// A name also becomes part of a file's name and of a service's.
static bool check_name(const char *name, Error *error) {
    bool plain = isalnum((unsigned char)*name) && strlen(name) < MAX_NAME;
    for (const char *letter = name; *letter; letter++)
        plain = plain && (isalnum((unsigned char)*letter) || strchr("-_.", *letter));
    return plain || error_set(error,
                              "'%.80s' cannot name a service: use up to %d letters, digits, "
                              "'-', '_' and '.'",
                              name, MAX_NAME - 1);
}

// The aggregator's --page takes an address, which here would pass for a node's name.
static bool check_not_address(const char *name, Error *error) {
    int port;
    bool address = text_to_integer(name, 1024, 65535, &port) || strchr(name, ':') ||
                   strcmp(name, "0.0.0.0") == 0;
    return !address ||
           error_set(error,
                     "--page takes no address here; put '%.80s' into aggregator.conf afterwards",
                     name);
}

static bool read_nodes(const Arguments *arguments, Starter *starter, Error *error) {
    static const char *const WALLS[] = {"north", "east", "south", "west"}, *const LONE[] = {
                                                                               "array"};
    const char *room = arguments_text(arguments, "room");
    starter->has_room = room;
    starter->count = arguments->operand_count - 1;
    starter->names = (const char *const *)arguments->operands + 1;
    if (!starter->count) {
        starter->names = room ? WALLS : LONE;
        starter->count = room ? 4 : 1;
    }
    for (int node = 0; node < starter->count; node++)
        if ((arguments_text(arguments, "page") &&
             !check_not_address(starter->names[node], error)) ||
            !check_name(starter->names[node], error))
            return false;
    if (room)
        return recipe_read_room(room, &starter->room, error);
    return starter->count == 1 ||
           error_set(error, "several nodes need the room's size in metres, like --room 6x5x2.7");
}

static bool read_board(const Arguments *arguments, Plan *plan, Error *error) {
    Starter *starter = &plan->starter;
    plan->board.preset = arguments_text(arguments, "array");
    plan->board.device = arguments_text(arguments, "device");
    if (!board_choose(&plan->board, &starter->board, error) ||
        !arguments_number(arguments, "spacing", 0.005, 1, &starter->spacing, error))
        return false;
    starter->device = plan->board.device;
    if (site_node_needs_spacing(&starter->board))
        return starter->spacing ||
               error_set(error, "%s needs --spacing, the metres between its microphones",
                         starter->board.preset);
    return !starter->spacing || error_set(error, "--spacing goes only with inmp441-pair");
}

static bool read_addresses(const Arguments *arguments, Plan *plan, Error *error) {
    const char *host = arguments_text(arguments, "aggregator");
    char address[2 * sizeof plan->connect.text] = ENDPOINT_DEFAULT;
    const char *usual_port = strrchr(ENDPOINT_DEFAULT, ':');
    if (host) {
        const char *scheme = strstr(host, "://"), *name = scheme ? scheme + 3 : host;
        const char *colon = strrchr(name, ':');
        snprintf(address, sizeof address, "%s%s%s", scheme ? "" : "tcp://", host,
                 colon && !strchr(colon, ']') ? "" : usual_port);
    }
    const Endpoint *connect = &plan->connect;
    if (!endpoint_parse(address, false, &plan->connect, error))
        return error_prefix(error, "--aggregator");
    snprintf(plan->listen, sizeof plan->listen, "tcp://%s%s", connect->ipv6 ? "[::]" : "0.0.0.0",
             strrchr(connect->text, ':'));
    plan->starter.connect = connect->text;
    plan->starter.listen = connect->loopback ? connect->text : plan->listen;
    plan->starter.page = arguments_text(arguments, "page");
    return true;
}

static bool write_new(const char *path, const char *text, Error *error) {
    FILE *file = fopen(path, "wxe");
    if (!file)
        return error_set(error, "cannot create %s: %s", path, strerror(errno));
    fputs(text, file);
    if (!file_finish(file, path, error)) {
        unlink(path);
        return false;
    }
    log_info("made %s", path);
    return true;
}

// Takes `text` over.
static bool provide_settings(const char *folder, const char *name, char *text, Error *error) {
    char *path = path_join(folder, name);
    bool existed = path_exists(path), ok = existed || write_new(path, text, error);
    if (existed)
        log_warning("%s is left as it was; check that it has %s", path,
                    strtok(strstr(text, "OPTIONS="), "\n"));
    free(path);
    free(text);
    return ok;
}

static bool write_files(const Starter *starter, const char *folder, const char *path,
                        const char *text, Error *error) {
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return error_set(error, "cannot create %s: %s", folder, strerror(errno));
    if (!write_new(path, text, error))
        return false;
    if (site_keys_provide(path, error) &&
        provide_settings(folder, "node.conf", starter_node_settings(starter), error) &&
        provide_settings(folder, "aggregator.conf", starter_aggregator_settings(starter), error))
        return true;
    unlink(path); // So that the command can be repeated.
    return false;
}

static bool write_site(const Starter *starter, const char *folder, Error *error) {
    char *path = path_join(folder, "site.yaml"), *text = starter_site(starter);
    Site *site = NULL;
    if (path_exists(path))
        error_set(
            error,
            "%s exists, and is left alone; after adding a node to it, run 'earshot keygen %s'",
            path, path);
    else if (!(site = site_parse(text, strlen(text), path, error)))
        error_prefix(error, "nothing is written, since the site would be wrong");
    bool ok = site && write_files(starter, folder, path, text, error);
    if (ok)
        printf("%sCheck a node with\n    earshot doctor %s %s\n",
               starter->has_room ? "Mount the boards as the site file says, or correct it. " : "",
               path, starter->names[0]);
    site_destroy(site);
    free(text);
    free(path);
    return ok;
}

static bool run(const Arguments *arguments, Error *error) {
    const char *folder = arguments->operands[0];
    if (!*folder || path_is_yaml(folder))
        return error_set(error, "give a folder to hold site.yaml and its keys, not '%s'", folder);
    Plan plan = {0};
    return read_nodes(arguments, &plan.starter, error) && read_addresses(arguments, &plan, error) &&
           read_board(arguments, &plan, error) && write_site(&plan.starter, folder, error);
}

static const Option options[] = {
    {"room", "XxYxZ", "the room's size in metres; without it, one node gives directions"},
    {"array", "PRESET", "the nodes' board; the default is the one that is plugged in here"},
    {"device", "NAME", "their sound card, if not the board's usual one"},
    {"spacing", "METRES", "between the microphones of inmp441-pair"},
    {"aggregator", "HOST", "its name or address, and :PORT if need be; the default is loopback"},
    {"page", NULL, "let the service show the live page to the network, behind a token"},
    {0},
};

const Command command_init = {
    .name = "init",
    .summary = "Start a site: write its site file, keys and the services' settings.\n"
               "In a room the nodes are spread over the walls, and by default are north, east,\n"
               "south and west. No file is ever overwritten.",
    .operands = "FOLDER [NAME...]",
    .min_operands = 1,
    .max_operands = 1 + MAX_NODES,
    .options = options,
    .example =
        "earshot init home --room 6x5x2.7 --array respeaker-4mic-hat --aggregator north.local\n"
        "sudo earshot init /etc/earshot desk",
    .run = run,
};
