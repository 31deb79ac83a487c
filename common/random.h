// Seeded random numbers (SplitMix64), the same on every platform. Not for keys.
#pragma once

#include <stdint.h>

#include "common/geometry.h"

typedef struct {
    uint64_t state;
} Random;

// Different streams of one seed are independent.
Random random_seed(uint64_t seed, uint64_t stream);
uint64_t random_bits(Random *random);
// In [low, high).
double random_uniform(Random *random, double low, double high);
// Likewise, and even in its logarithm.
double random_scale(Random *random, double low, double high);
// In [0, count).
int random_below(Random *random, int count);
double random_normal(Random *random);
Vec3 random_direction(Random *random);
