// Claims of one kind are taken one by one, likeliest first, each given those before it. Then only
// as many are kept as make the likeliest whole.
#include "tools/calibration/claims.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "tools/calibration/rotation.h"
#include "tools/calibration/walls.h"

// How far reflections pull a fit from an exact value, along each axis.
#define PULL_METRES 0.035
#define PULL_RADIANS (1.2 * DEGREE)
// Some nodes, such as those in a corner, are pulled this many times harder.
#define HARD_PULL 3.5
#define HARD_SHARE 0.15
// Rough rotations are often nearly right, so they come close by chance as if they erred by this.
#define NEAR_RADIANS (8 * DEGREE)
// A walk cannot tell a rotation this close to square from square, so it is kept as written.
#define HAIR_RADIANS (2.5 * DEGREE)
// Sites mostly have a kind of value exact for all their nodes or for none. The smaller, the more
// so.
#define MIXING 0.3
// A file with every rotation right was made with care, so its positions get these log-odds.
#define CAREFUL_FAVOUR 2.5

typedef enum { WRITTEN_CENTRE, WRITTEN_ROTATION, SQUARE_ROTATION } Kind;

typedef struct {
    int node, slot;
    ValueSource source;
    Mat3 rotation; // The one that is claimed.
    Vec3 step;     // From the fit to the claimed value.
    int count;     // Of the axes along which it can be told,
    Mat3 axes;     // and these, as rows; any other is zero.
    double pull;
    double chance; // The density of such a value where the claim is false.
} Claim;

typedef struct {
    Kind kind;
    Claim *claims; // Likeliest first.
    int kept;
    double odds; // The logarithm, for those kept against none.
} Ranking;

typedef struct {
    const Fit *fit;
    const Guess *guess;
    Belief *belief;
    PoseSource *sources;
    Mat3 *rotations; // Of each node: the claimed one, or else the fit's.
} Court;

static Claim claim_centre(const Court *court, int node) {
    Vec3 written = court->fit->walk->rigs[node].written.centre;
    return (Claim){.node = node,
                   .slot = court->fit->slots[node] + CENTRE,
                   .source = VALUE_WRITTEN,
                   .step = vec3_subtract(written, court->guess->poses[node].centre),
                   .count = 3,
                   .axes = mat3_diagonal(1),
                   .pull = PULL_METRES,
                   .chance = fit_rough_density(0, ROUGH_METRES, 3)};
}

static Mat3 nearest_square(const Rig *rig, Mat3 rotation) {
    Mat3 nearest = rotation;
    double least = INFINITY;
    for (int way = 0; way < SQUARE_ROTATIONS; way++) {
        Mat3 square = rotation_square(way);
        // Of a line's four that sound alike, the one that is nearest to how it is written.
        double distance = vec3_length(rig_turn(rig, rotation, square)) +
                          1e-3 * vec3_length(rotation_between(rig->written.rotation, square));
        if (distance < least) {
            least = distance;
            nearest = square;
        }
    }
    return nearest;
}

static Claim claim_rotation(const Court *court, int node, Kind kind) {
    const Rig *rig = &court->fit->walk->rigs[node];
    Mat3 fitted = court->guess->poses[node].rotation;
    Claim claim = {.node = node,
                   .slot = court->fit->slots[node] + TURN,
                   .source = VALUE_WRITTEN,
                   .rotation = rig->written.rotation,
                   .pull = fmin(PULL_RADIANS, PULL_METRES / rig->radius)};
    claim.count = rig_turn_axes(rig, fitted, &claim.axes);
    claim.chance = fit_rough_density(0, fmin(NEAR_RADIANS, fit_rough_radians(rig)), claim.count);
    if (kind == SQUARE_ROTATION) {
        Mat3 square = nearest_square(rig, fitted);
        // A node that is not square to the room is mostly roughly so.
        claim.chance = fit_rough_density(0, ROUGH_RADIANS, claim.count);
        if (vec3_length(rig_turn(rig, claim.rotation, square)) > HAIR_RADIANS) {
            claim.source = VALUE_SQUARE;
            claim.rotation = square;
        }
    }
    claim.step = rig_turn(rig, fitted, claim.rotation);
    return claim;
}

// The logarithm of the claimed value's density, if it is pulled by `pull`.
static double claim_fit(const Claim *claim, const Belief *belief, double pull) {
    Mat3 axes = claim->axes;
    Vec3 misfit = mat3_apply(&axes, vec3_subtract(claim->step, belief_mean(belief, claim->slot)));
    Mat3 spread = mat3_multiply(axes, belief_spread(belief, claim->slot));
    spread = mat3_add(mat3_multiply(spread, mat3_transpose(&axes)), mat3_diagonal(pull * pull));
    if (claim->count == 2)
        spread.rows[2].z = 1;
    Mat3 precision = mat3_inverse(spread);
    return -0.5 * (mat3_form(&precision, misfit) + log(mat3_determinant(spread)) +
                   claim->count * log(2 * M_PI));
}

typedef struct {
    double odds; // The logarithm.
    double pull; // To expect if it is true.
} Verdict;

static Verdict claim_weigh(const Claim *claim, const Belief *belief) {
    double mild = claim_fit(claim, belief, claim->pull) + log(1 - HARD_SHARE);
    double hard = claim_fit(claim, belief, claim->pull * HARD_PULL) + log(HARD_SHARE);
    double hardness = 1 / (1 + exp(mild - hard));
    return (Verdict){fmax(mild, hard) + log1p(exp(-fabs(mild - hard))) - log(claim->chance),
                     claim->pull * (1 + (HARD_PULL - 1) * hardness)};
}

static void claim_take(const Claim *claim, Belief *belief) {
    double pull = claim_weigh(claim, belief).pull;
    for (const Vec3 *axis = claim->axes.rows; axis < claim->axes.rows + claim->count; axis++)
        belief_learn(belief, &(Term){claim->slot, *axis}, 1, vec3_dot(claim->step, *axis), pull);
}

static int list_claims(const Court *court, Kind kind, Claim *claims) {
    const Site *site = court->fit->walk->site;
    int count = 0;
    // Without a room, nothing says what is square, and centres stay as they are.
    for (int node = 0; node < site->node_count && (site->has_room || kind == WRITTEN_ROTATION);
         node++) {
        if (court->fit->slots[node] == HELD)
            continue;
        if (kind == WRITTEN_CENTRE)
            claims[count++] = claim_centre(court, node);
        else if (court->sources[node].rotation == VALUE_FITTED)
            claims[count++] = claim_rotation(court, node, kind);
    }
    return count;
}

static Ranking rank_claims(const Court *court, Kind kind, double favour) {
    Ranking ranking = {kind, NEW(Claim, court->fit->walk->site->node_count), 0, 0};
    Claim *claims = ranking.claims;
    Belief belief = belief_clone(court->belief);
    double total = favour;
    for (int taken = 0, count = list_claims(court, kind, claims); taken < count; taken++) {
        for (int i = taken + 1; i < count; i++) {
            if (claim_weigh(&claims[i], &belief).odds > claim_weigh(&claims[taken], &belief).odds) {
                Claim better = claims[i];
                claims[i] = claims[taken];
                claims[taken] = better;
            }
        }
        total += claim_weigh(&claims[taken], &belief).odds +
                 log((taken + MIXING) / (count - taken - 1 + MIXING));
        claim_take(&claims[taken], &belief);
        if (total > ranking.odds) {
            ranking.odds = total;
            ranking.kept = taken + 1;
        }
    }
    belief_release(&belief);
    return ranking;
}

static void uphold(Court *court, Ranking ranking) {
    for (const Claim *claim = ranking.claims; claim < ranking.claims + ranking.kept; claim++) {
        claim_take(claim, court->belief);
        if (ranking.kind == WRITTEN_CENTRE) {
            court->sources[claim->node].centre = claim->source;
        } else {
            court->sources[claim->node].rotation = claim->source;
            court->rotations[claim->node] = claim->rotation;
        }
    }
    free(ranking.claims);
}

static bool rotations_stand(const Court *court) {
    for (int node = 0; node < court->fit->walk->site->node_count; node++)
        if (court->fit->slots[node] != HELD && court->sources[node].rotation != VALUE_WRITTEN)
            return false;
    return true;
}

void claims_settle(const Fit *fit, Guess *guess, Belief *belief, PoseSource *sources) {
    const Site *site = fit->walk->site;
    Court court = {fit, guess, belief, sources, NEW(Mat3, site->node_count)};
    for (int node = 0; node < site->node_count; node++)
        court.rotations[node] = guess->poses[node].rotation;
    Ranking written = rank_claims(&court, WRITTEN_ROTATION, 0);
    Ranking square = rank_claims(&court, SQUARE_ROTATION, 0);
    bool as_written = written.odds >= square.odds;
    free((as_written ? square : written).claims);
    uphold(&court, as_written ? written : square);
    uphold(&court, rank_claims(&court, as_written ? SQUARE_ROTATION : WRITTEN_ROTATION, 0));
    uphold(&court,
           rank_claims(&court, WRITTEN_CENTRE, rotations_stand(&court) ? CAREFUL_FAVOUR : 0));
    if (site->has_room)
        walls_level_gaps(fit, guess, court.rotations, belief);
    fit_move(fit, guess, belief->mean);
    for (int node = 0; node < site->node_count; node++) {
        if (sources[node].rotation != VALUE_FITTED)
            guess->poses[node].rotation = court.rotations[node];
        if (sources[node].centre == VALUE_WRITTEN)
            guess->poses[node].centre = fit->walk->rigs[node].written.centre;
    }
    free(court.rotations);
}
