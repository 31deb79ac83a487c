// PortAudio's list of sound devices. For one thread at a time.
#pragma once

#include <portaudio.h>

#include "common/error.h"

enum { MAX_INPUTS = 64 };

typedef struct {
    char name[160];
    char card[160]; // What a site file should call it: a card's id, or else the name again.
    bool hardware;  // As device_is_hardware.
    int channels;   // The most that it offers; 0 if it cannot be opened,
    int failure;    // with ALSA's errno, such as EBUSY. That is 0 if only PortAudio refuses it.
} Input;

// Starts PortAudio, which looks for devices only then. Pa_Terminate() undoes it.
bool device_list_load(Error *error);
// The input with this name or ALSA card id, or else the only one whose name contains it, in any
// letter case. The error lists the inputs.
bool device_list_find(const char *name, PaDeviceIndex *device, Error *error);
// Whether it is a sound card itself. The others are ALSA's plug-ins, which claim any channel count.
bool device_is_hardware(PaDeviceIndex device);
Input device_describe(PaDeviceIndex device);
// All inputs, including the cards that PortAudio leaves out. Returns their number.
int device_list_inputs(Input inputs[MAX_INPUTS]);
