// Applies a site's zones to a frame: drops the sources that are to be ignored, and says of the
// others which zones they are in.
#pragma once

#include "common/frame.h"
#include "common/model.h"

typedef struct {
    const Site *site;
    ClassSet heard[MAX_ZONES], unheard[MAX_ZONES]; // For each of the zones, and of the ignored.
} Zoning;

// Refuses a zone that names a class which the model lacks. The site must outlive the zoning.
bool zoning_init(Zoning *zoning, const Model *model, const Site *site, Error *error);
void zoning_apply(const Zoning *zoning, Frame *frame);
