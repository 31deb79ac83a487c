// The sum of the nodes' functions over the room or the sphere, and the search for its peaks.
// No I/O. After the nodes have joined, nothing is allocated.
#pragma once

#include "aggregator/view.h"

typedef struct Field {
    const Site *site;
    Space space;
    float lowest; // See field_create.
    MapTables *tables;
    View *views;
    int view_count;
    float total_weight; // Of this step's views.
    float *sums;        // The field and the prior at each point of the space's grid.
} Field;

// Each view's values are softly held above `lowest`, so that a node that does not hear a source, or
// is wrong, cannot veto it. -INFINITY gives the plain sum. The site must outlive the field.
Field *field_create(const Site *site, float lowest);
void field_destroy(Field *field);

// As Decoder.join. Takes harmonics, and curves where there is a room.
bool field_join(Field *field, int node, const Layout *layout, Error *error);
// As Decoder.step. Nodes marked in `left_out`, which may be NULL, are read but not summed. A
// vector of zeros, from a node without a usable pair, counts as none.
void field_load(Field *field, const float *const *vectors, const bool *left_out);

// The grid's highest local maxima above `least`, highest first. Returns how many.
int field_find_maxima(const Field *field, float least, int most, Vec3 *places);
// Adds `factor` times the field at each point.
void field_add_views(const Field *field, const Points *points, float factor, float *sums);
// One view's value, or with `view` NULL the field's, at up to MAX_PLACES places.
enum { MAX_PLACES = 32 };
void field_read(const Field *field, const View *view, const Vec3 *places, int count, float *values);

typedef struct {
    Vec3 place;
    Mat3 spread;     // The covariance of the place.
    double log_mass; // The logarithm of the peak's integral, with the space's `unit` as length 1.
} Peak;

// The mean and spread of exp(sharpness * field) times the prior, near `start`.
Peak field_refine(const Field *field, Vec3 start, double sharpness);
