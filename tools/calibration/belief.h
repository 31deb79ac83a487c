// A Gaussian over the step from a fit's unknowns to the truth, which further knowledge narrows.
#pragma once

#include "common/matrix.h"

typedef struct {
    int size;
    double *mean, *covariance;
} Belief;

// Three unknowns from `slot` on, along `axis`.
typedef struct {
    int slot;
    Vec3 axis;
} Term;

// Both start as zero.
Belief belief_create(int size);
Belief belief_clone(const Belief *belief);
void belief_release(Belief *belief);

Vec3 belief_mean(const Belief *belief, int slot);
Mat3 belief_spread(const Belief *belief, int slot);
// Learns that the terms add up to `value`, give or take `deviation`. Returns the logarithm of the
// density that this had before.
double belief_learn(Belief *belief, const Term *terms, int count, double value, double deviation);
