// Gives keys to those in a site file that have none, leaving its comments and layout as they are.
#pragma once

#include "common/error.h"

// Public keys go into the file, and secret keys into the folder of keys beside it.
bool site_keys_provide(const char *path, Error *error);
