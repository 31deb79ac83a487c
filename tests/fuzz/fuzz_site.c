// Any text is refused with a message that names the file, or is a site that survives being saved.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/file.h"
#include "common/site.h"
#include "tests/fuzz/fuzz.h"

static void check_same(const SiteNode *a, const SiteNode *b) {
    assert(strcmp(a->name, b->name) == 0 && a->mic_count == b->mic_count);
    assert(a->rigid == b->rigid && a->pair_count == b->pair_count);
    for (int i = 0; i < a->mic_count; i++) {
        assert(a->channels[i] == b->channels[i]);
        assert(vec3_distance(site_node_place(a, a->mics[i]), site_node_place(b, b->mics[i])) <
               1e-9);
    }
}

static void check_round_trip(const Site *site) {
    int memory = memfd_create("site", 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", memory);
    Error error;
    size_t size;
    char *text = site_save(site, path, &error) ? file_load(path, 1 << 24, &size, &error) : NULL;
    Site *again = text ? site_parse(text, size, path, &error) : NULL;
    if (!again) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    assert(again->node_count == site->node_count);
    assert(again->zone_count == site->zone_count && again->ignored_count == site->ignored_count);
    for (int i = 0; i < site->node_count; i++)
        check_same(&site->nodes[i], &again->nodes[i]);
    site_destroy(again);
    free(text);
    close(memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error = {""};
    Site *site = site_parse((const char *)data, size, "site.yaml", &error);
    if (site)
        check_round_trip(site);
    else
        assert(strstr(error.message, "site.yaml") == error.message);
    site_destroy(site);
    return 0;
}
