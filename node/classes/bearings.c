#include "node/classes/bearings.h"

#include <stdlib.h>

#include "common/dense.h"
#include "common/harmonics.h"
#include "common/matrix.h"
#include "common/memory.h"
#include "common/symmetry.h"

enum { POINTS = 400, MOST_NEIGHBOURS = 10 };
#define NEIGHBOUR_COSINE 0.96 // 16 degrees, where points are 10 apart.
#define HOLD 0.85F // What is left of a peak after a step: a sound is named in its pauses.
#define LEAST_SEPARATION 0.35
// Log-likelihoods.
#define LOWEST_PEAK 0.7F
#define CLEAR_PEAK 4.F

typedef struct {
    Vec3 direction; // Folded to the side that the array reports.
    int neighbour_count;
    int neighbours[MOST_NEIGHBOURS];
} Point;

struct Bearings {
    Symmetry symmetry;
    Dense synthesis;
    Point points[POINTS];
    float heights[POINTS];
};

static void link_points(Point *points) {
    for (Point *point = points; point < points + POINTS; point++)
        for (int i = 0; i < POINTS && point->neighbour_count < MOST_NEIGHBOURS; i++)
            if (vec3_dot(point->direction, points[i].direction) > NEIGHBOUR_COSINE)
                point->neighbours[point->neighbour_count++] = i;
}

Bearings *bearings_create(const SiteNode *node) {
    Bearings *bearings = NEW(Bearings, 1);
    SiteNode unturned = *node;
    unturned.rotation = mat3_diagonal(1);
    bearings->symmetry = symmetry_of_node(&unturned);
    float *table = NEW(float, POINTS *HARMONICS);
    for (int i = 0; i < POINTS; i++) {
        double values[HARMONICS];
        bearings->points[i].direction = direction_on_spiral(i, POINTS);
        harmonics_evaluate(bearings->points[i].direction, values);
        for (int k = 0; k < HARMONICS; k++)
            table[i * HARMONICS + k] = (float)values[k];
    }
    dense_init(&bearings->synthesis, POINTS, HARMONICS, table, NULL);
    free(table);
    link_points(bearings->points);
    for (Point *point = bearings->points; point < bearings->points + POINTS; point++)
        point->direction = symmetry_fold(&bearings->symmetry, point->direction);
    return bearings;
}

void bearings_destroy(Bearings *bearings) {
    if (bearings)
        dense_release(&bearings->synthesis);
    free(bearings);
}

double bearings_separation(const Bearings *bearings, Vec3 a, Vec3 b) {
    return sqrt(fabs(mat3_form(&bearings->symmetry.acuity, vec3_subtract(a, b))));
}

static bool is_summit(const Bearings *bearings, int index) {
    const Point *point = &bearings->points[index];
    for (int i = 0; i < point->neighbour_count; i++)
        if (bearings->heights[point->neighbours[i]] > bearings->heights[index])
            return false;
    return true;
}

// The highest summit that is apart from those found, or -1.
static int next_summit(const Bearings *bearings, const Bearing *found, int count) {
    int best = -1;
    float highest = LOWEST_PEAK;
    for (int i = 0; i < POINTS; i++) {
        bool better = bearings->heights[i] > highest && is_summit(bearings, i);
        for (int k = 0; better && k < count; k++)
            better = bearings_separation(bearings, bearings->points[i].direction,
                                         found[k].direction) > LEAST_SEPARATION;
        if (better) {
            best = i;
            highest = bearings->heights[i];
        }
    }
    return best;
}

static Bearing refine(const Bearings *bearings, int summit) {
    const Point *point = &bearings->points[summit];
    float height = bearings->heights[summit];
    Vec3 sum = {0};
    for (const int *at = point->neighbours; at < point->neighbours + point->neighbour_count; at++)
        sum = vec3_advance(sum, bearings->points[*at].direction,
                           expf(bearings->heights[*at] - height));
    return (Bearing){vec3_normalise(sum), fminf(1, height / CLEAR_PEAK)};
}

int bearings_step(Bearings *bearings, const float *harmonics, Bearing found[GUESSES]) {
    float now[POINTS];
    dense_apply(&bearings->synthesis, harmonics, HARMONICS, 1, now);
    for (int i = 0; i < POINTS; i++) {
        float held = HOLD * bearings->heights[i];
        bearings->heights[i] = now[i] > held ? now[i] : held;
    }
    int count = 0;
    for (int summit; count < GUESSES && (summit = next_summit(bearings, found, count)) >= 0;)
        found[count++] = refine(bearings, summit);
    return count;
}
