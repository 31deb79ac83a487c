#include "tests/support/check.h"

#include "common/random.h"
#include "node/capture/queue.h"

enum { RATE = 8000, HELD = 64 };

static void ignore_wake(uv_async_t *wake) {
    (void)wake;
}

static void blocks_come_out_whole_and_in_order_through_any_backlog(void **state) {
    (void)state;
    uv_loop_t loop;
    uv_async_t wake;
    uv_loop_init(&loop);
    uv_async_init(&loop, &wake, ignore_wake);
    CaptureQueue *queue = capture_queue_create(RATE, 1, &wake);
    Random random = random_seed(1, 0);
    int put = 0, popped = 0, dropped = 0;
    for (int round = 0; round < 100; round++) {
        for (int i = random_below(&random, 80); i > 0; i--) {
            float frames[2] = {(float)put, (float)-put};
            capture_queue_put(queue, frames, 2, 0);
            dropped += put - popped == HELD;
            put += put - popped < HELD;
        }
        for (int i = random_below(&random, 80); i > 0 && popped < put; i--, popped++) {
            const CaptureBlock *block = capture_queue_peek(queue);
            assert_true(block->frames[0] == (float)popped && block->frames[1] == (float)-popped);
            capture_queue_pop(queue);
        }
        assert_int_equal(capture_queue_peek(queue) == NULL, popped == put);
    }
    assert_true(dropped > 0);
    capture_queue_destroy(queue);
    uv_close((uv_handle_t *)&wake, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_come_out_whole_and_in_order_through_any_backlog),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
