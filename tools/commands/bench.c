#include "common/resampler.h"
#include "tools/bench/report.h"
#include "tools/model_options.h"
#include "tools/simulator/recipe_options.h"

static const Trial STANDARD[] = {
    {.nodes = 1, .mics = 4, .talkers = 1, .rate = 16000},
    {.nodes = 1, .mics = 4, .talkers = 1, .rate = 48000},
    {.nodes = 1, .mics = 8, .talkers = 1, .rate = 16000},
    {.nodes = 1, .mics = 12, .talkers = 1, .rate = 16000},
    {.nodes = 4, .mics = 4, .talkers = 3, .rate = 16000, .room = {10, 8, 3}},
};

static bool read_trial(const Arguments *arguments, Trial *trial, Error *error) {
    const char *room = arguments_text(arguments, "room");
    if (!arguments_integer(arguments, "nodes", 1, MAX_NODES, &trial->nodes, error) ||
        !arguments_integer(arguments, "mics", 2, MAX_MICS, &trial->mics, error) ||
        !arguments_integer(arguments, "talkers", 0, MAX_TALKERS, &trial->talkers, error) ||
        !arguments_integer(arguments, "rate", MIN_RATE, MAX_RATE, &trial->rate, error) ||
        !arguments_number(arguments, "seconds", 1, 600, &trial->seconds, error) ||
        (room && !recipe_read_room(room, &trial->room, error)))
        return false;
    if (trial->nodes > 1 && !room)
        trial->room = (Vec3){10, 8, 3};
    return true;
}

static bool describes_a_trial(const Arguments *arguments) {
    static const char *const names[] = {"nodes", "mics", "talkers", "rate", "room"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (arguments_text(arguments, names[i]))
            return true;
    return false;
}

static bool measure(const Trial *trial, const Model *model, bool first, bool json, Error *error) {
    Cost cost;
    if (!trial_run(trial, model, &cost, error))
        return false;
    if (first)
        bench_report_heading(json);
    bench_report_trial(trial, &cost, json);
    return true;
}

static bool measure_standard(const Model *model, double seconds, bool json, Error *error) {
    int fixed = trial_fixed_mics(model);
    for (size_t i = 0; i < sizeof STANDARD / sizeof *STANDARD; i++) {
        Trial trial = STANDARD[i];
        trial.seconds = seconds;
        if (fixed && trial.mics != STANDARD[0].mics)
            continue;
        trial.mics = fixed ? fixed : trial.mics;
        Error refusal; // A family that gives only directions skips the room.
        if (model_check_site(model, &(Site){.has_room = trial.room.x > 0}, &refusal) &&
            !measure(&trial, model, i == 0, json, error))
            return false;
    }
    KernelRate rates[KERNEL_RATES];
    kernels_measure(rates);
    bench_report_kernels(rates, json);
    return true;
}

static bool run(const Arguments *arguments, Error *error) {
    Trial trial = STANDARD[0];
    trial.seconds = 12;
    Model *model =
        read_trial(arguments, &trial, error) ? model_from_arguments(arguments, error) : NULL;
    if (!model)
        return false;
    bool json = arguments_text(arguments, "json");
    if (trial_fixed_mics(model) && !arguments_text(arguments, "mics"))
        trial.mics = trial_fixed_mics(model);
    bool ok = describes_a_trial(arguments) ? measure(&trial, model, true, json, error)
                                           : measure_standard(model, trial.seconds, json, error);
    model_destroy(model);
    return ok;
}

static const Option options[] = {
    {"nodes", "N", "how many nodes (default 1)"},
    {"mics", "N", "microphones on each node (default 4, or a SELDnet's own)"},
    {"talkers", "N", "0 to 4 (default 1)"},
    {"rate", "HZ", "the sound card's rate (default 16000)"},
    {"room", "XxYxZ", "the room's size (default: none for one node, else 10x8x3)"},
    {"seconds", "S", "how much audio to run (default 12)"},
    {"json", NULL, "write a line of JSON for each row"},
    MODEL_OPTIONS,
    {0},
};

const Command command_bench = {
    .name = "bench",
    .summary =
        "Measure what Earshot costs on this computer.\n"
        "Runs simulated rooms through a node and an aggregator on one thread, and prints the\n"
        "time for each stage, the share of a core, the memory and the bytes sent. Options\n"
        "that describe a site replace the standard set with that one.",
    .operands = "",
    .options = options,
    .example = "earshot bench\n"
               "earshot bench --mics 6 --rate 48000\n"
               "earshot bench --nodes 64 --talkers 3 --json",
    .run = run,
};
