#include "node/paper/winograd.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { EVEN_TERMS = 3, TIME_TERMS = 4 };

// Of the sets tried, these lost the least to rounding: about 1e-5 of the outputs' spread.
static const float RADII[WINOGRAD_RADII] = {0.40625F, 0.8125F, 1.25F, 2.5F};
// Each time term's weights, from those of the three steps.
static const float TIME_MIX[TIME_TERMS][3] = {
    {1, 0, 0}, {0.5F, 0.5F, 0.5F}, {0.5F, -0.5F, 0.5F}, {0, 0, 1}};

struct Winograd {
    const Block *block;
    int tiles;
    WinogradPoints points;
    Dense layers[WINOGRAD_POINTS][TIME_TERMS];
    float *zeros;              // A lag beyond either end.
    float *values;             // [point][batch][tile][channel]
    float *terms, *products;   // [EVEN_TERMS][batch][tile][channel]
    float *even, *odd, *carry; // Every pair's `values` of earlier steps, batch after batch.
};

// The product of x - r^2 over the radii but `omitted`, lowest coefficient first.
static void fill_polynomial(int omitted, float *coefficients) {
    double product[WINOGRAD_RADII + 1] = {1};
    int degree = 0;
    for (int r = 0; r < WINOGRAD_RADII; r++) {
        if (r == omitted)
            continue;
        for (int i = ++degree; i >= 0; i--)
            product[i] = (i ? product[i - 1] : 0) - product[i] * RADII[r] * RADII[r];
    }
    for (int i = 0; i <= degree; i++)
        coefficients[i] = (float)product[i];
}

void winograd_fill_points(WinogradPoints *points) {
    for (int r = 0; r < WINOGRAD_RADII; r++) {
        points->radii[r] = RADII[r];
        fill_polynomial(r, points->others[r]);
        for (int i = 0; i < WINOGRAD_TILE; i++)
            points->powers[r][i] = (float)pow(RADII[r], i);
    }
    fill_polynomial(-1, points->all);
}

static double finite_point(int point) {
    return point < 2 * WINOGRAD_RADII ? RADII[point / 2] * (point % 2 ? -1.0 : 1.0) : 0;
}

// The point's power, over Lagrange's denominator.
double winograd_tap_share(int point, int tap) {
    if (point == WINOGRAD_POINTS - 1)
        return tap == BLOCK_LAG_TAPS - 1;
    double mix = pow(finite_point(point), tap);
    for (int other = 0; other < WINOGRAD_POINTS - 1; other++)
        if (other != point)
            mix /= finite_point(point) - finite_point(other);
    return mix;
}

static void fill_layer(Dense *layer, const Block *block, int point, int term) {
    int channels = block->channels, size = channels * channels,
        taps = block->time_taps * BLOCK_LAG_TAPS;
    double mix[3 * BLOCK_LAG_TAPS];
    for (int tap = 0; tap < taps; tap++)
        mix[tap] =
            TIME_MIX[term][tap / BLOCK_LAG_TAPS] * winograd_tap_share(point, tap % BLOCK_LAG_TAPS);
    float *weights = NEW(float, size);
    for (int i = 0; i < size; i++) {
        double sum = 0;
        for (int tap = 0; tap < taps; tap++)
            sum += mix[tap] * block->weights[i * taps + tap];
        weights[i] = (float)sum;
    }
    dense_init(layer, channels, channels, weights, NULL);
    free(weights);
}

Winograd *winograd_create(const Block *block, int lags, int pair_count, int batch) {
    Winograd *w = NEW(Winograd, 1);
    w->block = block;
    w->tiles = lags / WINOGRAD_TILE;
    winograd_fill_points(&w->points);
    bool causal = block->time_taps == 1;
    for (int point = 0; point < WINOGRAD_POINTS; point++)
        for (int term = 0; term < (causal ? 1 : TIME_TERMS); term++)
            fill_layer(&w->layers[point][term], block, point, term);
    int pair_size = w->tiles * block->channels;
    int history = causal ? 0 : pair_count * WINOGRAD_POINTS * pair_size;
    w->zeros = NEW(float, block->channels);
    w->values = NEW(float, WINOGRAD_POINTS *batch *pair_size);
    w->terms = NEW(float, EVEN_TERMS *batch *pair_size);
    w->products = NEW(float, EVEN_TERMS *batch *pair_size);
    w->even = NEW(float, history);
    w->odd = NEW(float, history);
    w->carry = NEW(float, history);
    return w;
}

void winograd_destroy(Winograd *w) {
    if (!w)
        return;
    for (int point = 0; point < WINOGRAD_POINTS; point++)
        for (int term = 0; term < TIME_TERMS; term++)
            dense_release(&w->layers[point][term]);
    float *buffers[] = {w->zeros, w->values, w->terms, w->products, w->even, w->odd, w->carry};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        free(buffers[i]);
    free(w);
}

// Replaces one point's `rows` inputs by its results. Their history is `past` floats into the store.
static void filter_point(Winograd *w, const Dense *layers, int64_t step, int rows, ptrdiff_t past,
                         float *values) {
    ptrdiff_t channels = w->block->channels, size = rows * channels;
    if (w->block->time_taps == 1) {
        memcpy(w->terms, values, size * sizeof *values);
        dense_apply(layers, w->terms, channels, rows, values);
    } else if (step % 2 == 0) {
        SIMD_CALL(winograd_split_even)(values, w->even + past, w->odd + past, size, w->terms);
        for (int term = 0; term < EVEN_TERMS; term++)
            dense_apply(layers + term, w->terms + term * size, channels, rows,
                        w->products + term * size);
        SIMD_CALL(winograd_join_even)(w->products, size, values, w->carry + past);
    } else {
        SIMD_CALL(winograd_split_odd)(values, w->odd + past, size, w->terms);
        Product product = dense_product(layers + EVEN_TERMS, w->terms, channels, rows, values);
        product.start = w->carry + past;
        product.start_stride = channels;
        SIMD_CALL(product_compute)(&product);
    }
}

void winograd_apply(Winograd *w, int64_t step, int first, int count, const float *input,
                    float *out) {
    int rows = count * w->tiles;
    ptrdiff_t channels = w->block->channels, stride = rows * channels;
    for (ptrdiff_t row = 0; row < rows; row++) {
        const float *lags = input + row * WINOGRAD_TILE * channels;
        const float *before = row % w->tiles ? lags - channels : w->zeros;
        const float *after = (row + 1) % w->tiles ? lags + WINOGRAD_TILE * channels : w->zeros;
        SIMD_CALL(winograd_spread)
        (&w->points, before, lags, after, channels, channels, w->values + row * channels, stride);
    }
    ptrdiff_t past = channels * w->tiles * WINOGRAD_POINTS * first;
    for (int point = 0; point < WINOGRAD_POINTS; point++)
        filter_point(w, w->layers[point], step, rows, past + point * stride,
                     w->values + point * stride);
    for (ptrdiff_t row = 0; row < rows; row++)
        SIMD_CALL(winograd_gather)
    (&w->points, w->block, w->values + row * channels, stride,
     out + row * WINOGRAD_TILE / 2 * channels);
}
