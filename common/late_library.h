// Loads a shared library when it is first needed. For those that only the aggregator uses: linked,
// they and their TLS would cost every node and every command megabytes and milliseconds.
#pragma once

#include "common/error.h"

// For a list of functions: a struct's members, and their names in the same order.
#define LIBRARY_MEMBER(name) __typeof__(name) *(name);
#define LIBRARY_NAME(name) #name,

// Fills `functions`, such a struct, from `names`, which end with NULL. The library stays loaded.
bool late_library_load(const char *soname, const char *const *names, void *functions, Error *error);
