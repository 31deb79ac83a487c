// Small files that hold a key, a token or a password.
#pragma once

#include "common/error.h"

// Refuses a file that everyone can read. `what` is its name in messages. The caller frees the text,
// which has lost a byte order mark and its last line ends.
char *secret_load(const char *path, const char *what, Error *error);
// Writes a new file that only its user can read.
bool secret_create(const char *path, const char *text, Error *error);
