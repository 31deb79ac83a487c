// Microphone boards. The figures come from vendors' files, not from measurement.
#include "common/preset.h"

#include <string.h>
#include <strings.h>

#include "common/text.h"

typedef struct {
    const char *name;
    int mic_count;
    int stream_channels, first_channel; // The microphones follow one another in the stream.
    uint64_t loopback;
    bool rigid, ambisonic;
    PresetBoard board;
    double millimetres[16][3];
} Preset;

// clang-format off
static const Preset presets[] = {
    {"respeaker-2mic-hat", 2, 2, .board = {.card = "seeed2micvoicec"},
     .millimetres = {{-29, 0}, {29, 0}}},
    {"respeaker-4mic-hat", 4, 4, .board = {.card = "seeed4micvoicec"},
     .millimetres = {{-40.5, 0}, {0, 40.5}, {40.5, 0}, {0, -40.5}}},
    {"respeaker-4mic-linear", 4, 8, .loopback = 0xf0, .board = {.card = "seeed8micvoicec"},
     .millimetres = {{-74.8, 0}, {-24.9, 0}, {24.9, 0}, {74.8, 0}}},
    {"respeaker-6mic-circular", 6, 8, .loopback = 0xc0, .board = {.card = "seeed8micvoicec"},
     .millimetres = {{-23.2, 40.1}, {-46.3, 0}, {-23.2, -40.1}, {23.2, -40.1}, {46.3, 0},
                     {23.2, 40.1}}},
    {"respeaker-usb-v2", 4, 6, .first_channel = 1,
     .board = {.card = "ArrayUAC10", .firmware = "6-channel"},
     .millimetres = {{-32, 0}, {0, -32}, {32, 0}, {0, 32}}},
    {"respeaker-xvf3800", 4, 6, .first_channel = 2,
     .board = {.card = "Array", .firmware = "6-channel"},
     .millimetres = {{33, -33}, {33, 33}, {-33, 33}, {-33, -33}}},
    {"matrix-creator", 8, 8, .board = {.card = "MATRIXIO", .in_name = true},
     .millimetres = {{20.1, -48.5}, {-20.1, -48.5}, {-48.5, -20.1}, {-48.5, 20.1}, {-20.1, 48.5},
                     {20.1, 48.5}, {48.5, 20.1}, {48.5, -20.1}}},
    {"matrix-voice", 8, 8, .board = {.card = "MATRIXIO", .in_name = true},
     .millimetres = {{0, 0}, {-38.1, 3.6}, {-21, 32}, {12, 36.4}, {35.9, 13.3}, {32.8, -19.8},
                     {5, -38}, {-26.6, -27.6}}},
    {"minidsp-uma-8", 7, 8, .board = {.card = "SPK", .firmware = "raw"},
     .millimetres = {{0, 0}, {0, 43}, {37, 21}, {37, -21}, {0, -43}, {-37, -21}, {-37, 21}}},
    {"minidsp-uma-16", 16, 16, .board = {.card = "UMA16v2"},
     .millimetres = {{21, -63}, {63, -63}, {21, -21}, {63, -21}, {21, 21}, {63, 21}, {21, 63},
                     {63, 63}, {-63, 63}, {-21, 63}, {-63, 21}, {-21, 21}, {-63, -21}, {-21, -21},
                     {-63, -63}, {-21, -63}}},
    {"ps3-eye", 4, 4, .board = {.card = "CameraB409241"},
     .millimetres = {{0, -30}, {0, 10}, {0, -10}, {0, 30}}},
    {"azure-kinect", 7, 7, .board = {.card = "Array"},
     .millimetres = {{0, 0}, {-40, 0}, {-20, 35}, {20, 35}, {40, 0}, {20, -35}, {-20, -35}}},
    // The site file's `spacing` places these two.
    {"inmp441-pair", 2, 2, .board = {.card = "sndrpigooglevoi"},
     .millimetres = {{0, 0}, {0, 0}}},
    {"nao-head", 12, 12,
     .millimetres = {{-28, 30, -40}, {6, 57, 0}, {22, 22, -46}, {-55, -24, -25}, {-31, 23, 42},
                     {-32, 11, 46}, {-25, -3, 51}, {-36, -27, 38}, {-35, -43, 25}, {29, -48, -12},
                     {34, -30, 37}, {35, 25, 39}}},
    {"dcase-tetrahedron", 4, 4, .rigid = true,
     .millimetres = {{24.3, 24.3, 24.3}, {24.3, -24.3, -24.3}, {-24.3, 24.3, -24.3},
                     {-24.3, -24.3, 24.3}}},
    {"foa", 4, 4, .ambisonic = true},
};
// clang-format on

enum { PRESET_COUNT = sizeof presets / sizeof presets[0] };

const char *preset_name(int index) {
    return index < PRESET_COUNT ? presets[index].name : NULL;
}

// By way of whole micrometres, to give the very number that "0.0748" in a site file gives.
static double metres(double millimetres) {
    return round(millimetres * 1000) / 1e6;
}

static void fill_node(const Preset *preset, SiteNode *node) {
    node->preset = preset->name;
    node->mic_count = preset->mic_count;
    for (int i = 0; i < preset->mic_count; i++) {
        const double *mic = preset->millimetres[i];
        node->mics[i] = (Vec3){metres(mic[0]), metres(mic[1]), metres(mic[2])};
        node->channels[i] = preset->first_channel + i;
    }
    node->channels_given = preset->stream_channels != preset->mic_count;
    node->stream_channels = preset->stream_channels;
    node->loopback = preset->loopback;
    node->rigid = preset->rigid;
    node->ambisonic = preset->ambisonic;
}

bool preset_apply(const char *preset, SiteNode *node, Error *error) {
    for (int i = 0; i < PRESET_COUNT; i++) {
        if (strcasecmp(preset, presets[i].name) == 0) {
            fill_node(&presets[i], node);
            return true;
        }
    }
    Hint hint = {.word = preset};
    for (int i = 0; i < PRESET_COUNT; i++)
        hint_offer(&hint, presets[i].name);
    if (hint.nearest)
        return error_set(error, "unknown preset '%.80s'; did you mean '%s'? Otherwise %s", preset,
                         hint.nearest, hint.text);
    return error_set(error, "unknown preset '%.80s'; %s", preset, hint.text);
}

PresetBoard preset_board(const char *preset) {
    for (int i = 0; preset && i < PRESET_COUNT; i++)
        if (strcmp(preset, presets[i].name) == 0)
            return presets[i].board;
    return (PresetBoard){0};
}

// ALSA gives a second card of one kind the id of the first with "_1" after it.
static bool is_board(const PresetBoard *board, const char *card, const char *name) {
    if (!board->card)
        return false;
    if (board->in_name)
        return strstr(card, board->card) || strstr(name, board->card);
    size_t length = strlen(board->card);
    return strncmp(card, board->card, length) == 0 && (!card[length] || card[length] == '_');
}

PresetGuess preset_guess(const char *card, const char *name, int channels) {
    PresetGuess fitting = {0}, others = {0};
    for (const Preset *preset = presets; preset < presets + PRESET_COUNT; preset++) {
        PresetGuess *guess = preset->stream_channels == channels ? &fitting : &others;
        // With too few channels it can only be a board that has other firmware.
        bool possible = !channels || channels >= preset->stream_channels || preset->board.firmware;
        if (possible && is_board(&preset->board, card, name) && guess->count < MAX_GUESSES)
            guess->names[guess->count++] = preset->name;
    }
    return fitting.count ? fitting : others;
}
