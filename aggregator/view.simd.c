#include "aggregator/view.h"

#include "aggregator/point_lanes.h"
#include "common/harmonics.h"
#include "common/product.h"

// Where points fall in a view's map, in entries. Clamping also makes NaN harmless.
INLINE void locate(const View *view, const Points *points, int index, Lanes *row, Lanes *column) {
    PointLanes point = points_from(points, index, view->origin);
    if (view->wide) {
        Lanes path = points_length(points_from(points, index, view->second)) - points_length(point);
        float last = (float)view->bins - 1;
        *row = lanes_all(0);
        *column =
            lanes_clamp(path * (float)(1 / CURVE_BIN_METRES) + last / 2, 0, last) + CURVE_MARGIN;
        return;
    }
    const Vec3 *axes = view->to_node.rows;
    Lanes x = points_dot(point, axes[0]), y = points_dot(point, axes[1]);
    Lanes polar = lanes_atan2(lanes_sqrt(x * x + y * y), points_dot(point, axes[2]));
    Lanes turn = lanes_atan2(y, x) + (float)M_PI;
    *row = lanes_clamp(turn * (float)(MAP_TURNS / (2 * M_PI)), 0, MAP_TURNS) + 1.5F;
    *column = lanes_clamp(polar * (float)(MAP_RINGS / M_PI), 0, MAP_RINGS) + 1.5F;
}

INLINE IntLanes whole(Lanes a) {
    return __builtin_convertvector(a, IntLanes);
}

void SIMD(view_find_cells)(View *view, const Points *grid) {
    for (int i = 0; i < grid->count; i += LANES) {
        Lanes row, column;
        locate(view, grid, i, &row, &column);
        IntLanes cell = whole(row + 0.5F) * MAP_COLUMNS + whole(column + 0.5F);
        for (int lane = 0; lane < LANES; lane++)
            view->cells[i + lane] = (uint16_t)cell[lane];
    }
}

INLINE Lanes on_grid(const float *coarse, const uint16_t *cells) {
    Lanes values = {0};
    UNROLL for (int lane = 0; lane < LANES; lane++) values[lane] = coarse[cells[lane]];
    return values;
}

void SIMD(view_add_to_grid)(const View *view, float weight, int count, float *sums) {
    const float *coarse = view->coarse;
    const uint16_t *cells = view->cells;
    for (int i = 0; i < count; i += LANES)
        lanes_store(sums + i, lanes_load(sums + i) + weight * on_grid(coarse, cells + i));
}

INLINE float lowest_on_grid(const View *view) {
    Lanes depth = lanes_all(-INFINITY);
    int size = view->wide ? simd_round_up(view->bins + 2 * CURVE_MARGIN) : MAP_ROWS * MAP_COLUMNS;
    for (int i = 0; i < size; i += LANES)
        depth = lanes_max(depth, -lanes_load(view->coarse + i));
    return -lanes_highest(depth);
}

// The view is read only where even its lowest value would leave more than the best so far.
float SIMD(view_best_without)(const View *view, float weight, int count, const float *sums) {
    float lowest = lowest_on_grid(view), best = -INFINITY;
    for (int i = 0; i < count; i += LANES) {
        Lanes sum = lanes_load(sums + i);
        if (lanes_highest(sum - weight * lanes_all(lowest)) <= best)
            continue;
        Lanes rest = sum - weight * on_grid(view->coarse, view->cells + i);
        IntLanes better = (lanes_numbers(i) < (float)count) & (rest > best);
        best = lanes_highest(lanes_select(better, rest, lanes_all(best)));
    }
    return best;
}

// The weights of four entries for a point between the middle two (Catmull and Rom).
INLINE void cubic_weights(Lanes place, float weights[4][LANES]) {
    Lanes t = place - __builtin_convertvector(whole(place), Lanes), rest = 1 - t;
    lanes_store(weights[0], -0.5F * t * rest * rest);
    lanes_store(weights[1], 1 + t * t * (1.5F * t - 2.5F));
    lanes_store(weights[2], 1 + rest * rest * (1.5F * rest - 2.5F));
    lanes_store(weights[3], -0.5F * t * t * rest);
}

void SIMD(view_read)(const View *view, const Points *points, float weight, float *sums) {
    for (int i = 0; i < points->count; i += LANES) {
        Lanes row, column;
        float down[4][LANES], along[4][LANES], strips[LANES][4];
        locate(view, points, i, &row, &column);
        cubic_weights(row, down);
        cubic_weights(column, along);
        IntLanes cell = whole(row) * MAP_COLUMNS + whole(column) - 1;
        for (int lane = 0; lane < LANES; lane++) {
            const float *middle = view->map + cell[lane];
            Quad strip = quad_load(middle);
            if (!view->wide)
                strip = down[0][lane] * quad_load(middle - MAP_COLUMNS) + down[1][lane] * strip +
                        down[2][lane] * quad_load(middle + MAP_COLUMNS) +
                        down[3][lane] * quad_load(middle + 2L * MAP_COLUMNS);
            quad_store(strips[lane], strip);
        }
        for (int lane = 0; lane < LANES; lane += 4) {
            Quad columns[4], value = {0};
            quads_load_transposed(strips[lane], 4, columns);
            UNROLL for (int k = 0; k < 4; k++) value += columns[k] * quad_load(&along[k][lane]);
            quad_store(sums + i + lane, quad_load(sums + i + lane) + weight * value);
        }
    }
}

void SIMD(view_synthesise)(const MapTables *tables, const float *harmonics, float *map) {
    enum { ORDERS = 2 * HARMONIC_ORDER + 1, VECTORS = MAP_COLUMNS / LANES };
    _Alignas(64) float rings[ORDERS][MAP_COLUMNS];
    for (int m = -HARMONIC_ORDER; m <= HARMONIC_ORDER; m++) {
        Lanes sums[VECTORS] = {0};
        for (int l = m < 0 ? -m : m; l < DEGREES; l++) {
            int index = harmonics_index(l, m);
            UNROLL for (ptrdiff_t v = 0; v < VECTORS; v++) {
                sums[v] += harmonics[index] * lanes_load(tables->polar[index] + v * LANES);
            }
        }
        UNROLL for (ptrdiff_t v = 0; v < VECTORS; v++) {
            lanes_store(rings[m + HARMONIC_ORDER] + v * LANES, sums[v]);
        }
    }
    SIMD(product_compute)
    (&(Product){.rows = MAP_ROWS,
                .depth = ORDERS,
                .columns = MAP_COLUMNS,
                .left = &tables->around[0][0],
                .left_stride = ORDERS,
                .right = &rings[0][0],
                .right_stride = MAP_COLUMNS,
                .panel_stride = SIMD_WIDTH,
                .out = map,
                .out_stride = MAP_COLUMNS});
}

float SIMD(view_apply_floor)(float *values, int count, float lowest) {
    Lanes highest = lanes_all(-INFINITY);
    for (int i = 0; i < count; i += LANES) {
        Lanes value = lanes_load(values + i);
        if (lowest > -INFINITY) {
            Lanes above = value - lowest;
            value = lowest + 0.5F * (above + lanes_sqrt(above * above + 2));
            lanes_store(values + i, value);
        }
        highest = lanes_max(highest, value);
    }
    return lanes_highest(highest);
}
