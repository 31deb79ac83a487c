// Counts of right and wrong answers, and the shares that come from them.
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct {
    int64_t right, extra, missed;
} Tally;

static inline void tally_add(Tally *tally, int right, int found, int wanted) {
    tally->right += right;
    tally->extra += found - right;
    tally->missed += wanted - right;
}

// NaN of nothing.
static inline double ratio(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

static inline double tally_precision(Tally tally) {
    return ratio(tally.right, tally.right + tally.extra);
}

static inline double tally_recall(Tally tally) {
    return ratio(tally.right, tally.right + tally.missed);
}

static inline double tally_f1(Tally tally) {
    return ratio(2 * tally.right, 2 * tally.right + tally.extra + tally.missed);
}
