// The latest examples of each class, a byte a value. Rendering one costs more than learning from
// it, so each is used a few times, masked and blended anew.
#pragma once

#include "common/random.h"
#include "node/classes/patch.h"

enum { PATCH_VALUES = sizeof(Patch) / sizeof(float) };

typedef struct {
    int8_t codes[PATCH_VALUES];
    int label;
} Example;

typedef struct {
    Example *ring;
    int64_t added; // Ever.
} Stock;

typedef struct {
    int classes, capacity; // Of each ring.
    Stock stocks[MAX_ANSWERS];
} Pool;

void pool_init(Pool *pool, int classes);
void pool_release(Pool *pool);

void pool_add(Pool *pool, const Example *example);
// A varied example of a class that has some, and the share of each class in it. Any number of
// threads may draw at once.
void pool_draw(const Pool *pool, int label, Random *random, Patch *patch, float *shares);

SIMD_DECLARE(void, example_pack, (const Patch *patch, Example *example));
// Blends two, with `share` of the second, and adds `offsets` to each frame.
SIMD_DECLARE(void, example_blend,
             (const Example *first, const Example *second, float share, const float *offsets,
              Patch *patch));
