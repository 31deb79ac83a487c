#include "node/capture/queue.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { SLOTS = 64 };

struct CaptureQueue {
    int channels, block_frames;
    // A block takes the first vacant buffer, so the others use no memory until there is a backlog.
    float *buffers;
    _Atomic uint64_t vacant; // A bit for each of SLOTS.
    CaptureBlock blocks[SLOTS];
    atomic_uint put, popped; // Blocks; they wrap.
    _Atomic int64_t wake_at; // Frames.
    uv_async_t *wake;

    int64_t frames_put; // The capturing thread's.
    Gap gap;
    int64_t frames_popped; // The loop's.
};

static size_t buffer_size(const CaptureQueue *queue) {
    return (size_t)queue->block_frames * queue->channels;
}

CaptureQueue *capture_queue_create(int rate, int channels, uv_async_t *wake) {
    CaptureQueue *queue = NEW(CaptureQueue, 1);
    queue->channels = channels;
    queue->block_frames = capture_block_frames(rate);
    queue->wake = wake;
    queue->buffers = memory_resize(NULL, SLOTS * buffer_size(queue), sizeof(float));
    queue->vacant = UINT64_MAX;
    return queue;
}

void capture_queue_destroy(CaptureQueue *queue) {
    if (queue)
        free(queue->buffers);
    free(queue);
}

static void put_block(CaptureQueue *queue, const float *frames, int count, double time) {
    unsigned waiting = queue->put - queue->popped;
    if (waiting == SLOTS) {
        capture_queue_mark_gap(queue, GAP_QUEUE_FULL);
        return;
    }
    CaptureBlock *block = &queue->blocks[queue->put % SLOTS];
    int buffer = __builtin_ctzll(queue->vacant);
    queue->vacant &= ~(1ULL << buffer);
    *block = (CaptureBlock){queue->buffers + buffer * buffer_size(queue), count, time, queue->gap};
    memcpy(block->frames, frames, (size_t)count * queue->channels * sizeof *frames);
    queue->gap = GAP_NONE;
    queue->frames_put += count;
    queue->put++;
    if (queue->frames_put >= queue->wake_at || waiting >= SLOTS / 4)
        uv_async_send(queue->wake);
}

void capture_queue_put(CaptureQueue *queue, const float *frames, int count, double time) {
    for (int done = 0; done < count; done += queue->block_frames)
        put_block(queue, frames + (ptrdiff_t)done * queue->channels,
                  count - done < queue->block_frames ? count - done : queue->block_frames, time);
}

void capture_queue_mark_gap(CaptureQueue *queue, Gap gap) {
    if (gap > queue->gap)
        queue->gap = gap;
}

const CaptureBlock *capture_queue_peek(CaptureQueue *queue) {
    return queue->popped == queue->put ? NULL : &queue->blocks[queue->popped % SLOTS];
}

void capture_queue_pop(CaptureQueue *queue) {
    const CaptureBlock *block = &queue->blocks[queue->popped % SLOTS];
    queue->frames_popped += block->count;
    queue->vacant |= 1ULL << (size_t)(block->frames - queue->buffers) / buffer_size(queue);
    queue->popped++;
}

unsigned capture_queue_total(const CaptureQueue *queue) {
    return queue->put;
}

void capture_queue_wake_after(CaptureQueue *queue, int frames) {
    queue->wake_at = queue->frames_popped + frames;
}
