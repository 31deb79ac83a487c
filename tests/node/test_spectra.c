#include "tests/support/check.h"

#include <complex.h>

#include "common/random.h"
#include "node/spectra.h"

static float samples[STEP_SPAN];

static double complex exact_bin(int first, int size, int bin) {
    double complex sum = 0;
    for (int i = 0; i < size; i++)
        sum += samples[first + i] * (1 - cos(2 * M_PI * i / size)) / 2 *
               cexp(-2 * M_PI * I * bin * i / size);
    return sum;
}

static void check_rows(Resolution resolution) {
    Spectra *spectra = spectra_create(resolution, 1);
    spectra_compute(spectra, &(Window){{samples}, STEP_SPAN, 1, NULL}, STEP_SPAN);
    for (int at = 0; at < STEP_BINS; at += at < BINS ? 1 : 7) {
        int row = at / GROUPS, group = at % GROUPS;
        double complex exact = resolution == SHORT_FRAMES
                                   ? exact_bin(96 + 64 * row, 128, group + 1)
                                   : exact_bin(row / MEMBERS * FRAME_HOP, FRAME_SIZE,
                                               MEMBERS * group + row % MEMBERS + 1);
        assert_near(spectra->mics->real[at], creal(exact), 1e-4);
        assert_near(spectra->mics->imaginary[at], cimag(exact), 1e-4);
    }
    spectra_destroy(spectra);
}

static void check_both(void) {
    check_rows(LONG_FRAMES);
    check_rows(SHORT_FRAMES);
}

static void rows_hold_the_fourier_transform(void **state) {
    (void)state;
    Random random = random_seed(1, 0);
    for (int i = 0; i < STEP_SPAN; i++)
        samples[i] = (float)random_normal(&random) + 0.5F;
    check_each_simd(check_both);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_hold_the_fourier_transform)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
