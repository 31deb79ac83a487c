// A node's pipeline fed from its audio file, as fast as steps are asked for.
#pragma once

#include "node/pipeline.h"

typedef struct FileSource FileSource;

// The model and the site must outlive the source.
FileSource *file_source_open(const Model *model, const Site *site, int node, Error *error);
void file_source_close(FileSource *source);

const Layout *file_source_layout(const FileSource *source);
// 0 for a stream that does not state its length.
double file_source_seconds(const FileSource *source);
// Returns 1 with the next step (they count from 0), 0 after the last, or -1 on an error.
int file_source_next(FileSource *source, NodeStep *step, Error *error);
// In place of that, for a caller that runs the encoder itself: the same with the next window, which
// is valid until the next call.
int file_source_next_window(FileSource *source, Window *window, Error *error);
Encoder *file_source_encoder(FileSource *source);
