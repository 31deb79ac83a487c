// The three ways to a walk. Each adds to `walk`, whose site it reads.
#pragma once

#include "aggregator/server.h"
#include "tools/calibration/walk.h"

// The nodes' audio files, whole.
bool listen_to_files(const Model *model, Walk *walk, Error *error);
// An aggregator's recording, whole.
bool listen_to_recording(const Model *model, const char *path, Walk *walk, Error *error);
// Nodes that connect as to an aggregator, for `seconds` from the first sound that two of them hear,
// or until a signal.
bool listen_to_nodes(const Model *model, ServerSettings settings, double seconds, Walk *walk,
                     Error *error);
