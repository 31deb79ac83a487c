#include "tools/calibration/calibration.h"

#include <stdlib.h>

#include "common/memory.h"
#include "tools/calibration/place.h"
#include "tools/calibration/rotation.h"
#include "tools/calibration/search.h"

#define LEAST_SECONDS 8.0      // Of sound that two nodes heard together,
#define LEAST_NODE_SECONDS 3.0 // and of sound that a node heard.
#define LEAST_AGREEMENT 0.5
// Many of a wide pair's peaks are echoes, and few agree by chance.
#define LEAST_WIDE_AGREEMENT 0.25
#define SLIGHT_LOSS 0.15 // Of a node's agreement: reflections alone can cost this much.
#define LEAST_LENGTH 1.2 // Of the walk's patch in metres, in all but tiny rooms.
#define LEAST_WIDTH 0.6
#define MOST_TURN_ERROR (9 * DEGREE) // To expect about a node's worst axis.
#define WALL_SLACK 0.08              // Less than a site file allows.
#define SHARP_BLUR 0.02
// Metres: the height of a talker's mouth, how far off that may be, and how far a stated one may.
#define USUAL_MOUTH 1.5
#define USUAL_MOUTH_ERROR 0.25
#define STATED_MOUTH_ERROR 0.03

typedef struct {
    const Walk *walk;
    Fit *fit;
    Guess guess;
    double *shares; // Of each node: see fit_agreements,
    bool *open;     // and search_poses.
    Calibration *result;
} Job;

bool calibration_check_site(const Site *site, Error *error) {
    if (site->node_count > MOST_CALIBRATED_NODES)
        return error_set(error, "%s has %d nodes, past the limit of %d for one calibration",
                         site->path, site->node_count, MOST_CALIBRATED_NODES);
    Rig *rigs = rigs_create(site);
    int leaders = 0, movable = 0, unplaced = 0;
    const char *last_unplaced = NULL;
    for (int node = 0; node < site->node_count; node++) {
        leaders += rigs[node].leader == node;
        movable += !rigs[node].anchored;
        if (site->has_room && rigs[node].leader == node && !rigs[node].anchored &&
            vec3_length(site->nodes[node].position) == 0) {
            unplaced++;
            last_unplaced = site->nodes[node].name;
        }
    }
    free(rigs);
    if (unplaced > 1) // One may really sit in the corner.
        return error_set(
            error,
            "%s gives no 'position' to %d nodes, such as '%s'; calibration starts from "
            "rough ones, so write each to about 0.3 m",
            site->path, unplaced, last_unplaced);
    if (!movable)
        return error_set(error,
                         "%s gives all its microphones in the room's frame; calibration corrects a "
                         "node's 'position' and 'rotation', not single microphones",
                         site->path);
    return leaders >= 2 ||
           error_set(error,
                     "%s has only one array, and calibration compares two or more; to check one, "
                     "clap from a known side while 'earshot aggregator' runs",
                     site->path);
}

static int count_used(const Job *job) {
    int count = 0;
    for (int node = 0; node < job->walk->site->node_count; node++)
        count += job->fit->used[node];
    return count;
}

static void leave_out(Job *job, int leader, NodeOutcome outcome) {
    job->fit->used[leader] = false;
    for (int node = leader; node < job->walk->site->node_count; node++)
        if (job->walk->rigs[node].leader == leader)
            job->result->nodes[node].outcome = outcome;
}

static bool check_sound(Job *job, Error *error) {
    const Walk *walk = job->walk;
    for (int node = 0; node < walk->site->node_count; node++) {
        job->fit->used[node] = walk->rigs[node].leader == node;
        if (job->fit->used[node] && walk_seconds(walk, walk->heard[node]) < LEAST_NODE_SECONDS)
            leave_out(job, node, walk->sent[node] ? NODE_DEAF : NODE_ABSENT);
    }
    double seconds = walk_seconds(walk, walk->shared);
    return (seconds >= LEAST_SECONDS && count_used(job) >= 2) ||
           error_set(error,
                     "two nodes or more heard only %.1f s of sound together, and it takes %g s at "
                     "the least; keep talking for the whole minute, loudly and towards the nodes",
                     seconds, LEAST_SECONDS);
}

static void refine(Job *job) {
    Fit *fit = job->fit;
    fit_free_nodes(fit, EVERY_NODE);
    fit_choose_moments(fit, EVERY_NODE, MOST_MOMENTS, 0);
    for (int round = 0; round < 3; round++) {
        fit->blur = round ? SHARP_BLUR : 2 * SHARP_BLUR;
        place_all(fit, &job->guess, round == 0);
        job->result->track = track_weigh(fit, &job->guess);
        fit_adjust(fit, &job->guess, 8);
    }
    fit_agreements(fit, &job->guess, job->shares);
}

// False if too few are left to say who is right.
static bool drop_disagreeing(Job *job, Error *error) {
    int before = count_used(job);
    for (int node = 0; node < job->walk->site->node_count; node++)
        if (job->fit->used[node] &&
            job->shares[node] < (job->walk->wide[node] ? LEAST_WIDE_AGREEMENT : LEAST_AGREEMENT))
            leave_out(job, node, NODE_DISAGREEING);
    int after = count_used(job);
    if (after < 2 || 2 * after <= before)
        return error_set(error,
                         "no poses make the nodes agree; let only one person talk and silence "
                         "other sounds, then check each node's microphones with 'earshot doctor', "
                         "and that the site file has each node within a step of its place");
    if (after < before)
        refine(job);
    return true;
}

static bool check_track(const Job *job, Error *error) {
    const Site *site = job->walk->site;
    Track track = job->result->track;
    double side = site->has_room ? fmin(site->room_size.x, site->room_size.y) : INFINITY;
    if (track.length >= fmin(LEAST_LENGTH, side / 4) && track.width >= fmin(LEAST_WIDTH, side / 8))
        return true;
    if (!site->has_room)
        return error_set(error, "the sound came from too few directions; walk all round the nodes");
    return error_set(error,
                     "the sound came from a patch of only %.1f x %.1f m; walk through the whole "
                     "room, in loops and not along one line",
                     track.length, track.width);
}

// Of a turn that can be heard.
static Mat3 turn_spread(const Job *job, const Belief *belief, int node) {
    Mat3 axes;
    rig_turn_axes(&job->walk->rigs[node], job->guess.poses[node].rotation, &axes);
    Mat3 block = belief_spread(belief, job->fit->slots[node] + TURN);
    return mat3_multiply(mat3_multiply(axes, block), mat3_transpose(&axes));
}

static bool drop_unsure(Job *job, const Belief *belief, Error *error) {
    int moving = 0, unsure = 0;
    for (int node = 0; node < job->walk->site->node_count; node++) {
        if (job->fit->slots[node] == HELD)
            continue;
        double worst = sqrt(mat3_eigen(turn_spread(job, belief, node)).values[0]);
        moving++;
        if (job->open[node] || !(worst <= MOST_TURN_ERROR)) {
            leave_out(job, node, NODE_UNSURE);
            unsure++;
        }
    }
    return 2 * unsure < moving ||
           error_set(error, "it leaves too many rotations open; correct those in the site file by "
                            "eye, walk past every node, near and far, and crouch for a part of the "
                            "way, or else add nodes");
}

static Vec3 position_in_room(const Site *site, int node, const Rig *rig, Pose pose) {
    const SiteNode *entry = &site->nodes[node];
    Vec3 position = vec3_subtract(pose.centre, mat3_apply(&pose.rotation, rig->middle));
    for (int mic = 0; mic < entry->mic_count; mic++) {
        Vec3 excess =
            place_excess(site, vec3_add(position, mat3_apply(&pose.rotation, entry->mics[mic])));
        double beyond = vec3_length(excess) - WALL_SLACK;
        position = vec3_advance(position, vec3_normalise(excess), -fmax(beyond, 0));
    }
    return vec3_subtract(position, place_excess(site, position));
}

static void describe_node(const Job *job, const Belief *belief, const PoseSource *sources,
                          int node) {
    const Site *site = job->walk->site;
    const Rig *rig = &job->walk->rigs[node];
    NodeResult *result = &job->result->nodes[node];
    int leader = rig->leader, slot = job->fit->slots[leader];
    result->agreement = job->shares[leader];
    if (result->outcome != NODE_CALIBRATED || slot == HELD)
        return;
    Pose pose = job->guess.poses[leader];
    result->source = sources[leader];
    if (result->source.centre == VALUE_WRITTEN && result->source.rotation == VALUE_WRITTEN)
        return;
    // A line's turn about itself cannot be heard, so it gets none.
    if (rig->rank == 1 && result->source.rotation == VALUE_FITTED)
        pose.rotation = rotation_turned(rig->written.rotation,
                                        rig_turn(rig, rig->written.rotation, pose.rotation));
    if (!site->has_room) {
        result->source.centre = VALUE_WRITTEN;
        pose.centre = rig->written.centre;
    }
    result->rotation = pose.rotation;
    result->position = position_in_room(site, node, rig, pose);
    result->metres = sqrt(mat3_trace(belief_spread(belief, slot + CENTRE)));
    result->degrees = sqrt(mat3_trace(turn_spread(job, belief, leader))) / DEGREE;
}

// Where a fit is not held by square or written rotations, reflections turn it by several degrees.
// A site file that explains the walk almost as well is then the better of the two.
static bool written_is_as_good(const Job *job, const PoseSource *sources) {
    const Walk *walk = job->walk;
    Guess written = guess_create(walk);
    double *shares = NEW(double, walk->site->node_count), loss = 0;
    written.height = job->guess.height;
    place_all(job->fit, &written, true);
    place_all(job->fit, &written, false);
    fit_agreements(job->fit, &written, shares);
    bool loose = false;
    for (int node = 0; node < walk->site->node_count; node++) {
        if (job->fit->slots[node] == HELD)
            continue;
        loose |= sources[node].rotation == VALUE_FITTED;
        loss = fmax(loss, job->shares[node] - shares[node]);
    }
    free(shares);
    guess_release(&written);
    return loose && loss < SLIGHT_LOSS;
}

static bool solve(Job *job, Error *error) {
    const Site *site = job->walk->site;
    search_poses(job->fit, &job->guess, job->open);
    refine(job);
    if (!drop_disagreeing(job, error) || !check_track(job, error))
        return false;
    Belief belief = fit_belief(job->fit, &job->guess);
    PoseSource *sources = NEW(PoseSource, site->node_count);
    claims_settle(job->fit, &job->guess, &belief, sources);
    bool keep = written_is_as_good(job, sources);
    for (int node = 0; keep && node < site->node_count; node++)
        sources[node] = (PoseSource){VALUE_WRITTEN, VALUE_WRITTEN};
    bool ok = drop_unsure(job, &belief, error);
    for (int node = 0; ok && node < site->node_count; node++)
        describe_node(job, &belief, sources, node);
    job->result->height = job->guess.height + job->result->track.rise;
    free(sources);
    belief_release(&belief);
    return ok;
}

bool calibration_run(const Walk *walk, double height, Calibration *calibration, Error *error) {
    int count = walk->site->node_count;
    *calibration = (Calibration){.nodes = NEW(NodeResult, count)};
    for (int node = 0; node < count; node++)
        calibration->nodes[node] = (NodeResult){.source = {VALUE_WRITTEN, VALUE_WRITTEN},
                                                .position = walk->site->nodes[node].position,
                                                .rotation = walk->site->nodes[node].rotation};
    Job job = {walk,       NEW(Fit, 1), guess_create(walk), NEW(double, count), NEW(bool, count),
               calibration};
    *job.fit = (Fit){.walk = walk,
                     .stated_height = height ? height : USUAL_MOUTH,
                     .height_error = height ? STATED_MOUTH_ERROR : USUAL_MOUTH_ERROR,
                     .height_spread = 0.5,
                     .height_reach = 1,
                     .used = NEW(bool, count),
                     .slots = NEW(int, count)};
    bool ok = check_sound(&job, error) && solve(&job, error);
    free(job.fit->used);
    free(job.fit->slots);
    free(job.fit);
    guess_release(&job.guess);
    free(job.shares);
    free(job.open);
    return ok;
}
