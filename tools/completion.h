// What the shells' completion (deploy/completion/) offers, from the commands' tables.
#pragma once

#include "tools/command.h"

// `words` follow "earshot", and the last is being typed. Prints a line for each way to finish it,
// or nothing where the shell should offer files. `commands` end with NULL.
void completion_print(const Command *const *commands, int count, char **words);
