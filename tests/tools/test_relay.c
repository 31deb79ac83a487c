#include "tests/support/check.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "common/random.h"
#include "tools/relay.h"

enum { MOST_STAGES = 6, MOST_RUNNERS = 5, BATCHES = 60 };

// Faults are counted, as cmocka cannot fail on another thread.
typedef struct {
    int runners, ahead;
    _Atomic int64_t passed[MOST_STAGES], needed;
    int64_t carrying[MOST_RUNNERS * RELAY_HANDS];
    pthread_t carriers[MOST_RUNNERS * RELAY_HANDS];
    atomic_int faults;
} Course;

static void check_turn(void *context, int hand, int64_t batch, int stage) {
    Course *course = context;
    if (stage == 0) {
        course->carrying[hand] = batch;
        course->carriers[hand] = pthread_self();
    }
    course->faults += hand >= course->runners * RELAY_HANDS || course->carrying[hand] != batch ||
                      !pthread_equal(course->carriers[hand], pthread_self()) ||
                      batch >= course->needed + course->ahead ||
                      (stage > 0 && course->passed[stage - 1] <= batch);
    if ((batch * 7 + stage) % 11 == 0)
        sched_yield();
    course->faults += course->passed[stage]++ != batch;
}

static void batches_keep_their_thread_their_order_and_their_distance(void **state) {
    (void)state;
    Random random = random_seed(1, 0);
    for (int round = 0; round < 200; round++) {
        Course course = {.runners = 1 + random_below(&random, MOST_RUNNERS),
                         .ahead = 1 + random_below(&random, 8)};
        int stages = 1 + random_below(&random, MOST_STAGES);
        Relay *relay = relay_create(course.runners, course.ahead, stages, check_turn, &course);
        for (int batch = 0, end = random_below(&random, BATCHES); batch < end; batch++) {
            course.needed = batch;
            assert_int_equal(relay_next(relay), batch);
            assert_true(course.passed[stages - 1] > batch);
        }
        relay_destroy(relay);
        assert_int_equal(course.faults, 0);
        // Only the batches that were in a hand are dropped.
        assert_in_range(course.passed[0] - course.passed[stages - 1], 0,
                        course.runners * RELAY_HANDS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_keep_their_thread_their_order_and_their_distance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
