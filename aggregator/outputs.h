// Where closed steps go: JSON lines on standard output, and the recording. No call but
// outputs_flush waits. Live, what cannot be written is dropped and counted; in file mode that is a
// failure.
#pragma once

#include "common/frame.h"
#include "common/layout.h"
#include "common/model.h"

typedef struct {
    int64_t steps, dropped_lines, unrecorded_steps;
} OutputCounts;

typedef struct Outputs Outputs;

// `record` is a path or NULL. Without `lines`, standard output is left alone. The model and the
// site must outlive the outputs.
Outputs *outputs_create(const Model *model, const Site *site, const char *record, bool lines,
                        Error *error);
void outputs_destroy(Outputs *outputs);

void outputs_join(Outputs *outputs, int node, const Layout *layout);
bool outputs_have_room(Outputs *outputs);
void outputs_step(Outputs *outputs, const Frame *frame, const uint8_t *const *packed, bool live);

// Waits at most `seconds` for each. Returns whether all is written, or never will be.
bool outputs_flush(Outputs *outputs, double seconds);
// False if the recording, or in file mode standard output, has failed.
bool outputs_check(Outputs *outputs, bool live, Error *error);
OutputCounts outputs_counts(const Outputs *outputs);
