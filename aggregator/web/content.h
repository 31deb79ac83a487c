// What the server has that never changes: the page's files, and the site as the page needs it.
#pragma once

#include "common/model.h"

typedef struct {
    const char *path, *type, *start, *end;
} PageFile;

// NULL where the page has no such file.
const PageFile *content_find_file(const char *path);
// JSON without keys or paths. The caller frees it.
char *content_describe_site(const Site *site, const Model *model);
