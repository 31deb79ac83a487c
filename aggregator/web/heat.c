#include "aggregator/web/heat.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { TURNS = 72, RINGS = 36, FRAME_BYTES = 128 };
// A cell is one letter. None of these needs escaping in JSON.
enum { COLDEST = '#', HOTTEST = 'Z' };

struct Heat {
    int columns, rows;
    Points directions; // Without a room.
    float *values;
    char *line;
};

Heat *heat_create(const Field *field) {
    const Space *space = &field->space;
    Heat *heat = NEW(Heat, 1);
    heat->columns = space->room ? space->shape[0] : TURNS;
    heat->rows = space->room ? space->shape[1] : RINGS;
    int count = heat->columns * heat->rows, padded = simd_round_up(count);
    heat->values = NEW(float, padded);
    heat->line = NEW(char, count + FRAME_BYTES);
    if (space->room)
        return heat;
    heat->directions = (Points){count, NEW(float, padded), NEW(float, padded), NEW(float, padded)};
    for (int i = 0; i < count; i++) {
        int ring = i / TURNS;
        points_set(&heat->directions, i,
                   direction_from_angles((i % TURNS + 0.5) * 360 / TURNS - 180,
                                         (ring + 0.5) * 180 / RINGS - 90));
    }
    return heat;
}

void heat_destroy(Heat *heat) {
    if (!heat)
        return;
    free(heat->directions.x);
    free(heat->directions.y);
    free(heat->directions.z);
    free(heat->values);
    free(heat->line);
    free(heat);
}

// In a room, the highest value above each spot of the floor, from the grid that the search summed.
static void read_field(Heat *heat, const Field *field, int count) {
    const Space *space = &field->space;
    for (int i = 0; i < count; i++)
        heat->values[i] = space->room ? -INFINITY : 0;
    if (!space->room)
        field_add_views(field, &heat->directions, 1, heat->values);
    for (int layer = 0; space->room && layer < space->grid.count; layer += count)
        for (int i = 0; i < count; i++)
            heat->values[i] =
                fmaxf(heat->values[i], field->sums[layer + i] - space->prior[layer + i]);
}

const char *heat_format(Heat *heat, const Field *field) {
    int count = heat->columns * heat->rows;
    read_field(heat, field, count);
    double mean = 0, highest = -INFINITY;
    for (int i = 0; i < count; i++) {
        mean += (double)heat->values[i] / count;
        highest = fmax(highest, heat->values[i]);
    }
    double contrast = isfinite(highest - mean) && highest - mean > 1e-6 ? highest - mean : 0;
    char *out = heat->line;
    out += snprintf(out, FRAME_BYTES,
                    "{\"columns\": %d, \"rows\": %d, \"contrast\": %.4g, \"cells\": \"",
                    heat->columns, heat->rows, contrast);
    for (int i = 0; i < count; i++) {
        double share = contrast ? fmax(heat->values[i] - mean, 0) / contrast : 0;
        *out++ = (char)(COLDEST + lround(share * (HOTTEST - COLDEST)));
    }
    memcpy(out, "\"}\n", sizeof "\"}\n");
    return heat->line;
}
