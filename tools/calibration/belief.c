#include "tools/calibration/belief.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

Belief belief_create(int size) {
    return (Belief){size, NEW(double, size), NEW(double, (size_t)size *size)};
}

Belief belief_clone(const Belief *belief) {
    size_t size = belief->size;
    Belief clone = belief_create(belief->size);
    memcpy(clone.mean, belief->mean, size * sizeof(double));
    memcpy(clone.covariance, belief->covariance, size * size * sizeof(double));
    return clone;
}

void belief_release(Belief *belief) {
    free(belief->mean);
    free(belief->covariance);
}

static Vec3 three(const double *values) {
    return (Vec3){values[0], values[1], values[2]};
}

Vec3 belief_mean(const Belief *belief, int slot) {
    return three(belief->mean + slot);
}

Mat3 belief_spread(const Belief *belief, int slot) {
    Mat3 block;
    for (int i = 0; i < 3; i++)
        block.rows[i] = three(belief->covariance + (slot + i) * belief->size + slot);
    return block;
}

static double sum_terms(const double *values, const Term *terms, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += vec3_dot(three(values + terms[i].slot), terms[i].axis);
    return sum;
}

double belief_learn(Belief *belief, const Term *terms, int count, double value, double deviation) {
    int size = belief->size;
    double *link = NEW(double, size);
    for (int i = 0; i < size; i++)
        link[i] = sum_terms(belief->covariance + i * size, terms, count);
    double variance = sum_terms(link, terms, count) + deviation * deviation;
    double misfit = value - sum_terms(belief->mean, terms, count);
    for (int i = 0; i < size; i++) {
        double gain = link[i] / variance, *row = belief->covariance + i * size;
        belief->mean[i] += gain * misfit;
        for (int j = 0; j < size; j++)
            row[j] -= gain * link[j];
    }
    free(link);
    return -0.5 * (misfit * misfit / variance + log(2 * M_PI * variance));
}
