#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "aggregator/recording.h"
#include "common/hello.h"
#include "common/log.h"
#include "common/memory.h"

enum { NOT_JOINED = -1, LEFT_OUT = -2 };

// In seconds; Unix time stays below it for three thousand years.
#define LATEST_TIME 1e11

struct Replay {
    FILE *file;
    const char *name;
    const Model *model;
    const Site *site;
    Fusion *fusion;
    const ServerListener *listener;
    uint8_t *copies[MAX_NODES];       // For the listener: of each node's vector,
    const uint8_t *packed[MAX_NODES]; // and those that the coming step has.
    int64_t offset;                   // Of the record in hand.
    bool any_joined, any_left_out;
    int nodes[MAX_NODES]; // The site's index of each recorded node.
    RecordHead head;
    uint8_t content[WIRE_MAX_UP];
    WireBuffer buffer;
};

static bool read_preamble(Replay *replay, Error *error) {
    char magic[sizeof RECORDING_MAGIC - 1];
    uint32_t version;
    if (fread(magic, sizeof magic, 1, replay->file) != 1 ||
        memcmp(magic, RECORDING_MAGIC, sizeof magic) != 0 ||
        fread(&version, sizeof version, 1, replay->file) != 1)
        return error_set(error, "%s: %s", replay->name,
                         ferror(replay->file) ? strerror(errno)
                                              : "not a recording by 'earshot aggregator --record'");
    replay->offset = sizeof magic + sizeof version;
    return version == RECORDING_VERSION ||
           error_set(error, "%s is a recording of version %u, and this Earshot reads version %d",
                     replay->name, version, RECORDING_VERSION);
}

Replay *replay_create(FILE *file, const char *name, const Model *model, const Site *site,
                      Error *error) {
    Replay *replay = NEW(Replay, 1);
    replay->file = file;
    replay->name = name;
    replay->model = model;
    replay->site = site;
    for (int node = 0; node < MAX_NODES; node++)
        replay->nodes[node] = NOT_JOINED;
    if (read_preamble(replay, error))
        replay->fusion = fusion_create(model, site, error);
    if (replay->fusion)
        return replay;
    free(replay);
    return NULL;
}

void replay_destroy(Replay *replay) {
    if (!replay)
        return;
    fusion_destroy(replay->fusion);
    for (int node = 0; node < MAX_NODES; node++)
        free(replay->copies[node]);
    free(replay);
}

void replay_listen(Replay *replay, const ServerListener *listener) {
    replay->listener = listener;
}

static bool only_zeros_remain(FILE *file) {
    int byte;
    while ((byte = getc(file)) == 0)
        continue;
    return byte == EOF;
}

static bool is_whole_record(const uint8_t *bytes, size_t size) {
    RecordHead head;
    memcpy(&head, bytes, sizeof head);
    return head.kind == RECORD_STEP && head.size == sizeof(double) &&
           size >= sizeof head + head.size &&
           head.check == record_check(&head, bytes + sizeof head);
}

// A damaged size can swallow the rest of the file, which then looks cut off.
static bool holds_a_step(const uint8_t *bytes, size_t size) {
    for (size_t start = 0; start + sizeof(RecordHead) <= size; start++)
        if (is_whole_record(bytes + start, size - start))
            return true;
    return false;
}

// Returns 1, 0 at the end, or -1. A crash leaves a last record that is short, or that runs into
// zeros; a bad record with more after it is damage.
static int read_record(Replay *replay, Error *error) {
    RecordHead *head = &replay->head;
    size_t head_size = fread(head, 1, sizeof *head, replay->file), size = 0;
    if (head_size == sizeof *head && head->size <= sizeof replay->content) {
        size = fread(replay->content, 1, head->size, replay->file);
        if (size == head->size && head->check == record_check(head, replay->content))
            return 1;
    }
    bool cut = !holds_a_step(replay->content, size) && only_zeros_remain(replay->file);
    if (ferror(replay->file) || !cut) {
        error_set(error, "%s", ferror(replay->file) ? strerror(errno) : "the record is damaged");
        return -1;
    }
    if (head_size)
        log_warning("%s is cut off after byte %" PRId64 "; replayed up to its last whole step",
                    replay->name, replay->offset);
    return 0;
}

static bool take_join(Replay *replay, int *node, Error *error) {
    const Wire__Hello *hello =
        wire_unpack(&replay->buffer, &wire__hello__descriptor, replay->content, replay->head.size);
    if (!hello)
        return error_set(error, "a node's declaration is malformed");
    int index = site_find_node(replay->site, hello->name);
    if (index < 0) {
        if (*node != LEFT_OUT)
            log_warning("leaving out node '%.*s', which the site file lacks", MAX_NAME,
                        hello->name);
        *node = LEFT_OUT;
        replay->any_left_out = true;
        return true;
    }
    const SiteNode *ours = &replay->site->nodes[index];
    Layout layout;
    if (!hello_check(hello, replay->model, replay->site, index, "this replay", error) ||
        !hello_read_layout(hello, ours, &layout, error) ||
        !fusion_join(replay->fusion, index, &layout, error))
        return error_prefix(error, "recorded node '%s'", ours->name);
    *node = index;
    replay->any_joined = true;
    if (replay->listener) {
        replay->copies[index] =
            memory_resize(replay->copies[index], layout_packed_size(&layout), 1);
        replay->packed[index] = NULL;
        replay->listener->joined(replay->listener->context, index, &layout);
    }
    return true;
}

static bool take_vector(Replay *replay, int node, Error *error) {
    if (!fusion_put(replay->fusion, node, replay->content, replay->head.size, error))
        return false;
    if (replay->listener)
        replay->packed[node] = memcpy(replay->copies[node], replay->content, replay->head.size);
    return true;
}

static bool take_step(Replay *replay, Frame *frame, Error *error) {
    double time = NAN;
    if (replay->head.size == sizeof time)
        memcpy(&time, replay->content, sizeof time);
    if (!(fabs(time) < LATEST_TIME))
        return error_set(error, "a step has no valid time");
    fusion_step(replay->fusion, frame);
    frame->time = time;
    if (replay->listener) {
        replay->listener->closed(replay->listener->context, frame, replay->packed);
        memset(replay->packed, 0, sizeof replay->packed);
    }
    return true;
}

static bool take_record(Replay *replay, Frame *frame, Error *error) {
    const RecordHead *head = &replay->head;
    if (head->node >= MAX_NODES)
        return error_set(error, "node number %d is past the limit of %d", head->node, MAX_NODES);
    int *node = &replay->nodes[head->node];
    switch (head->kind) {
    case RECORD_JOIN:
        return take_join(replay, node, error);
    case RECORD_VECTOR:
        if (*node == NOT_JOINED)
            return error_set(error, "a vector of node number %d, which has not joined", head->node);
        return *node == LEFT_OUT || take_vector(replay, *node, error);
    case RECORD_STEP:
        return take_step(replay, frame, error);
    default:
        return true; // A later release may add kinds that replay can do without.
    }
}

int replay_next(Replay *replay, Frame *frame, Error *error) {
    int status;
    while ((status = read_record(replay, error)) > 0 && take_record(replay, frame, error)) {
        replay->offset += (int64_t)sizeof replay->head + replay->head.size;
        if (replay->head.kind == RECORD_STEP)
            return 1;
    }
    if (status)
        error_prefix(error, "%s, byte %" PRId64, replay->name, replay->offset);
    else if (replay->any_left_out && !replay->any_joined)
        error_set(error, "none of the nodes in %s is in the site file", replay->name);
    else
        return 0;
    return -1;
}
