#include "node/steered/cues.h"

#include "node/cross_lanes.h"

#define SILENCE 1e-18F     // Its square is still a normal number.
#define DEEPEST 12.F       // No average stays further below the present, so digital silence fades.
#define CONSTANT_CUE 0.26F // Within 3 dB.
#define TONE_SHARE 0.8F
enum { SETTLED_FRAMES = 1000 };

// Maps a share in [0, 1] that matters most near 0 to about [-1.5, 1].
INLINE Lanes share_cue(Lanes share) {
    return 0.4F * lanes_log(lanes_max(share, lanes_all(0)) + 0.002F) + 1;
}

INLINE Lanes rise_cue(Lanes rise) {
    return 0.4F * lanes_clamp(rise, -6, 10);
}

typedef float CueRows[BIN_CUES + 1][BINS];

// Fills one member's row of the cues across microphones, and of their mean power. The row starts at
// `at` in the spectra, and the bins that it is compared with at `beside`.
static void compare_mics(const Spectra *spectra, MicSet usable, int at, int beside,
                         float last[MAX_MICS][2][GROUPS], CueRows cues, float *powers) {
    float count = (float)__builtin_popcount(usable);
    for (int group = 0; group < GROUPS; group += LANES) {
        Lanes power = lanes_all(SILENCE), last_power = power, other_power = power, magnitude = {0};
        ComplexLanes common = {0}, in_time = {0}, in_frequency = {0};
        for (MicSet rest = usable; rest; rest &= rest - 1) {
            int mic = __builtin_ctz(rest);
            ComplexLanes now = spectrum_lanes(&spectra->mics[mic], at + group);
            ComplexLanes other = spectrum_lanes(&spectra->mics[mic], beside + group);
            ComplexLanes before = {lanes_load(last[mic][0] + group),
                                   lanes_load(last[mic][1] + group)};
            lanes_store(last[mic][0] + group, now.real);
            lanes_store(last[mic][1] + group, now.imaginary);
            power += complex_power(now);
            last_power += complex_power(before);
            other_power += complex_power(other);
            magnitude += lanes_sqrt(complex_power(now));
            common = complex_add(common, now);
            in_time = complex_add(in_time, complex_cross(now, before));
            in_frequency = complex_add(in_frequency, complex_cross(now, other));
        }
        int bin = at % BINS + group;
        Lanes scale = 1 / (count * power);
        lanes_store(cues[CUE_SPREAD] + bin, share_cue(1 - magnitude * magnitude * scale));
        lanes_store(cues[CUE_UNSTEADY] + bin,
                    share_cue(1 - complex_power(in_time) / (power * last_power)));
        lanes_store(cues[CUE_UNEVEN] + bin,
                    share_cue(1 - complex_power(in_frequency) / (power * other_power)));
        lanes_store(cues[CUE_UNCOMMON] + bin, share_cue(1 - complex_power(common) * scale));
        lanes_store(powers + bin, power * (1 / count));
    }
}

// Gives the cue against the average so far, then adds the present to the average.
INLINE Lanes follow_power(float *average, Lanes power, Lanes level, float rate, bool first) {
    Lanes past = first ? power : lanes_load(average);
    lanes_store(average, past + rate * (power - past));
    return rise_cue(level - lanes_log(past + SILENCE / MAX_MICS));
}

INLINE Lanes follow_level(float *average, Lanes level, float up, float down, bool first) {
    Lanes past = first ? level : lanes_max(lanes_load(average), level - DEEPEST);
    Lanes rise = level - past;
    lanes_store(average, past + rise * lanes_select(rise > 0, lanes_all(up), lanes_all(down)));
    return rise_cue(rise);
}

// A motor's or a transformer's whine is as clean a plane wave as any, and the networks would follow
// it for ever. Its power hardly changes, and bins that stay so constant are left out.
static void mark_tones(const float *rises, int count, float rate, float *steady, float *keep) {
    for (int i = 0; i < count; i += LANES) {
        Lanes constant = lanes_select(lanes_abs(lanes_load(rises + i)) < CONSTANT_CUE, lanes_all(1),
                                      lanes_all(0));
        Lanes share = lanes_load(steady + i);
        share += rate * (constant - share);
        lanes_store(steady + i, share);
        lanes_store(keep + i, lanes_select(share > TONE_SHARE, 1 - constant, lanes_all(1)));
    }
}

static float tone_rate(const CueHistory *history) {
    return fmaxf(0.05F, 1 / (float)(history->frames + 1));
}

static void follow_long(CueHistory *history, const float *powers, CueRows cues) {
    bool first = history->frames == 1;
    float early = 1 / (float)history->frames; // A young average is the plain mean.
    float slow = fmaxf(0.15F, early), lasting = fmaxf(0.015F, early), usual = fmaxf(0.01F, early);
    float up = fmaxf(0.005F, early / 2), down = fmaxf(0.06F, early);
    for (int group = 0; group < GROUPS; group += LANES) {
        Lanes levels[MEMBERS], mean = {0}, peak = lanes_all(-100);
        for (int member = 0; member < MEMBERS; member++) {
            int at = member * GROUPS + group;
            Lanes power = lanes_load(powers + at), level = levels[member] = lanes_log(power);
            mean += level * (1.F / MEMBERS);
            peak = lanes_max(peak, level);
            lanes_store(cues[CUE_OVER_FAST] + at,
                        follow_power(history->fast + at, power, level, 0.7F, first));
            lanes_store(cues[CUE_OVER_SLOW] + at,
                        follow_power(history->slow + at, power, level, slow, first));
            lanes_store(cues[CUE_OVER_LONG] + at,
                        follow_power(history->lasting + at, power, level, lasting, first));
            lanes_store(cues[CUE_OVER_USUAL] + at,
                        follow_level(history->usual + at, level, usual, usual, first));
            lanes_store(cues[CUE_OVER_FLOOR] + at,
                        follow_level(history->floor + at, level, up, down, first));
        }
        for (int member = 0; member < MEMBERS; member++) {
            int at = member * GROUPS + group;
            lanes_store(cues[CUE_OVER_GROUP] + at, 2 * rise_cue(levels[member] - mean));
            lanes_store(cues[CUE_UNDER_PEAK] + at, 2 * rise_cue(levels[member] - peak));
        }
    }
    mark_tones(cues[CUE_OVER_SLOW], BINS, tone_rate(history), history->steady, cues[BIN_CUES]);
}

// The mean over `reach` groups each side; the row's ends are repeated.
INLINE void smooth_row(const float *row, int reach, float *out) {
    float padded[GROUPS + 2 * SIMD_WIDTH];
    lanes_store(padded + SIMD_WIDTH - LANES, lanes_all(row[0]));
    lanes_store(padded + SIMD_WIDTH + GROUPS, lanes_all(row[GROUPS - 1]));
    for (int group = 0; group < GROUPS; group += LANES)
        lanes_store(padded + SIMD_WIDTH + group, lanes_load(row + group));
    for (int group = 0; group < GROUPS; group += LANES) {
        Lanes sum = {0};
        UNROLL for (int i = -reach; i <= reach; i++) sum +=
            lanes_load(padded + SIMD_WIDTH + group + i);
        lanes_store(out + group, sum * (1 / (2.F * (float)reach + 1)));
    }
}

// `powers` has a fifth row, of the short frame that comes next.
static void follow_short(CueHistory *history, const float *powers, CueRows cues) {
    for (int row = 0; row < BINS; row += GROUPS) {
        bool first = history->frames == 1 && row == 0;
        for (int group = 0; group < GROUPS; group += LANES) {
            int at = row + group;
            Lanes power = lanes_load(powers + at), level = lanes_log(power), floor = {0};
            UNROLL for (int member = 0; member < BINS; member += GROUPS) {
                floor += lanes_load(history->floor + member + group) * (1.F / MEMBERS);
            }
            lanes_store(cues[CUE_OVER_FAST] + at,
                        follow_power(history->short_fast + group, power, level, 0.85F, first));
            lanes_store(cues[CUE_OVER_SLOW] + at,
                        follow_power(history->short_slow + group, power, level, 0.2F, first));
            lanes_store(cues[CUE_OVER_FLOOR] + at, rise_cue(level - floor));
            lanes_store(cues[CUE_NEXT] + at,
                        rise_cue(lanes_log(lanes_load(powers + at + GROUPS)) - level));
        }
        mark_tones(cues[CUE_OVER_SLOW] + row, GROUPS, tone_rate(history) / 2, history->short_steady,
                   cues[BIN_CUES] + row);
        smooth_row(cues[CUE_NEXT] + row, 4, cues[CUE_BROAD_NEXT] + row);
        smooth_row(cues[CUE_OVER_FAST] + row, 4, cues[CUE_BROAD_FAST] + row);
        smooth_row(cues[CUE_OVER_SLOW] + row, 4, cues[CUE_BROAD_SLOW] + row);
    }
}

static void mean_power(const Spectra *spectra, MicSet usable, int at, float *powers) {
    for (int group = 0; group < GROUPS; group += LANES) {
        Lanes power = lanes_all(SILENCE);
        for (MicSet rest = usable; rest; rest &= rest - 1)
            power += complex_power(spectrum_lanes(&spectra->mics[__builtin_ctz(rest)], at + group));
        lanes_store(powers + group, power / (float)__builtin_popcount(usable));
    }
}

static void fill_row(float *row, float value) {
    for (int group = 0; group < GROUPS; group += LANES)
        lanes_store(row + group, lanes_all(value));
}

// Fills a row with each group's mean of a cue, and returns its mean over the spectrum.
static float pool_cue(const float *cue, float *row) {
    Lanes total = {0};
    for (int group = 0; group < GROUPS; group += LANES) {
        Lanes mean = {0};
        UNROLL for (int member = 0; member < BINS; member += GROUPS) {
            mean += lanes_load(cue + member + group) * (1.F / MEMBERS);
        }
        lanes_store(row + group, mean);
        total += mean;
    }
    return lanes_sum(total) / GROUPS;
}

static void describe_groups(const CueHistory *history, MicSet usable, Cues *cues) {
    float(*row)[GROUPS] = cues->groups, broad[SMOOTHED_CUES];
    for (int cue = 0; cue < SMOOTHED_CUES; cue++, row += 2) {
        broad[cue] = pool_cue(cues->bins[LONG_FRAMES][cue], row[0]);
        smooth_row(row[0], 2, row[1]);
    }
    pool_cue(cues->bins[LONG_FRAMES][CUE_UNDER_PEAK], *row++);
    fill_row(*row++, broad[CUE_OVER_FAST]);
    fill_row(*row++, broad[CUE_OVER_SLOW]);
    fill_row(*row++, broad[CUE_OVER_USUAL]);
    fill_row(*row++, broad[CUE_UNCOMMON]);
    fill_row(*row++, cues_count_input(usable));
    fill_row(*row++, cues_aperture_input(history->aperture));
    for (int group = 0; group < GROUPS; group += LANES)
        lanes_store(*row + group, lanes_log(lanes_numbers(group + 1)) - 3);
}

void SIMD(cues_compute)(CueHistory *history, Spectra *const spectra[RESOLUTIONS], MicSet usable,
                        int frame, Cues *cues) {
    float powers[BINS + GROUPS];
    int start = frame * BINS;
    history->frames += history->frames < SETTLED_FRAMES;
    for (int member = 0; member < MEMBERS; member++)
        compare_mics(spectra[LONG_FRAMES], usable, start + member * GROUPS,
                     start + (member ^ 2) * GROUPS, history->last[member], cues->bins[LONG_FRAMES],
                     powers);
    follow_long(history, powers, cues->bins[LONG_FRAMES]);
    describe_groups(history, usable, cues);
    for (int at = start; at < start + BINS; at += GROUPS)
        compare_mics(spectra[SHORT_FRAMES], usable, at, at + 2, history->last[MEMBERS],
                     cues->bins[SHORT_FRAMES], powers);
    mean_power(spectra[SHORT_FRAMES], usable, start + BINS, powers + BINS);
    follow_short(history, powers, cues->bins[SHORT_FRAMES]);
}
