#include "common/product.h"

#include "common/lanes.h"

// A tile's sums stay in registers: 16 of them on SSE and AVX2, 32 on NEON and AVX-512.
#if LANES == 16
enum { TILE_ROWS = 8, TILE_PANELS = 2 };
#elif LANES == 8
enum { TILE_ROWS = 6, TILE_PANELS = 1 };
#elif defined(__aarch64__)
enum { TILE_ROWS = 4, TILE_PANELS = 1 };
#else
enum { TILE_ROWS = 2, TILE_PANELS = 1 };
#endif
// NEON multiplies by any lane of a register, so one load brings four factors.
#ifdef __aarch64__
enum { FACTORS_BY_QUAD = 1 };
#else
enum { FACTORS_BY_QUAD = 0 };
#endif
enum { PER_PANEL = SIMD_WIDTH / LANES, MAX_VECTORS = 4 * PER_PANEL };

INLINE Lanes first_sum(const Product *p, ptrdiff_t row, ptrdiff_t column) {
    if (p->start)
        return lanes_load(p->start + row * p->start_stride + column);
    return lanes_all(p->row_bias ? p->row_bias[row] : 0);
}

INLINE void add_line(const Product *p, const float *line, float factor, int vectors, Lanes *sums) {
    UNROLL for (ptrdiff_t v = 0; v < vectors; v++) {
        sums[v] +=
            factor * lanes_load(line + v / PER_PANEL * p->panel_stride + v % PER_PANEL * LANES);
    }
}

INLINE void compute_tile(const Product *p, ptrdiff_t row, ptrdiff_t column, int rows, int panels) {
    int vectors = panels * PER_PANEL;
    Lanes sums[TILE_ROWS][MAX_VECTORS];
    UNROLL for (int r = 0; r < rows; r++) {
        UNROLL for (ptrdiff_t v = 0; v < vectors; v++) {
            sums[r][v] = first_sum(p, row + r, column + v * LANES);
        }
    }
    const float *left = p->left + row * p->left_stride;
    const float *right = p->right + column / SIMD_WIDTH * p->panel_stride;
    ptrdiff_t k = 0;
    for (; FACTORS_BY_QUAD && k + 4 <= p->depth; k += 4) {
        Quad factors[TILE_ROWS];
        UNROLL for (int r = 0; r < rows; r++) factors[r] = quad_load(left + r * p->left_stride + k);
        UNROLL for (int i = 0; i < 4; i++) {
            UNROLL for (int r = 0; r < rows; r++) {
                add_line(p, right + (k + i) * p->right_stride, factors[r][i], vectors, sums[r]);
            }
        }
    }
    for (; k < p->depth; k++) {
        UNROLL for (int r = 0; r < rows; r++) {
            add_line(p, right + k * p->right_stride, left[r * p->left_stride + k], vectors,
                     sums[r]);
        }
    }
    float *out = p->out + row * p->out_stride + column;
    ptrdiff_t out_stride = p->out_stride;
    bool rectify = p->rectify;
    float slope = p->slope;
    UNROLL for (int r = 0; r < rows; r++) {
        UNROLL for (ptrdiff_t v = 0; v < vectors; v++) {
            Lanes sum = sums[r][v];
            if (rectify)
                sum = lanes_max(sum, lanes_all(0)) + slope * lanes_min(sum, lanes_all(0));
            lanes_store(out + r * out_stride + v * LANES, sum);
        }
    }
}

// Covers `count` rows from `row`, a multiple of `rows`, with tiles of `rows` by `panels`.
INLINE void compute_band(const Product *p, int row, int count, int rows, int panels) {
    int column = 0;
    for (; column + panels * SIMD_WIDTH <= p->columns; column += panels * SIMD_WIDTH)
        for (int r = row; r < row + count; r += rows)
            compute_tile(p, r, column, rows, panels);
    for (; column < p->columns; column += SIMD_WIDTH)
        for (int r = row; r < row + count; r += rows)
            compute_tile(p, r, column, rows, 1);
}

void SIMD(product_compute)(const Product *product) {
    // A band of `left` stays in cache while the panels of `right` pass over it.
    enum { BAND_ROWS = 8 * TILE_ROWS };
    int row = 0, tiled = product->rows - product->rows % TILE_ROWS;
    while (row < tiled) {
        int count = tiled - row < BAND_ROWS ? tiled - row : BAND_ROWS;
        compute_band(product, row, count, TILE_ROWS, TILE_PANELS);
        row += count;
    }
    // Fewer rows take wider tiles, to keep enough independent sums in flight.
    int paired = (product->rows - row) & ~1;
    compute_band(product, row, paired, 2, LANES >= 8 ? 2 : 1);
    compute_band(product, row + paired, product->rows - row - paired, 1, LANES >= 8 ? 4 : 2);
}
