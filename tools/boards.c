#include "tools/boards.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"

bool boards_list(Inputs *inputs, Error *error) {
    if (!device_list_load(error))
        return false;
    inputs->count = device_list_inputs(inputs->inputs);
    Pa_Terminate();
    return true;
}

PresetGuess board_guess(const Input *input) {
    return preset_guess(input->card, input->name, input->channels);
}

void board_name_guesses(const PresetGuess *guess, char *text, size_t size) {
    *text = 0;
    for (int i = 0; i < guess->count; i++)
        text_append(text, size, "%s%s", i ? " or " : "", guess->names[i]);
}

static bool detect(BoardChoice *choice, Error *error) {
    Inputs inputs;
    if (!boards_list(&inputs, error))
        return false;
    int found = 0;
    char seen[400] = "";
    for (const Input *input = inputs.inputs; input < inputs.inputs + inputs.count; input++) {
        if (choice->device && strcmp(input->card, choice->device) != 0 &&
            !strcasestr(input->name, choice->device))
            continue;
        PresetGuess guess = board_guess(input);
        for (int i = 0; i < guess.count; i++) {
            text_append(seen, sizeof seen, "%s%s on '%s'", found++ ? ", or " : "", guess.names[i],
                        input->card);
            choice->preset = guess.names[i];
            choice->found = *input;
        }
    }
    if (!found)
        return error_set(error, "no known board is plugged in here, so name one with --array; "
                                "'earshot devices --presets' lists them");
    choice->device = choice->found.card;
    return found == 1 || error_set(error, "the board may be %s; choose with --array", seen);
}

bool board_choose(BoardChoice *choice, SiteNode *node, Error *error) {
    if ((!choice->preset && !detect(choice, error)) || !preset_apply(choice->preset, node, error))
        return false;
    if (!choice->device)
        choice->device = preset_board(node->preset).card;
    return choice->device ||
           error_set(error, "%s is no sound card, so name one with --device", node->preset);
}

static void explain_failure(int failure, Obstacle *obstacle) {
    const char *fault = strerror(failure), *cure = "plug it in again, and read 'dmesg'";
    if (failure == EBUSY) {
        fault = "another program is using it";
        cure = "'sudo fuser -v /dev/snd/*' says which; \"sudo systemctl stop 'earshot-node@*'\" "
               "stops a node";
    } else if (!failure) {
        fault = "PortAudio cannot use its sample format";
        cure = "set PA_ALSA_PLUGHW=1 in the environment, or in node.conf for the service";
    }
    snprintf(obstacle->fault, sizeof obstacle->fault, "%s", fault);
    snprintf(obstacle->cure, sizeof obstacle->cure, "%s", cure);
}

bool board_find_obstacle(const Input *input, const SiteNode *node, int needed, Obstacle *obstacle) {
    if (!input->channels) {
        explain_failure(input->failure, obstacle);
        return true;
    }
    if (!node || input->channels >= needed)
        return false;
    const char *firmware = preset_board(node->preset).firmware;
    snprintf(obstacle->fault, sizeof obstacle->fault, "it has %d channel%s, but %s needs %d",
             input->channels, input->channels == 1 ? "" : "s",
             node->preset ? node->preset : "this node", needed);
    if (firmware)
        snprintf(obstacle->cure, sizeof obstacle->cure,
                 "flash the board's %s firmware, from its maker", firmware);
    else
        snprintf(obstacle->cure, sizeof obstacle->cure,
                 "check the board's driver, and `array` and `channels` in the site file");
    return true;
}

const char *boards_absence_cure(void) {
    // ALSA does not even list a card that the user may not open.
    if (access("/dev/snd/timer", R_OK) != 0 && errno == EACCES)
        return "this user may not use sound cards: run 'sudo adduser $USER audio', and log in "
               "again";
    return "plug the board in; a HAT needs its maker's driver, after which 'arecord -l' lists it";
}
