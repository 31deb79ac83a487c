#include "tools/teaching/pool.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { POOL_EXAMPLES = 30000, MOST_OF_A_CLASS = 2500 };
enum { MASKED_FRAMES = 16, MASKED_BANDS = 10 }; // At most.
#define SMOOTHING 0.04F
#define RIPPLE 0.15 // Of the levels: 2 dB.

void pool_init(Pool *pool, int classes) {
    *pool = (Pool){.classes = classes,
                   .capacity = (int)fmin(POOL_EXAMPLES / (double)classes, MOST_OF_A_CLASS)};
    for (int label = 0; label < classes; label++)
        pool->stocks[label].ring = NEW(Example, pool->capacity);
}

void pool_release(Pool *pool) {
    for (int label = 0; label < pool->classes; label++)
        free(pool->stocks[label].ring);
}

void pool_add(Pool *pool, const Example *example) {
    Stock *stock = &pool->stocks[example->label];
    stock->ring[stock->added++ % pool->capacity] = *example;
}

static const Example *draw_example(const Pool *pool, int label, Random *random) {
    const Stock *stock = &pool->stocks[label];
    return &stock->ring[random_below(random, (int)fmin((double)stock->added, pool->capacity))];
}

// A gentle wave across the bands' levels, as another microphone would give.
static void draw_offsets(float offsets[PATCH_BANDS][PATCH_CHANNELS], Random *random) {
    float phase = (float)random_uniform(random, 0, 2 * M_PI),
          pace = (float)random_uniform(random, 0, 0.6);
    float depth = (float)(RIPPLE * random_normal(random)),
          gain = (float)(RIPPLE * random_normal(random));
    for (int band = 0; band < PATCH_BANDS; band++)
        offsets[band][PATCH_LEVEL] = offsets[band][PATCH_OWN_LEVEL] =
            gain + depth * sinf(phase + pace * (float)band);
}

static void mask(Patch *patch, Random *random) {
    int bands = random_below(random, MASKED_BANDS + 1);
    int band = random_below(random, PATCH_BANDS - bands + 1);
    for (int frame = 0; frame < PATCH_FRAMES; frame++)
        memset(patch->values[frame] + band, 0, bands * sizeof patch->values[0][0]);
    // The newest frames may hold all that there is of the sound.
    int frames = random_below(random, MASKED_FRAMES + 1);
    int frame = random_below(random, PATCH_FRAMES - 2 * STEP_FRAMES - frames + 1);
    memset(patch->values[frame], 0, frames * sizeof patch->values[0]);
}

void pool_draw(const Pool *pool, int label, Random *random, Patch *patch, float *shares) {
    int rival = random_below(random, pool->classes);
    rival = pool->stocks[rival].added ? rival : label;
    float share = (float)fmax(0, random_uniform(random, -0.5, 0.5));
    float offsets[PATCH_BANDS][PATCH_CHANNELS] = {0};
    draw_offsets(offsets, random);
    const Example *first = draw_example(pool, label, random);
    SIMD_CALL(example_blend)
    (first, draw_example(pool, rival, random), share, (float *)offsets, patch);
    if (random_below(random, 2))
        mask(patch, random);
    for (int i = 0; i < pool->classes; i++)
        shares[i] = SMOOTHING / (float)pool->classes;
    shares[label] += (1 - SMOOTHING) * (1 - share);
    shares[rival] += (1 - SMOOTHING) * share;
}
