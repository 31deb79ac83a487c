#include "tests/support/check.h"

#include <stdlib.h>

#include "tools/teaching/gradient.h"
#include "tools/teaching/matrices.h"
#include "tools/teaching/optimiser.h"

enum { CLASSES = 5 };

typedef struct {
    ClassNetwork network;
    Parameters values;
    Gradient *gradient;
    Random random;
} Rig;

static void rig_init(Rig *rig) {
    rig->random = random_seed(1, 0);
    class_network_init(&rig->network, CLASSES);
    parameters_init(&rig->values, &rig->network);
    parameters_start(&rig->values, &rig->network, &(Model){0}, &rig->random);
    const LayerParameters *last = &rig->values.layers[CLASS_LAYERS - 1];
    for (int i = 0; i < (CLASSES + 1) * last->columns; i++)
        last->weights[i] = (float)(0.3 * random_normal(&rig->random));
    Gradient *gradient = rig->gradient = gradient_create(&rig->network);
    for (int i = 0; i < GRADIENT_PATCHES * PATCH_FRAMES * PATCH_BANDS * PATCH_CHANNELS; i++)
        ((float *)gradient->patches)[i] = (float)random_normal(&rig->random);
    for (int patch = 0; patch < GRADIENT_PATCHES; patch++)
        gradient->shares[patch][patch] = 1;
}

static void rig_release(Rig *rig) {
    gradient_destroy(rig->gradient);
    parameters_release(&rig->values);
    class_network_release(&rig->network);
}

static double loss(Rig *rig) {
    parameters_apply(&rig->values, &rig->network);
    gradient_clear(rig->gradient);
    gradient_add(rig->gradient, &rig->network, &rig->values);
    return rig->gradient->loss;
}

// Along a true gradient, the loss grows by its length; along any other vector, by something else.
static void check_slope(Rig *rig, float *values, const float *gradient, int count) {
    const double change = 0.01;
    double square = 0;
    for (int i = 0; i < count; i++)
        square += gradient[i] * gradient[i];
    float step = (float)(change / square);
    SIMD_CALL(matrix_mix)(values, 1, gradient, step, count);
    double above = loss(rig);
    SIMD_CALL(matrix_mix)(values, 1, gradient, -2 * step, count);
    assert_near((above - loss(rig)) / (2 * change), 1, 0.02);
    SIMD_CALL(matrix_mix)(values, 1, gradient, step, count);
}

static void check_every_layer(void) {
    Rig rig;
    rig_init(&rig);
    loss(&rig);
    Parameters found = rig.gradient->sum;
    parameters_init(&rig.gradient->sum, &rig.network);
    for (int i = 0; i < CLASS_LAYERS; i++) {
        const LayerParameters *layer = &found.layers[i];
        check_slope(&rig, rig.values.layers[i].weights, layer->weights,
                    layer->rows * layer->columns);
        check_slope(&rig, rig.values.layers[i].bias, layer->bias, layer->rows);
    }
    parameters_release(&found);
    rig_release(&rig);
}

static void gradients_match_differences(void **state) {
    (void)state;
    check_each_simd(check_every_layer);
}

static void a_few_steps_learn_four_examples(void **state) {
    (void)state;
    Rig rig;
    Optimiser optimiser;
    rig_init(&rig);
    optimiser_init(&optimiser, &rig.network);
    double first = loss(&rig), last = first;
    for (int step = 0; step < 6; step++) {
        for (int i = 0; i < CLASS_LAYERS; i++)
            optimiser_step(&optimiser, i, &rig.gradient->sum.layers[i], 0.03F,
                           &rig.values.layers[i]);
        last = loss(&rig);
    }
    assert_true(last < 0.5 * first);
    optimiser_release(&optimiser);
    rig_release(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_match_differences),
        cmocka_unit_test(a_few_steps_learn_four_examples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
