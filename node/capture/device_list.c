#include "node/capture/device_list.h"

#include <alsa/asoundlib.h>
#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

static void ignore_alsa(const char *file, int line, const char *function, int code,
                        const char *format, ...) {
    (void)file, (void)line, (void)function, (void)code, (void)format;
}

static void ignore_jack(const char *message) {
    (void)message;
}

// Both complain of every device that is not there. PortAudio may be built without JACK.
static void silence_libraries(void) {
    snd_lib_error_set_handler(ignore_alsa);
    void (*set_jack_handler)(void (*)(const char *)) =
        dlsym(RTLD_DEFAULT, "jack_set_error_function");
    if (set_jack_handler)
        set_jack_handler(ignore_jack);
}

bool device_list_load(Error *error) {
    silence_libraries();
    snd_config_t *found;
    if (snd_config_update() < 0)
        return error_set(error, "ALSA cannot read its settings: check /etc/asound.conf and "
                                "~/.asoundrc");
    // PortAudio would abort the process.
    if (snd_config_search(snd_config, "pcm.default", &found) < 0)
        return error_set(error, "ALSA's settings define no `default` device, which PortAudio "
                                "needs: add `pcm.default { type null }`");
    PaError failure = Pa_Initialize();
    return failure == paNoError ||
           error_set(error, "cannot start PortAudio: %s", Pa_GetErrorText(failure));
}

// PortAudio names a card by its number, which changes between boots; its id does not.
static void name_card(const char *id, char *part, size_t size) {
    int card = isalpha((unsigned char)*id) ? snd_card_get_index(id) : -1;
    if (card >= 0)
        snprintf(part, size, "hw:%d,", card);
    else
        snprintf(part, size, "%s", id);
}

bool device_list_find(const char *name, PaDeviceIndex *device, Error *error) {
    char part[256], inputs[400] = "", matches[400] = "";
    name_card(name, part, sizeof part);
    int match_count = 0;
    for (PaDeviceIndex index = 0; index < Pa_GetDeviceCount(); index++) {
        const PaDeviceInfo *info = Pa_GetDeviceInfo(index);
        if (info->maxInputChannels < 1)
            continue;
        text_append(inputs, sizeof inputs, "%s'%s'", *inputs ? ", " : "", info->name);
        if (strcmp(info->name, name) == 0) {
            *device = index;
            return true;
        }
        if (strcasestr(info->name, part)) {
            text_append(matches, sizeof matches, "%s'%s'", match_count++ ? ", " : "", info->name);
            *device = index;
        }
    }
    if (match_count > 1)
        return error_set(error, "several inputs have such a name: %s", matches);
    return match_count == 1 ||
           error_set(error,
                     "there is no such input; %s%s. A device is left out while another program "
                     "uses it, if this user is not in the group `audio`, or if it needs "
                     "PA_ALSA_PLUGHW=1",
                     *inputs ? "the inputs are " : "there are none", inputs);
}

// The card's number, or -1.
static int card_of(const char *name) {
    const char *address = strstr(name, "(hw:");
    return address ? (int)strtol(address + 4, NULL, 10) : -1;
}

bool device_is_hardware(PaDeviceIndex device) {
    return card_of(Pa_GetDeviceInfo(device)->name) >= 0;
}

// Gives `input` the card's id, and its name too if it has none.
static bool describe_card(int card, Input *input) {
    char address[16];
    snprintf(address, sizeof address, "hw:%d", card);
    snd_ctl_t *control;
    snd_ctl_card_info_t *about;
    if (snd_ctl_open(&control, address, 0) < 0)
        return false;
    bool known = snd_ctl_card_info_malloc(&about) == 0 && snd_ctl_card_info(control, about) == 0;
    if (known)
        snprintf(input->card, sizeof input->card, "%s", snd_ctl_card_info_get_id(about));
    if (known && !*input->name)
        snprintf(input->name, sizeof input->name, "%s (hw:%d,0)", snd_ctl_card_info_get_name(about),
                 card);
    snd_ctl_card_info_free(about);
    snd_ctl_close(control);
    return known;
}

static int inputs_of_card(int card) {
    int count = 0;
    for (PaDeviceIndex index = 0; index < Pa_GetDeviceCount(); index++) {
        const PaDeviceInfo *info = Pa_GetDeviceInfo(index);
        count += info->maxInputChannels > 0 && card_of(info->name) == card;
    }
    return count;
}

Input device_describe(PaDeviceIndex device) {
    const PaDeviceInfo *info = Pa_GetDeviceInfo(device);
    Input input = {.hardware = device_is_hardware(device), .channels = info->maxInputChannels};
    snprintf(input.name, sizeof input.name, "%s", info->name);
    int card = card_of(info->name);
    // A card's id would not tell its inputs apart.
    if (card < 0 || inputs_of_card(card) > 1 || !describe_card(card, &input))
        memcpy(input.card, input.name, sizeof input.card);
    return input;
}

// False for a card that has no input.
static bool describe_absent_card(int card, Input *input) {
    *input = (Input){.hardware = true};
    if (!describe_card(card, input))
        return false;
    char address[16];
    snprintf(address, sizeof address, "hw:%d", card);
    snd_pcm_t *stream;
    input->failure = -snd_pcm_open(&stream, address, SND_PCM_STREAM_CAPTURE, SND_PCM_NONBLOCK);
    if (!input->failure)
        snd_pcm_close(stream);
    return input->failure != ENOENT;
}

int device_list_inputs(Input inputs[MAX_INPUTS]) {
    int count = 0;
    for (int card = -1; count < MAX_INPUTS && snd_card_next(&card) == 0 && card >= 0;)
        if (!inputs_of_card(card))
            count += describe_absent_card(card, &inputs[count]);
    for (PaDeviceIndex index = 0; index < Pa_GetDeviceCount() && count < MAX_INPUTS; index++)
        if (Pa_GetDeviceInfo(index)->maxInputChannels > 0)
            inputs[count++] = device_describe(index);
    return count;
}
