#include "aggregator/classes/ballots.h"

#include "common/class_vector.h"
#include "common/softmax.h"

#define LOWEST_VOTE (-6.F) // No single guess can rule a class out.
#define HALF_POLL 1.F      // The weight at which a step's votes count half. Many count as one.
#define DOUBT 0.5F         // Likewise, for believing a ballot.
#define LEAST_CONFIDENCE 0.25

// What is left after a step with sound, and after one without.
#define STANDING_DECAY 0.98F
#define STANDING_SILENT_DECAY 0.95F
#define RECENT_DECAY 0.88F
#define RECENT_SILENT_DECAY 0.7F

// A track has turned into another sound once recent votes are sure of that, and prefer it by a
// margin of log-probability.
#define CHANGE_PROBABILITY 0.45
#define CHANGE_MARGIN 1.5F
#define CHANGE_RECENT_WEIGHT 2
#define CHANGE_STANDING_WEIGHT 5
#define CHANGE_CONFIDENCE 0.9

// Presence is mostly the nodes' belief that something sounds there, and partly the judge's.
#define JUDGE_SHARE 0.25F
#define PRESENCE_RATE 0.3F
#define KEEP_PRESENCE 0.7F
#define START_PRESENCE 0.78F
#define EMPTY_DOUBT 0.5F

enum { ENTRIES = sizeof(((Ballots *)0)->entries) / sizeof(Ballot) };

void poll_add(Poll *poll, const float *guess, int classes, float weight, float clarity) {
    float empty = expf(fminf(guess[classes], 0)), given_sound[MAX_CLASSES];
    poll->heard += weight;
    poll->empty += weight * empty;
    weight *= clarity * (1 - empty);
    log_softmax(guess, classes, given_sound);
    poll->votes.weight += weight;
    for (int i = 0; i < classes; i++)
        poll->votes.sums[i] += weight * fmaxf(given_sound[i], LOWEST_VOTE);
}

static void votes_fade_and_add(Votes *votes, float decay, const Votes *more) {
    float share = 1 / (more->weight + HALF_POLL);
    votes->weight = decay * votes->weight + share * more->weight;
    for (int i = 0; i < MAX_CLASSES; i++)
        votes->sums[i] = decay * votes->sums[i] + share * more->sums[i];
}

// Guesses overlap in time and repeat each other's mistakes, so it is their mean that counts.
static int votes_count(const Votes *votes, int classes, float *log_probabilities) {
    for (int i = 0; i < MAX_CLASSES; i++)
        log_probabilities[i] = votes->sums[i] / (votes->weight + DOUBT);
    return log_softmax(log_probabilities, classes, log_probabilities);
}

static Ballot *open_ballot(Ballots *ballots, int64_t track) {
    Ballot *oldest = ballots->entries;
    for (Ballot *ballot = oldest; ballot < ballots->entries + ENTRIES; ballot++) {
        if (ballot->track == track)
            return ballot;
        oldest = ballot->step < oldest->step ? ballot : oldest;
    }
    *oldest = (Ballot){.track = track, .step = -1};
    return oldest;
}

static bool has_changed(const Ballot *ballot, int classes) {
    float standing[MAX_CLASSES], recent[MAX_CLASSES];
    int before = votes_count(&ballot->standing, classes, standing);
    int now = votes_count(&ballot->recent, classes, recent);
    return ballot->recent.weight > CHANGE_RECENT_WEIGHT &&
           ballot->standing.weight > CHANGE_STANDING_WEIGHT &&
           expf(recent[now]) > CHANGE_PROBABILITY && recent[now] - recent[before] > CHANGE_MARGIN;
}

static void weigh_presence(Ballot *ballot, const Poll *poll, const Source *source, bool resumed) {
    float heard = 1 - poll->empty / (poll->heard + EMPTY_DOUBT);
    float now = heard + JUDGE_SHARE * ((float)source->confidence - heard);
    ballot->presence = resumed ? now : ballot->presence + PRESENCE_RATE * (now - ballot->presence);
    ballot->withheld =
        ballot->presence < (resumed || ballot->withheld ? START_PRESENCE : KEEP_PRESENCE);
}

// One array's guesses may rename a track, but are too few to overrule the locator.
static void ballot_take(Ballot *ballot, int64_t step, const Poll *poll, int classes,
                        const Source *source, bool in_room) {
    float silence = (float)(step - ballot->step - 1);
    ballot->step = step;
    votes_fade_and_add(&ballot->standing, STANDING_DECAY * powf(STANDING_SILENT_DECAY, silence),
                       &poll->votes);
    votes_fade_and_add(&ballot->recent, RECENT_DECAY * powf(RECENT_SILENT_DECAY, silence),
                       &poll->votes);
    if (in_room)
        weigh_presence(ballot, poll, source, silence > 0);
    if (source->confidence > CHANGE_CONFIDENCE && has_changed(ballot, classes)) {
        ballot->standing = ballot->recent;
        ballot->id = in_room ? 0 : ballot->id;
    }
}

static void name_source(const Ballot *ballot, const ClassNames *classes, Source *source) {
    float log_probabilities[MAX_CLASSES];
    int best = votes_count(&ballot->standing, classes->count, log_probabilities);
    if (expf(log_probabilities[best]) < LEAST_CONFIDENCE || ballot->standing.weight < 1e-3F)
        best = class_names_find(classes, CLASS_OTHER);
    source->id = ballot->id;
    source->class_number = best;
    source->class_name = classes->names[best];
    source->class_confidence = expf(log_probabilities[best]);
}

void ballots_step(Ballots *ballots, const Poll *polls, const ClassNames *classes, Frame *frame) {
    int kept = 0;
    ballots->step++;
    for (int i = 0; i < frame->source_count; i++) {
        Source source = frame->sources[i];
        Ballot *ballot = open_ballot(ballots, source.id);
        ballot_take(ballot, ballots->step, &polls[i], classes->count, &source, frame->positions);
        if (ballot->withheld)
            continue;
        ballot->id = ballot->id ? ballot->id : ++ballots->last_id;
        name_source(ballot, classes, &source);
        frame->sources[kept++] = source;
    }
    frame->source_count = kept;
}
