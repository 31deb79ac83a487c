#include "tools/bench/report.h"

#include <jansson.h>
#include <stdio.h>

static const char *const STAGE_NAMES[STAGES] = {"input",   "health", "features", "mask", "pairs",
                                                "classes", "sum",    "peaks",    "judge"};

static double percent(const Cost *cost, int first, int end) {
    double sum = 0;
    for (int stage = first; stage < end; stage++)
        sum += 100 * cost->shares[stage];
    return sum;
}

static void print_json(json_t *row) {
    json_object_set_new(row, "simd", json_string(simd_name(simd_level())));
    json_dumpf(row, stdout, JSON_REAL_PRECISION(4));
    putchar('\n');
    json_decref(row);
}

void bench_report_heading(bool json) {
    if (json)
        return;
    printf("With %s. Stages in ms a second of audio; a node's are for one node.\n\n",
           simd_name(simd_level()));
    printf("%-34s", "");
    for (int stage = 0; stage < STAGES; stage++)
        printf("%9s", STAGE_NAMES[stage]);
    printf(" |%8s%11s |%8s%11s |%7s\n", "node", "aggregator", "node", "aggregator", "sent");
}

static json_t *trial_json(const Trial *trial, const Cost *cost) {
    json_t *stages = json_object();
    for (int stage = 0; stage < STAGES; stage++)
        json_object_set_new(stages, STAGE_NAMES[stage], json_real(1000 * cost->shares[stage]));
    Vec3 room = trial->room;
    return json_pack(
        "{si si si si so* sf so sf sf sI sI sI}", "nodes", trial->nodes, "mics", trial->mics,
        "talkers", trial->talkers, "rate", trial->rate, "room",
        room.x > 0 ? json_pack("[fff]", room.x, room.y, room.z) : NULL, "seconds", trial->seconds,
        "stage_ms_per_second", stages, "node_percent_of_core", percent(cost, 0, STAGE_SUM),
        "aggregator_percent_of_core", percent(cost, STAGE_SUM, STAGES), "node_heap_bytes",
        (json_int_t)cost->node_heap, "aggregator_heap_bytes", (json_int_t)cost->aggregator_heap,
        "vector_bytes_per_second", (json_int_t)cost->vector_rate);
}

void bench_report_trial(const Trial *trial, const Cost *cost, bool json) {
    if (json) {
        print_json(trial_json(trial, cost));
        return;
    }
    char name[96];
    Vec3 room = trial->room;
    if (room.x > 0)
        snprintf(name, sizeof name, "%d x %d mics, %g kHz, %gx%gx%g m", trial->nodes, trial->mics,
                 trial->rate / 1e3, room.x, room.y, room.z);
    else
        snprintf(name, sizeof name, "%d mics, %g kHz", trial->mics, trial->rate / 1e3);
    printf("%-34s", name);
    for (int stage = 0; stage < STAGES; stage++)
        printf("%9.2f", 1000 * cost->shares[stage]);
    printf(" |%7.2f%%%10.2f%% |%5.1f MB%8.1f MB |%4.1f kB/s\n", percent(cost, 0, STAGE_SUM),
           percent(cost, STAGE_SUM, STAGES), cost->node_heap / 1e6, cost->aggregator_heap / 1e6,
           cost->vector_rate / 1e3);
    fflush(stdout);
}

void bench_report_kernels(const KernelRate rates[KERNEL_RATES], bool json) {
    if (!json)
        printf("\n%-22s%8s%9s\n", "kernel", "GMAC/s", "of peak");
    for (const KernelRate *one = rates; one < rates + KERNEL_RATES; one++) {
        double giga = one->rate / 1e9, share = 100 * one->rate / rates[0].rate;
        if (json)
            print_json(json_pack("{ss sf sf}", "kernel", one->name, "gmac_per_second", giga,
                                 "percent_of_peak", share));
        else
            printf("%-22s%8.1f%8.0f%%\n", one->name, giga, share);
    }
}
