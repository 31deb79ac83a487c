// The site behind what a user names on the command line.
#pragma once

#include "common/site.h"
#include "tools/command.h"

bool path_is_yaml(const char *path);
// For a command whose first operand is SITE.yaml: refuses what plainly stands there by mistake.
bool site_operand_check(const Arguments *arguments, Error *error);

// `path` is a site file, a folder with a site.yaml, a LOCATA folder or, with a `preset`, a
// recording.
Site *site_from_input(const char *path, const char *preset, Error *error);
