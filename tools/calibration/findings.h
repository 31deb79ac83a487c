// A calibration as the user gets it: rounded values for the site file, and words for the log.
#pragma once

#include "tools/calibration/calibration.h"
#include "tools/calibration/site_edit.h"

Placement findings_placement(const Site *site, const Calibration *calibration, int node);

// Names the nodes that took no part, each with what to do about it.
void findings_log_left_out(const Walk *walk, const Calibration *calibration);
// What has changed, and what no walk can show. `stated_height` is as for calibration_run.
void findings_log(const Walk *walk, const Calibration *calibration, double stated_height);
// For a site file whose text cannot take them.
void findings_log_placements(const Site *site, const Placement *placements);
