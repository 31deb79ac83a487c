#include "node/file_source.h"

#include <stdlib.h>

#include "common/audio_file.h"
#include "common/memory.h"
#include "node/health_log.h"

enum { BLOCK_FRAMES = 2048 };

struct FileSource {
    AudioFile *file;
    AudioFormat format;
    NodePipeline *pipeline;
    HealthLog log;
    float *block;
    int count, used; // Frames in the block, and how many of them the pipeline has taken.
    bool ended;
};

FileSource *file_source_open(const Model *model, const Site *site, int node, Error *error) {
    const SiteNode *settings = &site->nodes[node];
    if (!settings->file) {
        error_set(error, "node '%s' has no `file` to read", settings->name);
        return NULL;
    }
    FileSource *source = NEW(FileSource, 1);
    source->log = (HealthLog){.node = settings, .hop = model->framing.hop};
    source->file = audio_file_open(settings->file, &source->format, error);
    if (source->file) {
        source->pipeline = node_pipeline_create(model, site, node, source->format.rate,
                                                source->format.channels, error);
        if (!source->pipeline)
            error_prefix(error, "%s", settings->file);
    }
    if (!source->pipeline) {
        file_source_close(source);
        return NULL;
    }
    source->block = NEW(float, (size_t)BLOCK_FRAMES * source->format.channels);
    return source;
}

void file_source_close(FileSource *source) {
    if (!source)
        return;
    node_pipeline_destroy(source->pipeline);
    audio_file_close(source->file);
    free(source->block);
    free(source);
}

const Layout *file_source_layout(const FileSource *source) {
    return node_pipeline_layout(source->pipeline);
}

double file_source_seconds(const FileSource *source) {
    return (double)source->format.frames / source->format.rate;
}

static bool feed_pipeline(FileSource *source, Error *error) {
    if (source->used == source->count) {
        int count = audio_file_read(source->file, source->block, BLOCK_FRAMES, error);
        if (count < 0)
            return false;
        source->count = count;
        source->used = 0;
        source->ended = count == 0;
    }
    const float *rest = source->block + (ptrdiff_t)source->used * source->format.channels;
    if (source->ended)
        node_pipeline_finish(source->pipeline);
    else
        source->used += node_pipeline_push(source->pipeline, rest, source->count - source->used);
    return true;
}

// Without a `window`, it runs the encoder too.
static int advance(FileSource *source, Window *window, NodeStep *step, Error *error) {
    while (window ? !node_pipeline_cut(source->pipeline, window, step)
                  : !node_pipeline_pull(source->pipeline, step)) {
        if (source->ended)
            return 0;
        if (!feed_pipeline(source, error))
            return -1;
    }
    health_log_step(&source->log, step);
    return 1;
}

int file_source_next(FileSource *source, NodeStep *step, Error *error) {
    return advance(source, NULL, step, error);
}

int file_source_next_window(FileSource *source, Window *window, Error *error) {
    NodeStep health;
    return advance(source, window, &health, error);
}

Encoder *file_source_encoder(FileSource *source) {
    return node_pipeline_encoder(source->pipeline);
}
