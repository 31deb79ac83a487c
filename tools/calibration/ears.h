// Turns the nodes' vectors into a walk's readings. No I/O.
#pragma once

#include "common/layout.h"
#include "tools/calibration/walk.h"

typedef struct Ears Ears;

// The walk must outlive them.
Ears *ears_create(Walk *walk);
void ears_destroy(Ears *ears);

// Before a node's first vector, and whenever its layout changes. It has passed layout_check.
void ears_join(Ears *ears, int node, const Layout *layout);
// `packed` has each node's vector, or NULL. One that cannot be unpacked counts as none.
void ears_step(Ears *ears, const uint8_t *const *packed);
