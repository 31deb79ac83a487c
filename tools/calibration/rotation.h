// Rotations as matrices, as turns (an axis whose length is the angle in radians) and as angles.
#pragma once

#include "common/matrix.h"

Mat3 rotation_from_turn(Vec3 turn);
// `rotation` followed by `turn`.
Mat3 rotation_turned(Mat3 rotation, Vec3 turn);
// The turn that takes `from` to `to`.
Vec3 rotation_between(Mat3 from, Mat3 to);
// The least turn that takes one unit vector to another.
Vec3 rotation_aligning(Vec3 from, Vec3 to);
// Yaw, pitch and roll in degrees, as mat3_from_angles takes them.
Vec3 rotation_angles(Mat3 rotation);

// The rotations that take the axes onto the axes. The first is no rotation at all.
enum { SQUARE_ROTATIONS = 24 };
Mat3 rotation_square(int index);
