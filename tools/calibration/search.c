// A fit finds a rotation from about 60 degrees away, so a doubtful node is started in each of the
// 24 ways that a box can stand.
#include "tools/calibration/search.h"

#include <stdlib.h>

#include "common/memory.h"
#include "tools/calibration/place.h"
#include "tools/calibration/rotation.h"

// Among so few, a wrong node drags the others along, and may seem to agree best. So every node is
// doubted, and all move in each trial.
enum { FEW_NODES = 8 };
enum { TRIAL_MOMENTS = 80, MOMENTS_A_NODE = 10, MOST_PASSES = 3 };

#define WEIGHT_A_MOMENT 0.5
#define AGREEING 0.7 // A share of a node's readings.
#define GAIN 3.0     // In the score: less is no difference.
#define OTHER_WAY (45 * DEGREE)

typedef struct {
    Fit *fit;
    const Walk *walk;
    Guess *best, trial;
    double best_score;
    Pose *starts;
    double rival_score; // Of the best guess that differs from the best,
    bool *differing;    // and the nodes in which it does.
} Search;

// From blurred readings, which pull from afar, to sharp ones.
static double descend(Fit *fit, Guess *guess) {
    static const double blurs[] = {0.3, 0.14, 0.06, 0.025};
    for (size_t i = 0; i < sizeof blurs / sizeof *blurs; i++) {
        fit->blur = blurs[i];
        place_all(fit, guess, i == 0);
        fit_adjust(fit, guess, 4);
    }
    return fit_score(fit, guess);
}

static bool differ(const Walk *walk, int node, const Pose *a, const Pose *b) {
    return vec3_length(rig_turn(&walk->rigs[node], a->rotation, b->rotation)) > OTHER_WAY;
}

// Returns whether the trial is the best so far, and not just the best one over again.
static bool try_start(Search *search, int node, Mat3 rotation) {
    const Walk *walk = search->walk;
    Guess *trial = &search->trial;
    for (int other = 0; other < walk->site->node_count; other++)
        trial->poses[other] = search->starts[other];
    trial->poses[node] = (Pose){walk->rigs[node].written.centre, rotation};
    trial->height = search->fit->stated_height;
    double score = descend(search->fit, trial), lower = fmin(score, search->best_score);
    bool different = false;
    for (int other = 0; other < walk->site->node_count; other++)
        different |= differ(walk, other, &trial->poses[other], &search->best->poses[other]);
    if (different && lower > search->rival_score) {
        search->rival_score = lower;
        for (int other = 0; other < walk->site->node_count; other++)
            search->differing[other] =
                differ(walk, other, &trial->poses[other], &search->best->poses[other]);
    }
    if (score <= search->best_score)
        return false;
    guess_copy(search->best, trial, walk);
    search->best_score = score;
    return different;
}

static bool try_ways(Search *search, int node) {
    const Rig *rig = &search->walk->rigs[node];
    Mat3 ways[SQUARE_ROTATIONS];
    bool gained = false;
    for (int way = 0; way < SQUARE_ROTATIONS; way++) {
        ways[way] = mat3_multiply(rig->written.rotation, rotation_square(way));
        bool tried = false;
        for (int earlier = 0; earlier < way; earlier++)
            tried |= vec3_length(rig_turn(rig, ways[earlier], ways[way])) < OTHER_WAY;
        if (!tried)
            gained |= try_start(search, node, ways[way]);
    }
    return gained;
}

static void mark_close_rival(const Search *search, bool *open) {
    for (int node = 0; node < search->walk->site->node_count; node++)
        open[node] |= search->differing[node] && search->rival_score > search->best_score - GAIN;
}

static void search_among_few(Search *search, double *shares, bool *open) {
    int count = search->walk->site->node_count;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        bool gained = false;
        fit_agreements(search->fit, search->best, shares);
        for (int node = 0; node < count; node++)
            if (search->fit->slots[node] != HELD && (pass == 0 || shares[node] < AGREEING))
                gained |= try_ways(search, node);
        if (!gained)
            break;
        for (int node = 0; node < count; node++)
            search->starts[node].rotation = search->best->poses[node].rotation;
    }
    mark_close_rival(search, open);
}

// The others outvote a wrong node, so it is tried alone, against them as they stand.
static void search_among_many(Search *search, double *shares, bool *open) {
    int count = search->walk->site->node_count;
    fit_agreements(search->fit, search->best, shares);
    for (int node = 0; node < count; node++) {
        const Rig *rig = &search->walk->rigs[node];
        // The mirror image of a flat board agrees well with a level walk.
        bool doubtful = shares[node] < AGREEING ||
                        fit_facing(search->fit, search->best, node) < 0 ||
                        differ(search->walk, node, &rig->written, &search->best->poses[node]);
        if (!search->fit->used[node] || rig->anchored || !doubtful)
            continue;
        fit_free_nodes(search->fit, node);
        fit_choose_moments(search->fit, node, TRIAL_MOMENTS, WEIGHT_A_MOMENT);
        if (!search->fit->moment_count)
            continue;
        for (int other = 0; other < count; other++)
            search->starts[other] = search->best->poses[other];
        search->best_score = -INFINITY;
        try_start(search, node, search->starts[node].rotation);
        search->rival_score = -INFINITY;
        try_ways(search, node);
        mark_close_rival(search, open);
    }
}

void search_poses(Fit *fit, Guess *guess, bool *open) {
    const Walk *walk = fit->walk;
    int count = walk->site->node_count, listeners = 0;
    Search search = {
        fit, walk, guess, guess_create(walk), 0, NEW(Pose, count), -INFINITY, NEW(bool, count)};
    for (int node = 0; node < count; node++) {
        listeners += fit->used[node];
        search.starts[node] = walk->rigs[node].written;
    }
    bool few = listeners <= FEW_NODES;
    fit_free_nodes(fit, EVERY_NODE);
    fit_choose_moments(fit, EVERY_NODE, few ? TRIAL_MOMENTS : MOMENTS_A_NODE * listeners,
                       WEIGHT_A_MOMENT);
    guess->height = fit->stated_height;
    search.best_score = descend(fit, guess);
    double *shares = NEW(double, count);
    (few ? search_among_few : search_among_many)(&search, shares, open);
    free(search.differing);
    free(shares);
    free(search.starts);
    guess_release(&search.trial);
}
