// The summed likelihood as a small picture: the room from above, or azimuth by elevation. No I/O.
#pragma once

#include "aggregator/field.h"

typedef struct Heat Heat;

Heat *heat_create(const Field *field);
void heat_destroy(Heat *heat);

// A line of JSON, as docs/page.md describes it, valid until the next call. Allocates nothing.
const char *heat_format(Heat *heat, const Field *field);
