// A frame as one line of JSON, the form that docs/output.md describes.
#pragma once

#include <stddef.h>

#include "common/frame.h"

enum { JSON_LINE_SIZE = 8192 };

// Writes the line with its newline, and returns its length. Allocates nothing.
size_t json_line_format(const Frame *frame, char line[JSON_LINE_SIZE]);
