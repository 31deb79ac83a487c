#include "tools/teaching/harvest.h"

#include "tools/teaching/audition.h"

enum {
    SCENE_SAMPLES = 6 * SAMPLE_RATE,
    SHORTEST_CUE = SAMPLE_RATE / 2,
    LONGEST_CUE = 3 * SAMPLE_RATE
};
enum { KEEP_EVERY = 3 };

static void keep_example(void *context, const Patch *patch, int label, float strength) {
    (void)strength;
    Harvest *harvest = context;
    if (harvest->count < MOST_EXAMPLES) {
        harvest->examples[harvest->count].label =
            label == EMPTY_PLACE ? harvest->empty_label : label;
        SIMD_CALL(example_pack)(patch, &harvest->examples[harvest->count++]);
    }
}

// Sounds follow one another, each from a new place.
static void play_lane(Venue *venue, const Library *library, Random *random) {
    int start = random_below(random, SAMPLE_RATE);
    while (start + SHORTEST_CUE < venue->samples && venue->play_count < MAX_PLAYS) {
        double most =
            fmin(random_uniform(random, SHORTEST_CUE, LONGEST_CUE), venue->samples - start);
        Cue cue = variation_draw(library, variation_label(library, random), (int)most, random);
        venue_play(venue, cue, start, random);
        start += cue.count + random_below(random, SAMPLE_RATE);
    }
}

void harvest_gather(Harvest *harvest, const Library *library, const Model *model, Random *random) {
    static const int lanes[] = {1, 1, 2, 2, 2, 2, 2, 3};
    Venue venue;
    venue_init(&venue, SCENE_SAMPLES, random);
    for (int lane = lanes[random_below(random, sizeof lanes / sizeof *lanes)]; lane > 0; lane--)
        play_lane(&venue, library, random);
    venue_finish(&venue, random);
    harvest->count = 0;
    harvest->empty_label = library->classes.count;
    audition_run(model, &venue, KEEP_EVERY, random, keep_example, harvest);
    venue_release(&venue);
}
