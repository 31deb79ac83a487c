// From logits to log-probabilities, for short lists.
#pragma once

#include <math.h>

// `out` may be `logits`. Returns the index of the highest.
static inline int log_softmax(const float *logits, int count, float *out) {
    int best = 0;
    for (int i = 1; i < count; i++)
        best = logits[i] > logits[best] ? i : best;
    float highest = logits[best], sum = 0;
    for (int i = 0; i < count; i++)
        sum += expf(logits[i] - highest);
    float shift = highest + logf(sum);
    for (int i = 0; i < count; i++)
        out[i] = logits[i] - shift;
    return best;
}
