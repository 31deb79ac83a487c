#include <jansson.h>

#include "tools/boards.h"
#include "tools/command.h"

static SiteNode node_of(const char *preset) {
    SiteNode node = {0};
    Error ignored;
    preset_apply(preset, &node, &ignored);
    return node;
}

static bool find_obstacle(const Input *input, const PresetGuess *guess, Obstacle *obstacle) {
    SiteNode node = guess->count ? node_of(guess->names[0]) : (SiteNode){0};
    return board_find_obstacle(input, guess->count ? &node : NULL, node.stream_channels, obstacle);
}

static void print_input(const Input *input) {
    PresetGuess guess = board_guess(input);
    char names[256];
    board_name_guesses(&guess, names, sizeof names);
    printf("%s\n", input->name);
    printf("    device: %s\n", input->card);
    if (guess.count)
        printf("    array: %s\n", names);
    Obstacle obstacle;
    if (find_obstacle(input, &guess, &obstacle))
        printf("    Not usable: %s.\n    Cure: %s.\n", obstacle.fault, obstacle.cure);
    else if (!guess.count)
        printf("    No known board, with %d channel%s: give its `mics` in the site file.\n",
               input->channels, input->channels == 1 ? "" : "s");
}

static void print_inputs(const Inputs *inputs) {
    int shown = 0, plugins = 0;
    for (int i = 0; i < inputs->count; i++) {
        const Input *input = &inputs->inputs[i];
        if (input->hardware || board_guess(input).count) {
            print_input(input);
            shown++;
        }
    }
    if (!shown)
        printf("No sound card has an input.\n    Cure: %s.\n", boards_absence_cure());
    for (int i = 0; i < inputs->count; i++) {
        const Input *input = &inputs->inputs[i];
        if (!input->hardware && !board_guess(input).count)
            printf("%s%s",
                   plugins++ ? ", " : "\nALSA's plug-ins, which may mix channels: ", input->name);
    }
    if (plugins)
        putchar('\n');
}

static void print_presets(void) {
    printf("%-24s %11s %8s  %-16s %s\n", "Preset", "Microphones", "Channels", "Card", "Firmware");
    for (int i = 0; preset_name(i); i++) {
        SiteNode node = node_of(preset_name(i));
        PresetBoard board = preset_board(node.preset);
        printf("%-24s %11d %8d  %-16s %s\n", node.preset, node.mic_count, node.stream_channels,
               board.card ? board.card : "-", board.firmware ? board.firmware : "-");
    }
}

static json_t *describe_inputs(const Inputs *inputs) {
    json_t *list = json_array();
    for (int i = 0; i < inputs->count; i++) {
        const Input *input = &inputs->inputs[i];
        PresetGuess guess = board_guess(input);
        json_t *names = json_array();
        for (int j = 0; j < guess.count; j++)
            json_array_append_new(names, json_string(guess.names[j]));
        Obstacle obstacle;
        bool unusable = find_obstacle(input, &guess, &obstacle);
        json_array_append_new(list, json_pack("{s:o?,s:o?,s:b,s:i,s:o,s:s?}", "name",
                                              json_string(input->name), "device",
                                              json_string(input->card), "hardware", input->hardware,
                                              "channels", input->channels, "presets", names,
                                              "fault", unusable ? obstacle.fault : NULL));
    }
    return list;
}

static json_t *describe_presets(void) {
    json_t *list = json_array();
    for (int i = 0; preset_name(i); i++) {
        SiteNode node = node_of(preset_name(i));
        json_t *mics = json_array(), *channels = json_array();
        for (int mic = 0; mic < node.mic_count; mic++) {
            Vec3 at = node.mics[mic];
            json_array_append_new(mics, json_pack("[f,f,f]", at.x, at.y, at.z));
            json_array_append_new(channels, json_integer(node.channels[mic]));
        }
        PresetBoard board = preset_board(node.preset);
        json_array_append_new(list,
                              json_pack("{s:s,s:s?,s:s?,s:i,s:o,s:o}", "name", node.preset, "card",
                                        board.card, "firmware", board.firmware, "stream_channels",
                                        node.stream_channels, "channels", channels, "mics", mics));
    }
    return list;
}

static bool run(const Arguments *arguments, Error *error) {
    bool presets = arguments_text(arguments, "presets");
    Inputs inputs;
    if (!presets && !boards_list(&inputs, error))
        return false;
    if (arguments_text(arguments, "json")) {
        json_t *list = presets ? describe_presets() : describe_inputs(&inputs);
        json_dumpf(list, stdout, JSON_REAL_PRECISION(6));
        putchar('\n');
        json_decref(list);
    } else if (presets) {
        print_presets();
    } else {
        print_inputs(&inputs);
    }
    return true;
}

static const Option options[] = {
    {"presets", NULL, "list the boards that Earshot knows instead"},
    {"json", NULL, "write JSON; with --presets it has the microphones' coordinates"},
    {0},
};

const Command command_devices = {
    .name = "devices",
    .summary = "List the sound inputs, and suggest a preset for each.\n"
               "The lines `device` and `array` are what a node needs in the site file.",
    .operands = "",
    .options = options,
    .example = "earshot devices\n"
               "earshot devices --presets",
    .run = run,
};
