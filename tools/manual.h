// Manual pages, from the commands' tables.
#pragma once

#include "tools/command.h"

// Writes earshot.1 and an earshot-NAME.1 for each of `commands`, which end with NULL.
bool manual_write(const Command *const *commands, const char *folder, Error *error);
