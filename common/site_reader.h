// What the two halves of the site file's parser share: site_parse.c, and site_zones.c.
#pragma once

#include "common/document.h"
#include "common/site.h"

typedef struct {
    Document *document;
    Site *site;
    Error *error;
    const Value *entry; // The mapping that is being read.
} Reader;

static inline const Value *get(const Reader *reader, const char *key) {
    return document_get(reader->document, reader->entry, key);
}

// Adds the place to a message that a check has left in reader->error.
static inline bool fail_at(const Reader *reader, const Value *at) {
    Error cause = *reader->error;
    return document_fail(reader->document, at ? at : reader->entry, "%s", cause.message);
}

// Reads the name of a `kind` of entry, which must differ from those of the `index` entries before
// it; they lie `stride` bytes apart. Later messages start with it.
bool site_read_name(const Reader *reader, const char *kind, char name[MAX_NAME], int index,
                    size_t stride);
// The lists `zones` and `ignore`. The room must have been read.
bool site_read_zones(const Reader *reader);
