#include "tools/calibration/walls.h"

#define WIDEST_GAP 0.55 // Metres from a wall to a node that may be mounted on it.
#define GAP_ERROR 0.05  // Between two equal gaps, as a fit finds them.
#define EQUAL_ODDS 2.0  // Before anything is heard.
#define MOST_TILT (3 * DEGREE)

static bool lies_along(const Rig *rig, const Mat3 *rotation, Vec3 inwards) {
    for (int i = 0; i < rig->rank; i++)
        if (fabs(vec3_dot(vec3_normalise(mat3_apply(rotation, rig->axes[i])), inwards)) > MOST_TILT)
            return false;
    return true;
}

// Finds the nearest wall that the node lies along, and returns its gap.
static double find_wall(const Fit *fit, int node, Vec3 centre, const Mat3 *rotation,
                        Vec3 *inwards) {
    static const Vec3 ways[] = {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}};
    double least = INFINITY;
    for (int wall = 0; wall < 4; wall++) {
        Vec3 corner = wall < 2 ? (Vec3){0} : fit->walk->site->room_size;
        double gap = vec3_dot(vec3_subtract(centre, corner), ways[wall]);
        if (gap < least && lies_along(&fit->walk->rigs[node], rotation, ways[wall])) {
            least = gap;
            *inwards = ways[wall];
        }
    }
    return least;
}

void walls_level_gaps(const Fit *fit, const Guess *guess, const Mat3 *rotations, Belief *belief) {
    Belief level = belief_clone(belief);
    Term terms[2] = {{HELD, {0, 0, 0}}};
    double first_gap = 0, odds = log(EQUAL_ODDS);
    for (int node = 0; node < fit->walk->site->node_count; node++) {
        if (fit->slots[node] == HELD)
            continue;
        Term term = {fit->slots[node] + CENTRE, {0, 0, 0}};
        Vec3 step = belief_mean(belief, term.slot), centre = guess->poses[node].centre;
        double gap = find_wall(fit, node, vec3_add(centre, step), &rotations[node], &term.axis);
        if (gap > WIDEST_GAP)
            continue;
        gap -= vec3_dot(step, term.axis);
        if (terms[0].slot == HELD) {
            terms[0] = (Term){term.slot, vec3_scale(term.axis, -1)};
            first_gap = gap;
            continue;
        }
        terms[1] = term;
        odds += belief_learn(&level, terms, 2, first_gap - gap, GAP_ERROR) + log(WIDEST_GAP);
    }
    for (int i = 0; i < belief->size; i++)
        belief->mean[i] += (level.mean[i] - belief->mean[i]) / (1 + exp(-odds));
    belief_release(&level);
}
