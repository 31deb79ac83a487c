// Edits a YAML text while copying it, so that all else stays as its author wrote it.
#pragma once

#include <stdio.h>

#include "common/document.h"

typedef struct {
    const char *next;
    size_t line, column;
    const char *line_end;
    FILE *out; // Write new text here.
    char *result;
    size_t size;
} Copier;

// `text` must outlive the copier, which must not move.
void copier_start(Copier *copier, const char *text);
// These go forwards only.
void copier_copy_until(Copier *copier, Spot spot);
void copier_skip_until(Copier *copier, Spot spot);
// Adds `key: value` in front of the key at `spot`, which works in every style of YAML.
void copier_insert(Copier *copier, Spot spot, const char *key, const char *value);
// Copies the rest. The caller frees the result.
char *copier_finish(Copier *copier);
