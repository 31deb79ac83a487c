// node.conf, beside a site file: what the service adds to the node's command line.
#pragma once

#include <wordexp.h>

#include "tools/command.h"

#define SETTINGS_FOLDER "/etc/earshot"

// Starts as all zero.
typedef struct {
    wordexp_t words;
    bool used; // There is such a file, with options.
} Settings;

// Gives `arguments` those of the file's options that it has, and was not given itself. They live
// in `settings`. An absent file is no failure.
bool settings_apply(Settings *settings, const char *path, Arguments *arguments, Error *error);
void settings_release(Settings *settings);
