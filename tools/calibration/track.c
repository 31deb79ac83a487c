#include "tools/calibration/track.h"

#include <stdlib.h>

#include "common/matrix.h"
#include "common/memory.h"
#include "tools/calibration/place.h"

#define SAME_PLACE 0.3 // Metres, within which errors are alike.
#define PLACE_WORTH 2  // In moments, however long the talker stays.
#define HEIGHT_WORTH 6 // Heights change slowly: a walk has about this many independent ones.
#define STEADIEST 0.06 // Metres: the least spread of heights that is believed.
#define OUTSIDE 0.3    // Metres beyond a wall from which a place is no sound in the room.

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The weighted median of how far places lie above the guess's height, or with `either_way` from it.
static double median_height_error(const Fit *fit, const Guess *guess, double worth,
                                  bool either_way) {
    struct {
        double error, weight;
    } *entries = memory_allocate(fit->moment_count, sizeof *entries);
    for (int i = 0; i < fit->moment_count; i++) {
        double above = guess->places[fit->moments[i]].z - guess->height;
        entries[i].error = either_way ? fabs(above) : above;
        entries[i].weight = fit->weights[fit->moments[i]];
    }
    qsort(entries, fit->moment_count, sizeof *entries, compare);
    double error = 0, sum = 0;
    for (int i = 0; i < fit->moment_count && sum < worth / 2; i++) {
        sum += entries[i].weight;
        error = entries[i].error;
    }
    free(entries);
    return error;
}

Track track_weigh(Fit *fit, const Guess *guess) {
    const Site *site = fit->walk->site;
    Track track = {.worth = 1e-9};
    Vec3 sum = {0};
    Mat3 squares = {0};
    for (const int *moment = fit->moments; moment < fit->moments + fit->moment_count; moment++) {
        Vec3 place = guess->places[*moment];
        double company = 0;
        for (const int *other = fit->moments; other < fit->moments + fit->moment_count; other++) {
            Vec3 gap = vec3_subtract(guess->places[*other], place);
            company += fmax(0, 1 - vec3_dot(gap, gap) / (4 * SAME_PLACE * SAME_PLACE));
        }
        double weight = vec3_length(place_excess(site, place)) > OUTSIDE
                            ? 0
                            : PLACE_WORTH / (PLACE_WORTH + company);
        fit->weights[*moment] = weight;
        track.worth += weight;
        place.z = 0;
        sum = vec3_advance(sum, place, weight);
        squares = mat3_advance(squares, mat3_outer(place), weight);
    }
    Eigen eigen = mat3_eigen(mat3_advance(mat3_scale(squares, 1 / track.worth),
                                          mat3_outer(vec3_scale(sum, 1 / track.worth)), -1));
    track.length = sqrt(12 * fmax(eigen.values[0], 0));
    track.width = sqrt(12 * fmax(eigen.values[1], 0));
    track.rise = median_height_error(fit, guess, track.worth, false);
    double spread = fmax(STEADIEST, 1.48 * median_height_error(fit, guess, track.worth, true));
    fit->height_spread = spread * sqrt(track.worth / HEIGHT_WORTH);
    fit->height_reach = 3 * spread;
    return track;
}
