#include "tools/calibration/ears.h"

#include <stdlib.h>
#include <string.h>

#include "aggregator/field.h"
#include "common/memory.h"

// A lower peak is no sound, or the memory of one that has ended.
#define LEAST_HEIGHT 4.F

typedef struct {
    Layout layout;
    float *vector; // NULL until the node has joined.
    bool present;  // In this step.
    Site *alone;   // For a leader: the node in its own frame and without a room,
    Field *field;  // and its function on the sphere.
} Ear;

struct Ears {
    Walk *walk;
    Ear *ears;
    Reading *readings;
    int count;
};

static void open_sphere(Ear *ear, const SiteNode *node) {
    SiteNode bare = {.mic_count = node->mic_count};
    memcpy(bare.mics, node->mics, sizeof bare.mics);
    ear->alone = site_from_node(&bare, "");
    ear->field = field_create(ear->alone, -INFINITY);
    Error never;
    field_join(ear->field, 0, &(Layout){.harmonics = HARMONICS}, &never);
}

Ears *ears_create(Walk *walk) {
    int count = walk->site->node_count;
    Ears *ears = NEW(Ears, 1);
    *ears = (Ears){walk, NEW(Ear, count), NEW(Reading, count * (1 + MAX_CURVES)), 0};
    for (int node = 0; node < count; node++)
        if (walk->rigs[node].leader == node)
            open_sphere(&ears->ears[node], &walk->site->nodes[node]);
    return ears;
}

void ears_destroy(Ears *ears) {
    if (!ears)
        return;
    for (Ear *ear = ears->ears; ear < ears->ears + ears->walk->site->node_count; ear++) {
        field_destroy(ear->field);
        site_destroy(ear->alone);
        free(ear->vector);
    }
    free(ears->ears);
    free(ears->readings);
    free(ears);
}

void ears_join(Ears *ears, int node, const Layout *layout) {
    Ear *ear = &ears->ears[node];
    ear->layout = *layout;
    free(ear->vector);
    ear->vector = NEW(float, layout_size(layout));
}

static void read_sphere(Ears *ears, int node, const float *harmonics) {
    Field *field = ears->ears[node].field;
    const Rig *rig = &ears->walk->rigs[node];
    Vec3 places[MOST_PEAKS];
    float heights[MOST_PEAKS];
    field_load(field, &harmonics, NULL);
    int count = field_find_maxima(field, LEAST_HEIGHT, MOST_PEAKS, places);
    if (!count)
        return;
    field_read(field, NULL, places, count, heights);
    Reading reading = {.node = node, .share = 1, .count = count};
    for (int i = 0; i < count; i++) {
        Vec3 direction = field_refine(field, places[i], 2).place;
        for (int axis = 0; axis < rig->rank; axis++)
            reading.peaks[i].values[axis] = (float)vec3_dot(direction, rig->axes[axis]);
        reading.peaks[i].height = heights[i];
    }
    ears->readings[ears->count++] = reading;
}

static void keep_if_among_highest(Reading *reading, float path, float height) {
    int rank = reading->count;
    for (; rank > 0 && reading->peaks[rank - 1].height < height; rank--)
        if (rank < MOST_PEAKS)
            reading->peaks[rank] = reading->peaks[rank - 1];
    if (rank == MOST_PEAKS)
        return;
    reading->peaks[rank].values[0] = path;
    reading->peaks[rank].height = height;
    reading->count += reading->count < MOST_PEAKS;
}

static void read_curves(Ears *ears, int leader, const Ear *ear) {
    const Layout *layout = &ear->layout;
    const float *values = ear->vector + layout->plain + layout->harmonics;
    int mics = ears->walk->site->nodes[leader].mic_count;
    for (const Curve *curve = layout->curves; curve < layout->curves + layout->curve_count;
         values += curve++->bins) {
        // Of the pairs of M microphones, M - 1 are independent.
        Reading reading = {.node = leader,
                           .wide = true,
                           .pair = curve->pair,
                           .share = fminf(1, (float)(mics - 1) / (float)layout->curve_count)};
        for (int bin = 1; bin + 1 < curve->bins; bin++) {
            float rise = values[bin] - values[bin - 1], fall = values[bin] - values[bin + 1];
            if (values[bin] < LEAST_HEIGHT || rise <= 0 || fall < 0)
                continue;
            double top = bin + 0.5 * (rise - fall) / (rise + fall) - (curve->bins - 1) / 2.0;
            keep_if_among_highest(&reading, (float)(top * CURVE_BIN_METRES), values[bin]);
        }
        if (reading.count)
            ears->readings[ears->count++] = reading;
    }
}

static void read_rig(Ears *ears, int leader) {
    float harmonics[HARMONICS] = {0};
    int spheres = 0;
    for (int node = leader; node < ears->walk->site->node_count; node++) {
        const Ear *ear = &ears->ears[node];
        if (ears->walk->rigs[node].leader != leader || !ear->present)
            continue;
        for (int i = 0; i < ear->layout.harmonics; i++)
            harmonics[i] += ear->vector[ear->layout.plain + i];
        spheres += ear->layout.harmonics > 0;
        read_curves(ears, leader, ear);
    }
    if (!spheres)
        return;
    for (int i = 0; i < HARMONICS; i++)
        harmonics[i] /= (float)spheres;
    read_sphere(ears, leader, harmonics);
}

void ears_step(Ears *ears, const uint8_t *const *packed) {
    Walk *walk = ears->walk;
    for (int node = 0; node < walk->site->node_count; node++) {
        Ear *ear = &ears->ears[node];
        Error ignored;
        ear->present = packed[node] && ear->vector &&
                       layout_unpack(&ear->layout, packed[node], layout_packed_size(&ear->layout),
                                     ear->vector, &ignored);
        walk->sent[node] += ear->present;
    }
    ears->count = 0;
    for (int node = 0; node < walk->site->node_count; node++)
        if (walk->rigs[node].leader == node)
            read_rig(ears, node);
    walk_add(walk, ears->readings, ears->count);
}
