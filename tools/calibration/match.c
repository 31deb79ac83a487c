#include "tools/calibration/match.h"

#define STRAY 0.02  // The likelihood of a reading of something else, where a perfect one has 1.
#define NEAREST 0.3 // Metres. Nobody talks from nearer a node, where any direction would fit.
#define CLEAR 9.0   // The height from which a peak is as exact as it gets.
#define FAINT_BLUR 0.006 // What each unit of height below that adds to its error,
#define FAR_BLUR 0.008   // and each metre of range, as reflections gain on the direct sound.

static void predict_compact(const Rig *rig, const Pose *pose, Vec3 place, Match *match,
                            double *predicted) {
    Vec3 offset = vec3_subtract(place, pose->centre);
    double inverse = 1 / fmax(vec3_length(offset), NEAREST);
    Vec3 direction = vec3_scale(offset, inverse);
    match->count = rig->rank;
    for (int i = 0; i < rig->rank; i++) {
        Vec3 axis = mat3_apply(&pose->rotation, rig->axes[i]);
        predicted[i] = vec3_dot(axis, direction);
        match->rows[i].by_place = vec3_scale(vec3_advance(axis, direction, -predicted[i]), inverse);
        match->rows[i].by_turn = vec3_cross(axis, direction);
    }
}

static void predict_wide(const Walk *walk, const Reading *reading, const Pose *pose, Vec3 place,
                         Match *match, double *predicted) {
    const Vec3 *mics = walk->site->nodes[reading->node].mics;
    match->count = 1;
    for (int sign = -1; sign <= 1; sign += 2) {
        Vec3 mic = mics[sign < 0 ? reading->pair.first : reading->pair.second];
        Vec3 arm =
            mat3_apply(&pose->rotation, vec3_subtract(mic, walk->rigs[reading->node].middle));
        Vec3 offset = vec3_subtract(place, vec3_add(pose->centre, arm));
        Vec3 direction = vec3_normalise(offset);
        *predicted += sign * vec3_length(offset);
        match->rows[0].by_place = vec3_advance(match->rows[0].by_place, direction, sign);
        match->rows[0].by_turn =
            vec3_advance(match->rows[0].by_turn, vec3_cross(direction, arm), sign);
    }
}

// A mixture of the peaks, each with Student's tails, and of a stray.
Match match_reading(const Walk *walk, const Reading *reading, const Pose *pose, Vec3 place,
                    double blur) {
    Match match = {0};
    double predicted[3] = {0}, sum = STRAY;
    if (reading->wide)
        predict_wide(walk, reading, pose, place, &match, predicted);
    else
        predict_compact(&walk->rigs[reading->node], pose, place, &match, predicted);
    Vec3 offset = vec3_subtract(place, pose->centre);
    double far = reading->wide ? 0 : FAR_BLUR * FAR_BLUR * vec3_dot(offset, offset);
    for (int k = 0; k < reading->count; k++) {
        double height = reading->peaks[k].height, square = 0, misfits[3];
        double faint = height < CLEAR ? FAINT_BLUR * (CLEAR - height) : 0;
        double precision = 1 / (blur * blur + faint * faint + far);
        for (int i = 0; i < match.count; i++) {
            misfits[i] = reading->peaks[k].values[i] - predicted[i];
            square += misfits[i] * misfits[i];
        }
        double tail = 1 / (1 + square * precision / 6);
        double likelihood = (height < CLEAR ? height / CLEAR : 1) * tail * tail * tail;
        double weight = likelihood * tail * precision;
        sum += likelihood;
        match.weight += weight;
        for (int i = 0; i < match.count; i++)
            match.rows[i].misfit += weight * misfits[i];
    }
    for (int i = 0; i < match.count; i++)
        match.rows[i].misfit /= match.weight + 1e-300;
    match.weight *= reading->share / sum;
    match.score = reading->share * logf((float)sum);
    match.agreement = 1 - STRAY / sum;
    match.clarity = fmin(reading->peaks[0].height / CLEAR, 1);
    return match;
}
