// A frame as one line of JSON, the form that docs/output.md describes.
#pragma once

#include <stddef.h>

#include "common/frame.h"

// The most that a line takes on a site with so many zones, and on any.
#define JSON_LINE_LIMIT(zones) (8192 + MAX_SOURCES * (2 * MAX_NAME + 2) * (zones))
enum { JSON_LINE_SIZE = JSON_LINE_LIMIT(MAX_ZONES) };

// Writes the line with its newline, and returns its length. Allocates nothing.
size_t json_line_format(const Frame *frame, char line[JSON_LINE_SIZE]);
