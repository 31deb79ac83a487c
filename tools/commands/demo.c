#include <errno.h>
#include <ftw.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/file.h"
#include "common/log.h"
#include "common/service.h"
#include "tools/demo/cast.h"
#include "tools/demo/view.h"
#include "tools/model_options.h"

// Seconds.
#define LEAD_IN 0.7   // For the nodes to start and learn the aggregator's clock.
#define LEAD_OUT 0.4  // For the last steps to come out.
#define PATIENCE 30.0 // For a process that should have started or ended.

typedef struct {
    const Arguments *arguments;
    Walk walk;
    Cast cast;
    char *site_path;
    char address[128], page[512];
    double start; // The Unix time at which the walk begins.
    View *view;
    bool over;
} Demo;

static double unix_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// `words` has room for the model's options, which are passed on.
static bool start_player(Demo *demo, const char *role, const char **words, Error *error) {
    static const Option PASSED[] = {MODEL_OPTIONS};
    char names[sizeof PASSED / sizeof *PASSED][32];
    const char **end = words;
    while (*end)
        end++;
    for (size_t i = 0; i < sizeof PASSED / sizeof *PASSED; i++) {
        const char *value = arguments_text(demo->arguments, PASSED[i].name);
        snprintf(names[i], sizeof names[i], "--%s", PASSED[i].name);
        if (value)
            *end++ = names[i];
        if (value && PASSED[i].value)
            *end++ = value;
    }
    return cast_start(&demo->cast, role, words, error);
}

static bool start_aggregator(Demo *demo, Error *error) {
    const char *words[CAST_WORDS] = {"aggregator", demo->site_path, "--listen",
                                     "tcp://127.0.0.1:*"};
    const char *page = arguments_text(demo->arguments, "page");
    words[4] = page ? "--page" : NULL;
    words[5] = page;
    if (!start_player(demo, "the aggregator", words, error))
        return false;
    for (double end = service_now() + PATIENCE; service_now() < end;) {
        if (!cast_wait(&demo->cast, 1, error))
            return false;
        for (const char *line; (line = cast_next_log(&demo->cast));) {
            sscanf(line, "earshot: the live page is at %511[^\n]", demo->page);
            sscanf(line, "earshot: listening on %127s", demo->address);
        }
        if (*demo->address || demo->cast.stop_signal)
            return true;
    }
    return error_set(error, "the aggregator did not start listening in %g s", PATIENCE);
}

static bool start_nodes(Demo *demo, Error *error) {
    char start[32], role[MAX_NAME + 16];
    demo->start = unix_now() + LEAD_IN;
    snprintf(start, sizeof start, "%.6f", demo->start);
    for (int node = 0; node < demo->walk.site->node_count; node++) {
        const char *name = demo->walk.site->nodes[node].name;
        const char *words[CAST_WORDS] = {"node",        demo->site_path, name,         "--connect",
                                         demo->address, "--realtime",    "--start-at", start};
        snprintf(role, sizeof role, "node '%s'", name);
        if (!start_player(demo, role, words, error))
            return false;
    }
    return true;
}

// The surest source stands for the talker.
static void read_estimate(json_t *sources, Moment *moment) {
    double best = -1;
    for (size_t i = 0; i < json_array_size(sources); i++) {
        Vec3 at = {0};
        double confidence = 0;
        if (json_unpack(json_array_get(sources, i), "{s:[FFF],s:F}", "position", &at.x, &at.y,
                        &at.z, "confidence", &confidence) == 0 &&
            confidence > best) {
            best = confidence;
            moment->found = true;
            moment->estimate = at;
        }
    }
}

static void show_line(Demo *demo, const char *line) {
    json_t *frame = json_loads(line, 0, NULL);
    double time = json_number_value(json_object_get(frame, "time")) - demo->start;
    if (time >= 0 && time < demo->walk.recipe.seconds) {
        Moment moment = walk_moment(&demo->walk, time);
        read_estimate(json_object_get(frame, "sources"), &moment);
        demo->over = !view_show(demo->view, &moment);
    }
    json_decref(frame);
}

// Until the nodes have come to the end of their files.
static bool watch(Demo *demo, Error *error) {
    Cast *cast = &demo->cast;
    double end = service_now() + LEAD_IN + demo->walk.recipe.seconds + PATIENCE;
    while (!demo->over && !cast->stop_signal && service_now() < end) {
        if (!cast_wait(cast, 0.1, error))
            return false;
        while (cast_next_log(cast))
            continue;
        for (const char *line; !demo->over && (line = cast_next_output(cast));)
            show_line(demo, line);
        if (cast->running <= 1)
            end = fmin(end, service_now() + LEAD_OUT);
    }
    return true;
}

static bool perform(Demo *demo, const char *folder, Error *error) {
    const Walk *walk = &demo->walk;
    Vec3 size = walk->site->room_size;
    printf("A simulated talker walks through a %g x %g m room (RT60 %g s).\n", size.x, size.y,
           walk->scene->rt60);
    fflush(stdout);
    if (!scene_write(walk->scene, folder, error) || !start_aggregator(demo, error))
        return false;
    if (demo->cast.stop_signal)
        return true;
    printf("Four node processes report to an aggregator at %s.\n", demo->address);
    if (*demo->page)
        printf("Watch it live at %s\n", demo->page);
    demo->view = view_create(walk);
    fflush(stdout);
    bool ok, loop = arguments_text(demo->arguments, "loop");
    do
        ok = start_nodes(demo, error) && watch(demo, error);
    while (ok && loop && demo->cast.running == 1 && !demo->over && !demo->cast.stop_signal);
    return ok && (view_summarise(demo->view) || demo->over || demo->cast.stop_signal ||
                  error_set(error, "the talker was never found: %s",
                            arguments_text(demo->arguments, "only")
                                ? "does --only leave out speech?"
                                : "is this computer too busy to keep up?"));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static bool perform_in_folder(Demo *demo, Error *error) {
    const char *parent = getenv("TMPDIR");
    char *folder = path_join(parent && *parent ? parent : "/tmp", "earshot-demo-XXXXXX");
    bool made =
        cast_open(&demo->cast, error) &&
        (mkdtemp(folder) || error_set(error, "cannot make %s: %s", folder, strerror(errno)));
    demo->site_path = path_join(folder, "site.yaml");
    bool ok = made && perform(demo, folder, error);
    cast_close(&demo->cast);
    if (made && nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) != 0)
        log_warning("cannot remove %s: %s", folder, strerror(errno));
    view_destroy(demo->view);
    free(demo->site_path);
    free(folder);
    return ok;
}

// A script that runs the demo stops on Ctrl-C only if the demo dies of it.
static void die_of(int number) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

static bool check_model(const Arguments *arguments, const Site *site, Error *error) {
    Model *model = model_from_arguments(arguments, error);
    bool ok = model && model_check_site(model, site, error);
    model_destroy(model);
    return ok;
}

static bool run(const Arguments *arguments, Error *error) {
    Demo demo = {.arguments = arguments};
    double seconds = 24;
    int seed = 1;
    bool ok = arguments_number(arguments, "seconds", 2, 600, &seconds, error) &&
              arguments_integer(arguments, "seed", 0, INT32_MAX, &seed, error) &&
              walk_plan(&demo.walk, seconds, seed, error) &&
              check_model(arguments, demo.walk.site, error) && perform_in_folder(&demo, error);
    walk_release(&demo.walk);
    if (demo.cast.stop_signal)
        die_of(demo.cast.stop_signal);
    return ok;
}

static const Option options[] = {
    {"seconds", "S", "how long the talker walks; the default is 24, one lap"},
    {"seed", "N", "another voice and other noise"},
    {"loop", NULL, "walk again and again, until Ctrl-C"},
    {"page", "ADDRESS", "where the live page is, as for 'earshot aggregator'"},
    MODEL_OPTIONS,
    {0},
};

const Command command_demo = {
    .name = "demo",
    .summary =
        "Follow a talker through a simulated room.\n"
        "Starts four nodes and an aggregator on this computer, and shows their track against\n"
        "the truth, here and on a live page. It needs no sound card, and leaves nothing behind.",
    .operands = "",
    .options = options,
    .example = "earshot demo\n"
               "earshot demo --loop --classes\n"
               "earshot demo --method srp --seconds 10",
    .run = run,
};
