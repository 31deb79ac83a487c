#include <stdio.h>
#include <string.h>

#include "tools/boards.h"
#include "tools/doctor/checks.h"

// PortAudio's own list lacks a card that cannot be opened.
static bool find_input(const char *name, Input *input, Error *error) {
    if (!device_list_load(error))
        return false;
    Inputs inputs;
    inputs.count = device_list_inputs(inputs.inputs);
    PaDeviceIndex index;
    bool found = device_list_find(name, &index, error);
    if (found)
        *input = device_describe(index);
    Pa_Terminate();
    for (const Input *other = inputs.inputs; !found && other < inputs.inputs + inputs.count;
         other++)
        if (!other->channels && (strcmp(other->card, name) == 0 || strcasestr(other->name, name))) {
            *input = *other;
            found = true;
        }
    return found;
}

static void compare_preset(const Input *input, const SiteNode *node) {
    PresetGuess guess = board_guess(input);
    bool agrees = !guess.count || !node->preset;
    for (int i = 0; i < guess.count && !agrees; i++)
        agrees = strcmp(guess.names[i], node->preset) == 0;
    if (agrees)
        return;
    char names[256];
    board_name_guesses(&guess, names, sizeof names);
    finding_doubt("device", "correct `array` in the site file, on every machine",
                  "'%s' looks like %s, not %s", input->name, names, node->preset);
}

bool check_device(const char *name, const SiteNode *node, const CaptureChoice *choice,
                  Findings *findings) {
    Input input;
    Error error;
    if (!find_input(name, &input, &error)) {
        char cure[256];
        snprintf(cure, sizeof cure, "take `device` from 'earshot devices', or %s",
                 boards_absence_cure());
        finding_failure(findings, "device", cure, "'%s': %s", name, error.message);
        return false;
    }
    compare_preset(&input, node);
    Obstacle obstacle;
    if (!board_find_obstacle(&input, node, capture_expected_channels(node, choice), &obstacle))
        return true;
    finding_failure(findings, input.channels ? "channels" : "device", obstacle.cure, "'%s': %s",
                    input.name, obstacle.fault);
    return false;
}
