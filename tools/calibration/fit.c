#include "tools/calibration/fit.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "tools/calibration/cholesky.h"
#include "tools/calibration/match.h"
#include "tools/calibration/place.h"
#include "tools/calibration/rotation.h"

// The shares of a site file's values that are not rough but plain wrong, and a wrong centre's
// error.
#define WRONG_ROTATIONS 0.1
#define HALF_TURNS 0.04
#define WRONG_CENTRES 0.02
#define FACING_AWAY (-5.0) // The logarithm of the share.
#define WRONG_METRES 1.0
#define PINNED_METRES 1e-3 // Without a room, centres cannot be heard.
#define LONGEST_STEP 0.4   // Metres or radians.
#define SETTLED 1e-3

// The normal equations for a step, with the places eliminated. Only the lower triangle is filled.
typedef struct {
    int size;
    double *matrix, *vector;
} System;

// How the unknowns that one moment touches are tied to its place, in rising order.
typedef struct {
    int count;
    int unknowns[POSE_SIZE * MOST_LISTENERS + 1];
    Vec3 ties[POSE_SIZE * MOST_LISTENERS + 1];
} Ties;

// A pull towards the site file's value.
typedef struct {
    Vec3 misfit;
    double weight, score;
} Pull;

Guess guess_create(const Walk *walk) {
    Guess guess = {NEW(Pose, walk->site->node_count), NEW(Vec3, walk->moment_count), 0};
    for (int node = 0; node < walk->site->node_count; node++)
        guess.poses[node] = walk->rigs[node].written;
    return guess;
}

void guess_release(Guess *guess) {
    free(guess->poses);
    free(guess->places);
}

void guess_copy(Guess *to, const Guess *from, const Walk *walk) {
    memcpy(to->poses, from->poses, walk->site->node_count * sizeof(Pose));
    memcpy(to->places, from->places, walk->moment_count * sizeof(Vec3));
    to->height = from->height;
}

void fit_free_nodes(Fit *fit, int only) {
    fit->size = 1;
    for (int node = 0; node < fit->walk->site->node_count; node++) {
        bool moves =
            only == EVERY_NODE ? fit->used[node] && !fit->walk->rigs[node].anchored : node == only;
        fit->slots[node] = moves ? fit->size - 1 : HELD;
        fit->size += moves ? POSE_SIZE : 0;
    }
}

void fit_choose_moments(Fit *fit, int node, int most, double weight) {
    int count = 0;
    for (int moment = 0; moment < fit->walk->moment_count; moment++)
        if (node == EVERY_NODE || walk_moment_has(fit->walk, moment, node))
            fit->moments[count++] = moment;
    fit->moment_count = count < most ? count : most;
    for (int i = 0; i < fit->moment_count; i++) {
        fit->moments[i] = fit->moments[i * count / fit->moment_count];
        fit->weights[fit->moments[i]] = weight;
    }
}

double fit_rough_density(double distance, double deviation, int count) {
    return exp(-0.5 * pow(distance / deviation, 2)) / pow(sqrt(2 * M_PI) * deviation, count);
}

// A turn that would move a wide node's microphones by a metre is no rough guess.
double fit_rough_radians(const Rig *rig) {
    return fmin(ROUGH_RADIANS, ROUGH_METRES / rig->radius);
}

static Pull pull_centre(const Fit *fit, const Rig *rig, const Pose *pose) {
    Vec3 misfit = vec3_subtract(rig->written.centre, pose->centre);
    if (!fit->walk->site->has_room)
        return (Pull){misfit, pow(PINNED_METRES, -2), 0};
    double rough = fit_rough_density(vec3_length(misfit), ROUGH_METRES, 3);
    double wrong = WRONG_CENTRES * fit_rough_density(vec3_length(misfit), WRONG_METRES, 3) + 1e-99;
    double weight = rough / pow(ROUGH_METRES, 2) + wrong / pow(WRONG_METRES, 2);
    return (Pull){misfit, weight / (rough + wrong), log(rough + wrong)};
}

// The commonest slip is a half turn about one of the node's own axes.
static Pull pull_turn(const Rig *rig, const Pose *pose) {
    bool line = rig->rank == 1;
    double sum = WRONG_ROTATIONS / (line ? 4 * M_PI : 8 * M_PI * M_PI);
    Vec3 pull = {0};
    for (int axis = 0; axis <= 3; axis++) {
        Mat3 slip =
            rotation_from_turn((Vec3){M_PI * (axis == 1), M_PI * (axis == 2), M_PI * (axis == 3)});
        Vec3 misfit = rig_turn(rig, pose->rotation, mat3_multiply(rig->written.rotation, slip));
        double density =
            (axis ? HALF_TURNS : 1) *
            fit_rough_density(vec3_length(misfit), fit_rough_radians(rig), line ? 2 : 3);
        pull = vec3_advance(pull, misfit, density);
        sum += density;
    }
    return (Pull){vec3_scale(pull, 1 / sum), 0, log(sum)};
}

static void add_pull(System *system, int slot, Vec3 misfit, double weight) {
    double misfits[] = {misfit.x, misfit.y, misfit.z};
    for (int i = 0; i < 3; i++) {
        system->matrix[(slot + i) * (system->size + 1)] += weight;
        system->vector[slot + i] += weight * misfits[i];
    }
}

static void add_priors(System *system, const Fit *fit, const Guess *guess) {
    for (int node = 0; node < fit->walk->site->node_count; node++) {
        const Rig *rig = &fit->walk->rigs[node];
        if (fit->slots[node] == HELD)
            continue;
        Pull centre = pull_centre(fit, rig, &guess->poses[node]);
        add_pull(system, fit->slots[node] + CENTRE, centre.misfit, centre.weight);
        // A wrong rotation is not pulled back, but its steps are held as short as the others'.
        add_pull(system, fit->slots[node] + TURN, pull_turn(rig, &guess->poses[node]).misfit,
                 pow(fit_rough_radians(rig), -2));
    }
    int last = system->size - 1;
    double weight = pow(fit->height_error, -2);
    system->matrix[last * (system->size + 1)] += weight;
    system->vector[last] += weight * (fit->stated_height - guess->height);
}

static void add_match(System *system, Ties *ties, int slot, const Match *match, double weight) {
    if (!ties->count || ties->unknowns[ties->count - POSE_SIZE] != slot) {
        for (int i = 0; i < POSE_SIZE; i++) {
            ties->unknowns[ties->count] = slot + i;
            ties->ties[ties->count++] = (Vec3){0};
        }
    }
    Vec3 *own = ties->ties + ties->count - POSE_SIZE;
    for (int row = 0; row < match->count; row++) {
        Vec3 place = match->rows[row].by_place, turn = match->rows[row].by_turn;
        double gradient[] = {-place.x, -place.y, -place.z, turn.x, turn.y, turn.z};
        for (int i = 0; i < POSE_SIZE; i++) {
            double part = match->weight * gradient[i];
            own[i] = vec3_advance(own[i], place, part);
            system->vector[slot + i] += weight * part * match->rows[row].misfit;
            for (int j = 0; j <= i; j++)
                system->matrix[(slot + i) * system->size + slot + j] += weight * part * gradient[j];
        }
    }
}

static void add_moment(System *system, const Fit *fit, const Guess *guess, int moment) {
    const Walk *walk = fit->walk;
    const Reading *reading = walk->readings + walk->moments[moment].first;
    Vec3 place = guess->places[moment];
    double weight = fit->weights[moment];
    Ties ties;
    ties.count = 0;
    for (int left = walk->moments[moment].count; left > 0; left--, reading++) {
        if (fit->slots[reading->node] == HELD)
            continue;
        Match match = match_reading(walk, reading, &guess->poses[reading->node], place, fit->blur);
        add_match(system, &ties, fit->slots[reading->node], &match, weight);
    }
    Local local = place_local(fit, guess, moment, place);
    int last = system->size - 1;
    ties.unknowns[ties.count] = last;
    ties.ties[ties.count++] = (Vec3){0, 0, -local.height_weight};
    system->matrix[last * (system->size + 1)] += weight * local.height_weight;
    system->vector[last] += weight * local.height_weight * (place.z - guess->height);

    Mat3 covariance = mat3_scale(mat3_inverse(local.curvature), weight);
    for (int i = 0; i < ties.count; i++) {
        Vec3 give = mat3_apply(&covariance, ties.ties[i]);
        double *row = system->matrix + ties.unknowns[i] * system->size;
        system->vector[ties.unknowns[i]] -= vec3_dot(give, local.slope);
        for (int j = 0; j <= i; j++)
            row[ties.unknowns[j]] -= vec3_dot(give, ties.ties[j]);
    }
}

// Leaves the matrix factored. The caller frees it, and the vector with it.
static System system_create(const Fit *fit, const Guess *guess) {
    System system = {.size = fit->size, .matrix = NEW(double, fit->size *(fit->size + 1))};
    system.vector = system.matrix + fit->size * fit->size;
    for (int i = 0; i < fit->moment_count; i++)
        add_moment(&system, fit, guess, fit->moments[i]);
    add_priors(&system, fit, guess);
    cholesky_factor(system.matrix, system.size);
    return system;
}

static Vec3 part_of(const double *step, double *longest) {
    Vec3 part = {step[0], step[1], step[2]};
    *longest = fmax(*longest, vec3_length(part));
    return vec3_scale(part, LONGEST_STEP / fmax(vec3_length(part), LONGEST_STEP));
}

double fit_move(const Fit *fit, Guess *guess, const double *step) {
    double longest = 0;
    for (int node = 0; node < fit->walk->site->node_count; node++) {
        Pose *pose = &guess->poses[node];
        int slot = fit->slots[node];
        if (slot == HELD)
            continue;
        pose->centre = vec3_add(pose->centre, part_of(step + slot + CENTRE, &longest));
        pose->rotation = rotation_turned(pose->rotation, part_of(step + slot + TURN, &longest));
    }
    guess->height += step[fit->size - 1];
    return longest;
}

void fit_adjust(const Fit *fit, Guess *guess, int rounds) {
    for (double moved = INFINITY; rounds > 0 && moved > SETTLED; rounds--) {
        System system = system_create(fit, guess);
        cholesky_solve(system.matrix, system.size, system.vector);
        moved = fit_move(fit, guess, system.vector);
        free(system.matrix);
        for (int i = 0; i < fit->moment_count; i++)
            place_climb(fit, guess, fit->moments[i], &guess->places[fit->moments[i]], 2);
    }
}

// A flat board that faces away from the walk is its own mirror image, and the less likely of the
// two.
double fit_facing(const Fit *fit, const Guess *guess, int node) {
    const Rig *rig = &fit->walk->rigs[node];
    const Pose *pose = &guess->poses[node];
    Vec3 size = fit->walk->site->room_size, middle = {size.x / 2, size.y / 2, guess->height};
    bool board = rig->rank == 2 && fabs(rig->axes[0].z) + fabs(rig->axes[1].z) < 0.1;
    if (!board || !fit->walk->site->has_room)
        return 0;
    Vec3 front = mat3_apply(&pose->rotation, (Vec3){0, 0, 1});
    double towards = vec3_dot(front, vec3_normalise(vec3_subtract(middle, pose->centre)));
    return FACING_AWAY * fmin(fmax(-2 * towards, 0), 1);
}

double fit_score(const Fit *fit, const Guess *guess) {
    double score = -0.5 * pow((guess->height - fit->stated_height) / fit->height_error, 2);
    for (int i = 0; i < fit->moment_count; i++) {
        int moment = fit->moments[i];
        score +=
            fit->weights[moment] * place_local(fit, guess, moment, guess->places[moment]).score;
    }
    for (int node = 0; node < fit->walk->site->node_count; node++)
        score += pull_centre(fit, &fit->walk->rigs[node], &guess->poses[node]).score +
                 fit_facing(fit, guess, node) +
                 pull_turn(&fit->walk->rigs[node], &guess->poses[node]).score;
    return score;
}

void fit_agreements(const Fit *fit, const Guess *guess, double *shares) {
    const Walk *walk = fit->walk;
    double *totals = NEW(double, walk->site->node_count);
    memset(shares, 0, walk->site->node_count * sizeof *shares);
    for (const int *moment = fit->moments; moment < fit->moments + fit->moment_count; moment++) {
        const Reading *reading = walk->readings + walk->moments[*moment].first;
        for (int left = walk->moments[*moment].count; left > 0; left--, reading++) {
            Match match = match_reading(walk, reading, &guess->poses[reading->node],
                                        guess->places[*moment], fit->blur);
            shares[reading->node] += match.clarity * match.agreement;
            totals[reading->node] += match.clarity;
        }
    }
    for (int node = 0; node < walk->site->node_count; node++)
        shares[node] /= totals[node] + 1e-9;
    free(totals);
}

Belief fit_belief(const Fit *fit, const Guess *guess) {
    System system = system_create(fit, guess);
    Belief belief = belief_create(fit->size);
    cholesky_invert(system.matrix, system.size, belief.covariance);
    free(system.matrix);
    return belief;
}
