#include "tools/calibration/rotation.h"

#include <stdbool.h>

Mat3 rotation_from_turn(Vec3 turn) {
    double angle = vec3_length(turn);
    Vec3 axis = vec3_normalise(turn);
    Mat3 cross = {{{0, -axis.z, axis.y}, {axis.z, 0, -axis.x}, {-axis.y, axis.x, 0}}};
    return mat3_advance(mat3_advance(mat3_diagonal(cos(angle)), cross, sin(angle)),
                        mat3_outer(axis), 1 - cos(angle));
}

Mat3 rotation_turned(Mat3 rotation, Vec3 turn) {
    return mat3_multiply(rotation_from_turn(turn), rotation);
}

Vec3 rotation_between(Mat3 from, Mat3 to) {
    Mat3 change = mat3_multiply(to, mat3_transpose(&from));
    const Vec3 *r = change.rows;
    Vec3 axis = {r[2].y - r[1].z, r[0].z - r[2].x, r[1].x - r[0].y};
    double angle = atan2(vec3_length(axis), mat3_trace(change) - 1);
    if (angle > 3) { // Near a half turn, only the symmetric part still shows the axis.
        Vec3 fixed = mat3_eigen(mat3_add(change, mat3_transpose(&change))).vectors[0];
        axis = vec3_scale(fixed, vec3_dot(fixed, axis) < 0 ? -1 : 1);
    }
    return vec3_scale(vec3_normalise(axis), angle);
}

Vec3 rotation_aligning(Vec3 from, Vec3 to) {
    Vec3 axis = vec3_cross(from, to);
    axis = vec3_length(axis) > 1e-9 ? vec3_normalise(axis) : vec3_perpendicular(from);
    return vec3_scale(axis, vec3_angle(from, to) * DEGREE);
}

Vec3 rotation_angles(Mat3 rotation) {
    const Vec3 *r = rotation.rows;
    double level = hypot(r[0].x, r[1].x);
    // With x straight up or down, yaw and roll are one, and people write it as yaw.
    bool upright = level < 1e-6;
    Vec3 angles = {upright ? atan2(-r[0].y, r[1].y) : atan2(r[1].x, r[0].x), atan2(-r[2].x, level),
                   upright ? 0 : atan2(r[2].y, r[2].z)};
    return vec3_scale(angles, 1 / DEGREE);
}

Mat3 rotation_square(int index) {
    static const Vec3 ways[] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},
                                {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    static const int across[] = {1, 2, 4, 5};
    Vec3 first = ways[index / 4], second = ways[(index / 4 + across[index % 4]) % 6];
    return (Mat3){{first, second, vec3_cross(first, second)}};
}
