#include "tools/teaching/course.h"

#include <stdlib.h>

#include "common/log.h"
#include "common/memory.h"
#include "tools/crew.h"
#include "tools/progress.h"
#include "tools/teaching/gradient.h"
#include "tools/teaching/harvest.h"
#include "tools/teaching/matrices.h"
#include "tools/teaching/optimiser.h"
#include "tools/teaching/variation.h"

enum { ROUND_SCENES = 8, ROUND_STEPS = 8 };
enum { SHARDS = 8, SHARD_PASSES = 3, BATCH = SHARDS * SHARD_PASSES * GRADIENT_PATCHES };
enum { EMPTY_EVERY = 8, REPORTS = 10, FIRST_ROUNDS_PER_CLASS = 8 };
#define FRESH_RATE 0.02F
#define TUNING_RATE 0.005F // From a network that has been taught before.

typedef struct {
    const Course *course;
    ClassNetwork *network;
    Parameters *parameters;
    Pool pool;
    Optimiser optimiser;
    Harvest harvests[ROUND_SCENES];
    Gradient *shards[SHARDS];
    Crew *renderers, *learners, *steppers;
    Random random;
    uint64_t task_seed; // Of the tasks that are running.
    float rate;
} Classroom;

static void render_scene(void *context, int index) {
    Classroom *room = context;
    Random random = random_seed(room->task_seed, index);
    harvest_gather(&room->harvests[index], room->course->library, room->course->model, &random);
}

static int draw_label(const Library *library, Random *random) {
    return random_below(random, EMPTY_EVERY) ? variation_label(library, random)
                                             : library->classes.count;
}

static void learn_shard(void *context, int index) {
    Classroom *room = context;
    Gradient *gradient = room->shards[index];
    Random random = random_seed(room->task_seed, index);
    gradient_clear(gradient);
    for (int pass = 0; pass < SHARD_PASSES; pass++) {
        for (int i = 0; i < GRADIENT_PATCHES; i++)
            pool_draw(&room->pool, draw_label(room->course->library, &random), &random,
                      &gradient->patches[i], gradient->shares[i]);
        gradient_add(gradient, room->network, room->parameters);
    }
}

static void step_layer(void *context, int layer) {
    Classroom *room = context;
    const LayerParameters *sum = &room->shards[0]->sum.layers[layer];
    for (int shard = 1; shard < SHARDS; shard++)
        SIMD_CALL(matrix_mix)
    (sum->weights, 1, room->shards[shard]->sum.layers[layer].weights, 1,
     sum->rows * (sum->columns + 1));
    // A new last layer has further to go than those that are only tuned.
    float top =
        room->course->model->classes.count && layer < CLASS_LAYERS - 1 ? TUNING_RATE : FRESH_RATE;
    optimiser_step(&room->optimiser, layer, sum, top * room->rate,
                   &room->parameters->layers[layer]);
}

static void run_tasks(Classroom *room, Crew *crew, int count) {
    room->task_seed = random_bits(&room->random);
    crew_start(crew, count);
    crew_finish(crew);
}

static void render_round(Classroom *room) {
    run_tasks(room, room->renderers, ROUND_SCENES);
    for (const Harvest *harvest = room->harvests; harvest < room->harvests + ROUND_SCENES;
         harvest++)
        for (int i = 0; i < harvest->count; i++)
            pool_add(&room->pool, &harvest->examples[i]);
}

static bool stock_up(Classroom *room, Error *error) {
    const ClassNames *classes = &room->course->library->classes;
    for (int label = 0, rounds = 0; label <= classes->count; label++) {
        for (; !room->pool.stocks[label].added; rounds++) {
            if (rounds == FIRST_ROUNDS_PER_CLASS * classes->count)
                return error_set(error, "the sounds of '%s' cannot be located: they are too short",
                                 label < classes->count ? classes->names[label] : "any class");
            render_round(room);
        }
    }
    return true;
}

// Returns the mean loss.
static double learn_step(Classroom *room, double share) {
    room->rate = (float)fmin(fmin(share / 0.02, 1), (1 - share) / 0.7);
    run_tasks(room, room->learners, SHARDS);
    run_tasks(room, room->steppers, CLASS_LAYERS);
    parameters_apply(room->parameters, room->network);
    double loss = 0;
    for (int shard = 0; shard < SHARDS; shard++)
        loss += room->shards[shard]->loss / BATCH;
    return loss;
}

static void learn(Classroom *room) {
    int steps = room->course->steps, reported = 0;
    Progress progress = progress_start("teaching", steps);
    double loss = 0;
    for (int step = 1; step <= steps; step++) {
        if (step % ROUND_STEPS == 0)
            render_round(room);
        loss += learn_step(room, (step - 0.5) / steps);
        if ((int64_t)step * REPORTS / steps > (int64_t)reported * REPORTS / steps) {
            progress_finish(&progress);
            log_info("step %d of %d, loss %.3f", step, steps, loss / (step - reported));
            reported = step;
            loss = 0;
        }
        progress_update(&progress, step);
    }
    progress_finish(&progress);
}

bool course_run(const Course *course, ClassNetwork *network, Parameters *parameters, Error *error) {
    Classroom *room = NEW(Classroom, 1);
    room->course = course;
    room->network = network;
    room->parameters = parameters;
    room->random = random_seed(course->seed, 0);
    parameters_start(parameters, network, course->model, &room->random);
    parameters_apply(parameters, network);
    pool_init(&room->pool, course->library->classes.count + 1);
    optimiser_init(&room->optimiser, network);
    for (int shard = 0; shard < SHARDS; shard++)
        room->shards[shard] = gradient_create(network);
    int helpers = (int)fmin(course->threads, SHARDS) - 1;
    room->renderers = crew_create(helpers, render_scene, room);
    room->learners = crew_create(helpers, learn_shard, room);
    room->steppers = crew_create(helpers > 0, step_layer, room);
    bool ok = stock_up(room, error);
    if (ok)
        learn(room);
    crew_destroy(room->renderers);
    crew_destroy(room->learners);
    crew_destroy(room->steppers);
    for (int shard = 0; shard < SHARDS; shard++)
        gradient_destroy(room->shards[shard]);
    optimiser_release(&room->optimiser);
    pool_release(&room->pool);
    free(room);
    return ok;
}
