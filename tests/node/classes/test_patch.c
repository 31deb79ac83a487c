#include "tests/support/check.h"

#include <stdlib.h>

#include "common/matrix.h"
#include "common/memory.h"
#include "common/random.h"
#include "node/classes/patch.h"

enum { MICS = 4, STEPS = PATCH_FRAMES / STEP_FRAMES + 3 };
static const double HERTZ[GUESSES] = {1500, 3000};

// A tone from each direction, which starts in the patch's middle.
static Patch *hear_tones(const Vec3 *directions, double gain) {
    SiteNode node = {.mic_count = MICS,
                     .mics = {{0.03, 0.03, 0.03},
                              {0.03, -0.03, -0.03},
                              {-0.03, 0.03, -0.03},
                              {-0.03, -0.03, 0.03}},
                     .rotation = mat3_diagonal(1)};
    PatchMaker *maker = patch_maker_create(&node);
    float rows[MICS][STEP_SPAN];
    Window window = {
        .mics = {rows[0], rows[1], rows[2], rows[3]}, .valid = STEP_SPAN, .usable = 15};
    for (int step = 0; step < STEPS; step++) {
        for (int mic = 0; mic < MICS; mic++) {
            for (int i = 0; i < STEP_SPAN; i++) {
                double time = (double)(step * STEP_SAMPLES + i) / SAMPLE_RATE, sum = 0;
                for (int k = 0; k < GUESSES && step >= STEPS - 8; k++)
                    sum += sin(2 * M_PI * HERTZ[k] *
                               (time + vec3_dot(node.mics[mic], directions[k]) / SOUND_SPEED));
                rows[mic][i] = (float)(gain * sum);
            }
        }
        patch_maker_hear(maker, &window, STEP_SPAN);
    }
    Patch *patches = NEW(Patch, GUESSES);
    patch_maker_cut(maker, window.usable, directions, GUESSES, patches);
    patch_maker_destroy(maker);
    return patches;
}

static int loudest_band(const Patch *patch, int frame, int channel) {
    int best = 0;
    for (int band = 0; band < PATCH_BANDS; band++)
        best =
            patch->values[frame][band][channel] > patch->values[frame][best][channel] ? band : best;
    return best;
}

static void check_directions(void) {
    Random random = random_seed(1, 0);
    for (int trial = 0; trial < 3; trial++) {
        Vec3 directions[GUESSES] = {random_direction(&random)};
        directions[1] = vec3_perpendicular(directions[0]);
        Patch *patches = hear_tones(directions, 1), *faint = hear_tones(directions, 1e-3);
        int last = PATCH_FRAMES - 1, bands[GUESSES];
        for (int k = 0; k < GUESSES; k++) {
            bands[k] = loudest_band(&patches[k], last, PATCH_OWN_LEVEL);
            const float *cell = patches[k].values[last][bands[k]];
            assert_near(cell[PATCH_AGREEMENT], 1.8, 0.05);
            assert_true(cell[PATCH_RIVAL_AGREEMENT] < 1);
            assert_true(patches[k].values[PATCH_FRAMES / 2 - 1][bands[k]][PATCH_LEVEL] < -1.7);
            assert_true(patches[k].values[PATCH_FRAMES / 2][bands[k]][PATCH_LEVEL] > 1);
            for (int channel = 0; channel < PATCH_CHANNELS; channel++)
                assert_near(faint[k].values[last][bands[k]][channel], cell[channel], 1e-3);
        }
        // Stored models depend on where the bands lie.
        assert_int_equal(bands[0], 21);
        assert_int_equal(bands[1], 31);
        free(patches);
        free(faint);
    }
}

static void each_direction_gets_its_own_sound_at_any_level(void **state) {
    (void)state;
    check_each_simd(check_directions);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_direction_gets_its_own_sound_at_any_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
