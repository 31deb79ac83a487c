#include "tools/teaching/made_up.h"

#include <complex.h>

#include "common/model.h"

enum { PARTIALS = 6 };

// The notes of one sound share an instrument.
typedef struct {
    double ratios[PARTIALS], gains[PARTIALS]; // Of its partials.
    double hiss;                              // The share of noise in what drives them.
    double ringing;                           // Seconds in which a partial fades by a factor e.
    bool struck;                              // Otherwise driven for the whole note.
} Instrument;

static Instrument instrument_draw(Random *random) {
    Instrument instrument = {.struck = random_below(random, 2), .hiss = !random_below(random, 4)};
    bool harmonic = random_below(random, instrument.struck ? 2 : 6);
    double slope = random_uniform(random, 0, 3);
    for (int i = 0; i < PARTIALS; i++) {
        instrument.ratios[i] = harmonic || !i ? i + 1 : random_scale(random, 1.1, 9);
        instrument.gains[i] = random_uniform(random, 0.1, 1) * pow(i + 1, -slope);
    }
    instrument.ringing = instrument.hiss > 0 ? random_scale(random, 3e-4, 0.01)
                         : instrument.struck ? random_scale(random, 0.01, 0.6)
                                             : 0.004;
    return instrument;
}

// Each partial is a resonator, driven by one blow, by a tone or by noise.
static void play_note(const Instrument *instrument, double pitch, int held, float *out, int count,
                      Random *random) {
    double fade = exp(-1 / (instrument->ringing * SAMPLE_RATE));
    int length = (int)fmin(count, held + 5 * instrument->ringing * SAMPLE_RATE);
    for (int i = 0; i < PARTIALS; i++) {
        double angle = 2 * M_PI * pitch * instrument->ratios[i] / SAMPLE_RATE;
        double complex turn = cexp(I * angle), tone = 1, state = 0;
        for (int at = 0; at < length && angle < 0.95 * M_PI; at++, tone *= turn) {
            double complex drive = at >= held             ? 0
                                   : instrument->hiss > 0 ? random_uniform(random, -1, 1)
                                   : instrument->struck   ? at == 0
                                                          : tone;
            state = fade * turn * state + drive;
            out[at] += (float)(instrument->gains[i] * cimag(state));
        }
    }
}

void made_up_add(float *out, int count, Random *random) {
    Instrument instrument = instrument_draw(random);
    double pitch = random_scale(random, 90, 3500), pace = random_scale(random, 0.08, 1.2);
    double range = random_below(random, 2) ? 1 : 1.6, duty = random_uniform(random, 0.3, 1);
    double jitter = random_below(random, 2) ? 1 : 2;
    for (int at = 0, period; at < count; at += period) {
        period = (int)(pace * random_scale(random, 1 / jitter, jitter) * SAMPLE_RATE);
        int held = (int)(period * duty * (instrument.struck ? 0.2 : 1));
        play_note(&instrument, pitch * random_scale(random, 1 / range, range), held, out + at,
                  count - at, random);
    }
}
