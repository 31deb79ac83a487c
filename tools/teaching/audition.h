// Listens to a venue as a node would, and finds which sound each of its patches is about.
#pragma once

#include "node/classes/patch.h"
#include "tools/teaching/venue.h"

enum { EMPTY_PLACE = -1 }; // The label of a direction that nothing sounds in.

typedef void AuditionVisit(void *context, const Patch *patch, int label, float strength);

// Visits the patches of about one step in `every`. `model` is a whole steered one.
void audition_run(const Model *model, const Venue *venue, int every, Random *random,
                  AuditionVisit *visit, void *context);
