// Gives nodes new poses in a site file's text, and changes nothing else in it.
#pragma once

#include "common/site.h"

typedef struct {
    Vec3 position, angles;
} Placement;

// `site` is what `text` holds, and each of its nodes has a placement. Values that are the site's
// are left as they are typed. The result is a valid site file, and the caller frees it.
char *site_edit_poses(const Site *site, const char *text, const Placement *placements,
                      Error *error);
