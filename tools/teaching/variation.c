#include "tools/teaching/variation.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/model.h"
#include "common/resampler.h"
#include "tools/simulator/signal.h"
#include "tools/simulator/voice.h"
#include "tools/teaching/made_up.h"

#define FASTEST 1.3
#define MADE_UP_SHARE 0.2 // Of a class that has clips too.
enum { RATE_STEP = 250, COLOURINGS = 2, EXCERPT_TRIES = 8 };

int variation_label(const Library *library, Random *random) {
    int count = library->classes.count;
    int slot = random_below(random, count + 1 + (library->speech >= 0));
    return slot < count ? slot : slot == count ? library->other : library->speech;
}

Cue variation_excerpt(const Recording *recording, int label, int most, Random *random) {
    int count = recording->count < most ? recording->count : most;
    Cue cue = {NEW(float, count), count, label};
    // Scaling would turn a pause into loud hiss.
    for (int tries = 0; tries < EXCERPT_TRIES; tries++) {
        const int16_t *from =
            recording->samples + random_below(random, recording->count - count + 1);
        for (int i = 0; i < count; i++)
            cue.samples[i] = recording->scale * (float)from[i];
        if (SIMD_CALL(signal_energy)(cue.samples, count) > 0.1 * count)
            break;
    }
    SIMD_CALL(signal_standardise)(cue.samples, count);
    return cue;
}

static Cue draw_clip(const Shelf *shelf, int label, int most, Random *random) {
    int rate = RATE_STEP *
               (int)lround(SAMPLE_RATE * random_scale(random, 1 / FASTEST, FASTEST) / RATE_STEP);
    const Recording *recording = &shelf->items[random_below(random, shelf->count)];
    Cue cue =
        variation_excerpt(recording, label, (int)((int64_t)most * rate / SAMPLE_RATE), random);
    int64_t count;
    Error impossible;
    float *played =
        resampler_run_whole(cue.samples, cue.count, rate, SAMPLE_RATE, &count, &impossible);
    free(cue.samples);
    return (Cue){played, count < most ? (int)count : most, label};
}

static void mix_in_another(Cue *cue, const Shelf *shelf, Random *random) {
    Cue other = draw_clip(shelf, cue->label, cue->count, random);
    float *at = cue->samples + random_below(random, cue->count - other.count + 1);
    SIMD_CALL(signal_add)(at, other.samples, (float)random_scale(random, 0.3, 1.5), other.count);
    free(other.samples);
}

// Adds or takes away one broad band, by a state-variable filter.
static void colour(Cue *cue, Random *random) {
    float tuning = (float)tan(M_PI * random_scale(random, 100, 7000) / SAMPLE_RATE);
    float damping = (float)random_scale(random, 0.5, 3), band_state = 0, low_state = 0;
    float gain = damping * (float)(random_scale(random, 0.33, 3) - 1);
    float scale = 1 / (1 + tuning * (tuning + damping));
    for (float *sample = cue->samples; sample < cue->samples + cue->count; sample++) {
        float band = scale * (band_state + tuning * (*sample - low_state));
        band_state = 2 * band - band_state;
        low_state += 2 * tuning * band;
        *sample += gain * band;
    }
}

// Without a class for speech, a voice is one more `other` sound.
static Cue make_up(const Library *library, int label, int count, Random *random) {
    Cue cue = {NEW(float, count), count, label};
    if (label == library->speech || (library->speech < 0 && random_below(random, 2))) {
        Voice voice = voice_choose(random);
        voice_speak(&voice, random, cue.samples, count);
    } else {
        made_up_add(cue.samples, count, random);
    }
    return cue;
}

Cue variation_draw(const Library *library, int label, int most, Random *random) {
    const Shelf *shelf = &library->training[label];
    // A small collection leaves more to be made up.
    bool open = label == library->other || label == library->speech;
    double made_up =
        fmax(MADE_UP_SHARE, label == library->other ? 1 / (1 + shelf->count / 20.0) : 0);
    Cue cue;
    if (open && random_uniform(random, 0, 1) < made_up) {
        cue = make_up(library, label, most, random);
    } else {
        cue = draw_clip(shelf, label, most, random);
        if (!open && cue.count > SAMPLE_RATE / 10 && !random_below(random, 3))
            mix_in_another(&cue, shelf, random);
    }
    for (int i = random_below(random, COLOURINGS + 1); i > 0; i--)
        colour(&cue, random);
    SIMD_CALL(signal_standardise)(cue.samples, cue.count);
    return cue;
}
