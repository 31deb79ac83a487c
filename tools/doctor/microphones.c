#include "tools/doctor/microphones.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR = 30, BAR_DECIBELS = 90, METER_COLUMNS = 78 };
#define LIVELY_DECIBELS 6 // Between the quietest and the loudest moment.

static const struct {
    const char *name, *cure;
} STATES[] = {
    [MIC_GOOD] = {"good", NULL},
    [MIC_DEAD] = {"dead", "uncover its hole, raise its gain in 'alsamixer', and check that "
                          "`channels` names it"},
    [MIC_NOISY] = {"noisy", "power the board off and on; if that does not help, check its wires "
                            "and the power supply"},
    [MIC_CLIPPING] = {"clipping", "lower its gain in 'alsamixer', and save it with 'sudo alsactl "
                                  "store'"},
    [MIC_DUPLICATE] = {"a duplicate", "use the card itself and firmware that gives raw channels: "
                                      "this input has one signal twice"},
};

static int channel_of(const Microphones *microphones, int mic) {
    return (microphones->node->channels[mic] + microphones->rotation) % microphones->channels;
}

static int mic_on(const Microphones *microphones, int channel) {
    for (int mic = 0; mic < microphones->node->mic_count; mic++)
        if (channel_of(microphones, mic) == channel)
            return mic;
    return -1;
}

static void erase(Microphones *microphones) {
    if (microphones->drawn)
        printf("\r\033[%dA\033[J", microphones->drawn);
    microphones->drawn = 0;
}

// Returns the number of lines.
static int draw(const Microphones *microphones, const float *levels, const MicState *states) {
    int lines = 0;
    for (int channel = 0; channel < microphones->channels; channel++) {
        int mic = mic_on(microphones, channel);
        if (mic < 0 && microphones->only_mics)
            continue;
        char bar[BAR + 1] = "";
        float level = fmaxf(levels[channel], SILENT_LEVEL);
        memset(bar, '#', (size_t)fminf(fmaxf(BAR + level * BAR / BAR_DECIBELS, 0), BAR));
        printf("  channel %2d |%-*s| %4.0f dB  ", channel, BAR, bar, level);
        if (mic < 0)
            puts("not used");
        else
            printf("mic %d, %s\n", mic,
                   states[mic] == MIC_GOOD && level <= SILENT_LEVEL ? "silent"
                                                                    : STATES[states[mic]].name);
        lines++;
    }
    return lines;
}

// Lines that wrap or scroll away cannot be drawn over.
static bool terminal_has_room(int lines) {
    struct winsize size;
    const char *terminal = getenv("TERM");
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 &&
           !(terminal && strcmp(terminal, "dumb") == 0) &&
           (!size.ws_col || (size.ws_col >= METER_COLUMNS && size.ws_row > lines));
}

void microphones_read(Microphones *microphones) {
    bool first = !microphones->readings++;
    float moment = 0;
    for (int channel = 0; channel < microphones->channels; channel++)
        if (first || microphones->levels[channel] > microphones->loudest[channel])
            microphones->loudest[channel] = microphones->levels[channel];
    for (int mic = 0; mic < microphones->node->mic_count; mic++) {
        microphones->votes[mic][microphones->states[mic]]++;
        moment += fmaxf(microphones->levels[channel_of(microphones, mic)], SILENT_LEVEL) /
                  (float)microphones->node->mic_count;
    }
    microphones->quietest_moment = first ? moment : fminf(microphones->quietest_moment, moment);
    microphones->loudest_moment = first ? moment : fmaxf(microphones->loudest_moment, moment);
    if (!terminal_has_room(microphones->only_mics ? microphones->node->mic_count
                                                  : microphones->channels))
        return;
    erase(microphones);
    microphones->drawn = draw(microphones, microphones->levels, microphones->states);
    fflush(stdout);
}

// A fault counts if it is there at the end, or was for a third of the time.
static MicState verdict(const Microphones *microphones, int mic) {
    for (MicState state = MIC_DEAD; state <= MIC_DUPLICATE; state++)
        if (3 * microphones->votes[mic][state] >= microphones->readings)
            return state;
    return microphones->states[mic];
}

void microphones_judge(Microphones *microphones, Findings *findings) {
    int count = microphones->node->mic_count, before = findings->failures;
    MicState states[MAX_MICS] = {0};
    bool silent = true;
    for (int mic = 0; mic < count; mic++) {
        states[mic] = verdict(microphones, mic);
        silent = silent && microphones->loudest[channel_of(microphones, mic)] <= SILENT_LEVEL;
    }
    erase(microphones);
    draw(microphones, microphones->loudest, states);
    if (silent) {
        finding_failure(findings, "microphones",
                        "unmute the capture in 'alsamixer' (F6, then F4), and check the board's "
                        "mute button and wires",
                        "all are silent, without even noise");
        return;
    }
    for (int mic = 0; mic < count; mic++)
        if (states[mic] != MIC_GOOD)
            finding_failure(findings, "microphones", STATES[states[mic]].cure,
                            "microphone %d (channel %d) is %s", mic, channel_of(microphones, mic),
                            STATES[states[mic]].name);
    if (findings->failures > before)
        return;
    // A running node has had longer to compare them.
    if (!microphones->only_mics &&
        microphones->loudest_moment - microphones->quietest_moment < LIVELY_DECIBELS)
        finding_doubt("microphones", "talk or clap while the doctor listens",
                      "no fault shows, but their level hardly moved");
    else
        finding_ok("microphones", "all %d work", count);
}
