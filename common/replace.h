// Gives a file new content at one stroke, so that no reader and no crash sees half of it.
#pragma once

#include <stddef.h>

#include "common/error.h"

// Follows links and keeps the file's permissions. With `durable`, waits for the disk.
bool file_replace(const char *path, const char *text, size_t size, bool durable, Error *error);
// Tries that out before long work, and changes nothing.
bool file_check_replace(const char *path, Error *error);
