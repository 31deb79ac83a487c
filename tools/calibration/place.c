#include "tools/calibration/place.h"

#include "common/matrix.h"
#include "common/random.h"
#include "tools/calibration/match.h"

#define WALL_GIVE 0.15 // Metres: the whole fit may sit this far off the room.
#define LONGEST_STEP 1.0
#define DAMPING 0.05 // Per square metre, for the ways in which nothing holds a place.
// Without a room, only the nodes' parallax tells the range, which is otherwise about this.
#define USUAL_RANGE 2.5
#define RANGE_SPREAD 1.0

Vec3 place_excess(const Site *site, Vec3 place) {
    Vec3 size = site->room_size;
    Vec3 inside = {fmin(fmax(place.x, 0), size.x), fmin(fmax(place.y, 0), size.y),
                   fmin(fmax(place.z, 0), size.z)};
    return site->has_room ? vec3_subtract(place, inside) : (Vec3){0};
}

static inline void add_row(Local *local, Vec3 gradient, double misfit, double weight) {
    local->slope = vec3_advance(local->slope, gradient, weight * misfit);
    local->curvature = mat3_advance(local->curvature, mat3_outer(gradient), weight);
}

static void add_spring(Local *local, Vec3 along, double misfit, double deviation) {
    add_row(local, along, misfit, 1 / (deviation * deviation));
    local->score -= 0.5 * misfit * misfit / (deviation * deviation);
}

static void add_prior(Local *local, const Fit *fit, const Guess *guess, Vec3 place) {
    const Site *site = fit->walk->site;
    if (!site->has_room) {
        Vec3 offset = vec3_subtract(place, guess->poses[0].centre);
        add_spring(local, vec3_normalise(offset), USUAL_RANGE - vec3_length(offset), RANGE_SPREAD);
        return;
    }
    Vec3 excess = place_excess(site, place);
    if (vec3_dot(excess, excess) > 0)
        add_spring(local, vec3_normalise(excess), -vec3_length(excess), WALL_GIVE);
    // Heavy tails, since another sound may come from any height.
    double misfit = guess->height - place.z, variance = fit->height_spread * fit->height_spread;
    double reach = fit->height_reach * fit->height_reach, tail = 1 + misfit * misfit / reach;
    local->height_weight = 1 / (variance * tail);
    add_row(local, (Vec3){0, 0, 1}, misfit, local->height_weight);
    local->score -= 0.5 * reach / variance * logf((float)tail);
}

Local place_local(const Fit *fit, const Guess *guess, int moment, Vec3 place) {
    const Walk *walk = fit->walk;
    const Reading *reading = walk->readings + walk->moments[moment].first;
    Local local = {.curvature = mat3_diagonal(DAMPING)};
    for (int left = walk->moments[moment].count; left > 0; left--, reading++) {
        if (!fit->used[reading->node])
            continue;
        Match match = match_reading(walk, reading, &guess->poses[reading->node], place, fit->blur);
        local.score += match.score;
        for (int i = 0; i < match.count; i++)
            add_row(&local, match.rows[i].by_place, match.rows[i].misfit, match.weight);
    }
    add_prior(&local, fit, guess, place);
    return local;
}

double place_climb(const Fit *fit, const Guess *guess, int moment, Vec3 *place, int steps) {
    Local local = {0};
    for (; steps > 0; steps--) {
        local = place_local(fit, guess, moment, *place);
        Mat3 covariance = mat3_inverse(local.curvature);
        Vec3 step = mat3_apply(&covariance, local.slope);
        *place = vec3_advance(*place, step, LONGEST_STEP / fmax(vec3_length(step), LONGEST_STEP));
    }
    return local.score;
}

// Somewhere round the nodes that heard it.
static Vec3 draw_start(const Fit *fit, const Guess *guess, int moment, Random *random) {
    const Walk *walk = fit->walk;
    Moment heard = walk->moments[moment];
    Vec3 start = {0}, size = walk->site->room_size;
    for (int i = heard.first; i < heard.first + heard.count; i++)
        start = vec3_advance(start, guess->poses[walk->readings[i].node].centre, 1.0 / heard.count);
    if (!walk->site->has_room)
        return vec3_advance(start, random_direction(random), USUAL_RANGE);
    Vec3 anywhere = {random_uniform(random, 0, size.x), random_uniform(random, 0, size.y), 0};
    start = vec3_advance(start, vec3_subtract(anywhere, start), random_uniform(random, 0.2, 1));
    start.z = guess->height;
    return start;
}

// The talker has not gone far since the moment before, so a place that was found spreads along the
// walk, and one random start a moment is enough.
void place_all(const Fit *fit, Guess *guess, bool afresh) {
    Random random = random_seed(0, (uint64_t)(1e6 * fit->blur));
    Vec3 before = draw_start(fit, guess, fit->moments[0], &random);
    for (int i = 0; i < fit->moment_count; i++) {
        int moment = fit->moments[i];
        Vec3 starts[] = {before, draw_start(fit, guess, moment, &random), guess->places[moment]};
        double best = -INFINITY;
        for (int k = 0; k < (afresh ? 2 : 3); k++) {
            double score = place_climb(fit, guess, moment, &starts[k], k == 2 ? 2 : 4);
            if (score > best) {
                best = score;
                before = starts[k];
            }
        }
        guess->places[moment] = before;
    }
}
