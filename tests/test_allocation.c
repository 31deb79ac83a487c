// Nothing is allocated from a node's input to the aggregator's line, also by the libraries between.
#include "tests/support/check.h"

#include <stdlib.h>
#include <string.h>

#include "aggregator/hub.h"
#include "aggregator/json_line.h"
#include "common/hello.h"
#include "common/memory.h"
#include "common/random.h"
#include "node/pipeline.h"

static volatile long allocations; // The compiler assumes that malloc changes no variable.

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#ifdef __SANITIZE_ADDRESS__
void __sanitizer_malloc_hook(const volatile void *memory, size_t size);
void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
    (void)memory, (void)size;
    allocations++;
}
#else
void *__libc_realloc(void *memory, size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

void *realloc(void *memory, size_t size) {
    allocations++;
    return __libc_realloc(memory, size);
}

void *calloc(size_t count, size_t size) {
    allocations++;
    return __libc_calloc(count, size);
}

void *malloc(size_t size) {
    allocations++;
    return __libc_memalign(16, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size) {
    allocations++;
    return !(*memory = __libc_memalign(alignment, size));
}
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

enum { MICS = 4, SECONDS = 4, MOST_NODES = 3 };

#define BOARD "file: a.wav, array: respeaker-4mic-hat"
#define DIRECTIONS "nodes: [{name: a, " BOARD "}]"
#define ROOM                                                                                       \
    "room: {size: [4, 3, 2.5]}\nnodes:\n"                                                          \
    "- {name: a, position: [0.5, 0.5, 0.5], " BOARD "}\n"                                          \
    "- {name: b, position: [3.5, 0.5, 0.5], " BOARD "}\n"                                          \
    "- {name: wide, file: a.wav, position: [2, 2, 1],\n"                                           \
    "   mics: [[-0.5, 0, 0], [0, 0.5, 0], [0.5, 0, 0], [0, -0.5, 0]]}"

typedef struct {
    Hub *hub;
    NodePipeline *pipelines[MOST_NODES];
    WireBuffer buffer;
    double now;
    int lines, sources;
} Rig;

static bool on_send(void *context, const Route *to, const uint8_t *bytes, size_t size) {
    (void)to, (void)bytes, (void)size;
    return context;
}

static void on_joined(void *context, int node, const Layout *layout) {
    (void)context, (void)node, (void)layout;
}

static bool on_has_room(void *context) {
    return context;
}

static void on_closed(void *context, const Frame *frame, const uint8_t *const *packed) {
    (void)packed;
    Rig *rig = context;
    char line[JSON_LINE_SIZE];
    rig->lines += json_line_format(frame, line) > 0;
    rig->sources += frame->source_count;
}

static void deliver(Rig *rig, int node, const Wire__Up *up) {
    Sender from = {.route = {1, {(uint8_t)node}}, .key = ""};
    hub_receive(rig->hub, &from, rig->buffer.bytes, wire_pack(&rig->buffer, &up->base), rig->now);
    hub_advance(rig->hub, rig->now);
}

static void join(Rig *rig, const Model *model, const Site *site, int node, int rate) {
    Error error;
    Hello hello;
    rig->pipelines[node] = node_pipeline_create(model, site, node, rate, MICS, &error);
    assert_non_null(rig->pipelines[node]);
    hello_describe(&hello, model, site, node, node_pipeline_layout(rig->pipelines[node]));
    Wire__Up up = WIRE__UP__INIT;
    up.body_case = WIRE__UP__BODY_HELLO;
    up.hello = &hello.message;
    deliver(rig, node, &up);
}

static void hear(Rig *rig, int node, const float *frames, int count) {
    NodePipeline *pipeline = rig->pipelines[node];
    for (int done = 0; done < count;) {
        done += node_pipeline_push(pipeline, frames + (ptrdiff_t)done * MICS, count - done);
        for (NodeStep step; node_pipeline_pull(pipeline, &step);) {
            Wire__Step message = WIRE__STEP__INIT;
            message.number = step.step;
            message.vector = (ProtobufCBinaryData){step.size, (uint8_t *)step.packed};
            Wire__Up up = WIRE__UP__INIT;
            up.seat = node + 1;
            up.body_case = WIRE__UP__BODY_STEP;
            up.step = &message;
            deliver(rig, node, &up);
        }
    }
}

// Bursts from one side. A microphone dies for the third second.
static float *make_audio(int rate) {
    Random random = random_seed(1, 0);
    int count = SECONDS * rate, lag = rate / SAMPLE_RATE;
    float *frames = NEW(float, (count + MICS * lag) * MICS);
    for (int i = 0; i < count; i++) {
        double sound = i % (rate / 4) < rate / 8 ? 0.1 * random_normal(&random) : 0;
        for (int mic = 0; mic < MICS; mic++)
            if (mic > 0 || i / rate != 2)
                frames[(i + lag * (mic == 3 ? 1 : mic) * 2) * MICS + mic] =
                    (float)(sound + 0.003 * random_normal(&random));
    }
    return frames;
}

static void check_run(ModelChoice choice, const char *text, int rate) {
    static Rig rig;
    Error error;
    Model *model = model_load(&choice, &error);
    Site *site = site_parse(text, strlen(text), "site.yaml", &error);
    HubOutputs outputs = {&rig, on_send, on_joined, on_has_room, on_closed};
    long before = allocations;
    rig = (Rig){.hub = hub_create(model, site, &outputs, &error)};
    for (int node = 0; node < site->node_count; node++)
        join(&rig, model, site, node, rate);
    assert_true(allocations > before);
    float *audio = make_audio(rate);
    for (int at = 0, block = rate / 50; at < SECONDS * rate; at += block) {
        // soxr grows its queues to the size that they keep.
        if (at <= (rate == SAMPLE_RATE ? 0 : rate))
            before = allocations;
        rig.now = (double)at / rate;
        for (int node = 0; node < site->node_count; node++)
            hear(&rig, node, audio + (ptrdiff_t)at * MICS, block);
    }
    assert_int_equal(allocations - before, 0);
    assert_true(rig.lines > 0 && rig.sources > 0);
    for (int node = 0; node < site->node_count; node++)
        node_pipeline_destroy(rig.pipelines[node]);
    free(audio);
    hub_destroy(rig.hub);
    site_destroy(site);
    model_destroy(model);
}

static void the_built_in_model_allocates_nothing(void **state) {
    (void)state;
    check_run((ModelChoice){0}, DIRECTIONS, 48000);
    check_run((ModelChoice){.classes = true}, ROOM, SAMPLE_RATE);
}

static void other_methods_allocate_nothing(void **state) {
    (void)state;
    check_run((ModelChoice){.method = "srp", .sources = 1}, DIRECTIONS, SAMPLE_RATE);
    check_run((ModelChoice){.method = "music", .sources = 1}, DIRECTIONS, SAMPLE_RATE);
    check_run((ModelChoice){.path = SOURCE_DIR "/tests/data/paper/pooled.safetensors"}, DIRECTIONS,
              SAMPLE_RATE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_built_in_model_allocates_nothing),
        cmocka_unit_test(other_methods_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
