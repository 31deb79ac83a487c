#include <stdlib.h>
#include <string.h>

#include "common/random.h"
#include "tests/support/check.h"
#include "tools/calibration/site_edit.h"

static const char BLOCK[] = "# Wohnzimmer, Größe geschätzt\n"
                            "room: {size: [6, 5, 3]}\n"
                            "nodes:\n"
                            "  - name: süd   # by the door\n"
                            "    position:\n"
                            "      - 1.00    # from the window\n"
                            "      - \"2\"\n"
                            "      - 1.5\n"
                            "    array: ps3-eye\n"
                            "    device: 'position: [1, 2, 3]'\n"
                            "  - array: ps3-eye\n"
                            "    name: position\n"
                            "    rotation: [ 0,90, 0 ]\n"
                            "    position: [4, 4, 1]";
static const char FLOW[] = "\xef\xbb\xbf{\"room\": {\"size\": [6, 5, 3]}, \"nodes\": [{\"name\": "
                           "\"é\", \"array\": \"ps3-eye\", \"position\": [1, 2, 1.5]},\r\n"
                           "  {\"name\": \"b\", \"position\": [4, 4, 1], \"rotation\": [0, 90, 0], "
                           "\"array\": \"ps3-eye\"}]}\r\n";
static const char ALIASES[] =
    "nodes:\n"
    "- {name: a, array: ps3-eye, position: [1, 2, &high 1.5], rotation: &wall [0, 90, 0]}\n"
    "- {name: b, array: ps3-eye, position: [4, 4, *high], rotation: *wall}\n"
    "room: {size: [6, 5, 3]}\n"
    "zones:\n"
    "- {name: sofa, x: [*high, 3]}\n";
// As pasted from a word processor.
static const char SEPARATORS[] = "# The hall\u2028\nroom: {size: [6, 5, 3]}\u2029nodes:\xc2\x85"
                                 "- {name: a, array: ps3-eye, position: [1, 2, 1.5]}\r"
                                 "- {name: b, array: ps3-eye, position: [4, 4, 1]}\n";

static Site *parse(const char *text) {
    Error error;
    Site *site = site_parse(text, strlen(text), "site.yaml", &error);
    if (!site)
        fail_msg("%s in\n%s", error.message, text);
    return site;
}

static char *edit(const char *text, const Placement *placements) {
    Error error;
    Site *site = parse(text);
    char *edited = site_edit_poses(site, text, placements, &error);
    if (!edited)
        fail_msg("%s", error.message);
    site_destroy(site);
    return edited;
}

static void assert_holds(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("no '%s' in\n%s", part, text);
}

static void test_comments_and_style_are_kept(void **state) {
    (void)state;
    char *edited =
        edit(BLOCK, (Placement[]){{{1, 2.25, 1.5}, {10, 0, 0}}, {{4, 4, 0.5}, {0, 90, 0}}});
    assert_holds(edited, "# Wohnzimmer, Größe geschätzt\n");
    assert_holds(edited, "süd   # by the door\n    position:\n      - 1.00    # from the window\n"
                         "      - 2.25\n      - 1.5\n    rotation: [10, 0, 0]\n    array: ps3-eye\n"
                         "    device: 'position: [1, 2, 3]'\n");
    assert_holds(edited, "rotation: [ 0,90, 0 ]\n    position: [4, 4, 0.5]");
    free(edited);
}

static void test_an_alias_keeps_the_old_value(void **state) {
    (void)state;
    char *edited =
        edit(ALIASES, (Placement[]){{{1, 2, 1.25}, {5, 90, 0}}, {{4, 4, 1.5}, {0, 90, 0}}});
    assert_holds(edited, "position: [4, 4, 1.5], rotation: [0, 90, 0]}");
    assert_holds(edited, "x: [1.5, 3]}");
    free(edited);
}

static void maybe_change(Random *random, Vec3 *value) {
    double *parts[] = {&value->x, &value->y, &value->z};
    for (int i = 0; i < 3; i++)
        if (random_below(random, 4) == 0)
            *parts[i] = (50 + random_below(random, 200)) / 100.0;
}

static void test_any_change_reads_back_and_none_changes_nothing(void **state) {
    (void)state;
    const char *texts[] = {BLOCK, FLOW, ALIASES, SEPARATORS};
    Random random = random_seed(1, 0);
    for (int round = 0; round < 300; round++) {
        const char *text = texts[round % 4];
        Site *site = parse(text);
        Placement placements[2];
        for (int node = 0; node < 2; node++) {
            placements[node] = (Placement){site->nodes[node].position, site->nodes[node].angles};
            if (round >= 4) {
                maybe_change(&random, &placements[node].position);
                maybe_change(&random, &placements[node].angles);
            }
        }
        char *edited = edit(text, placements);
        Site *again = parse(edited);
        for (int node = 0; node < 2; node++) {
            assert_near(vec3_distance(again->nodes[node].position, placements[node].position), 0,
                        0);
            assert_near(vec3_distance(again->nodes[node].angles, placements[node].angles), 0, 0);
        }
        if (round < 4)
            assert_string_equal(edited, text);
        site_destroy(again);
        site_destroy(site);
        free(edited);
    }
}

static void test_an_invalid_result_is_refused(void **state) {
    (void)state;
    Error error;
    Site *site = parse(FLOW);
    assert_null(site_edit_poses(
        site, FLOW, (Placement[]){{{9, 2, 1}, {0, 0, 0}}, {{4, 4, 1}, {0, 0, 0}}}, &error));
    assert_error_says(&error, "outside the room");
    site_destroy(site);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_comments_and_style_are_kept),
        cmocka_unit_test(test_an_alias_keeps_the_old_value),
        cmocka_unit_test(test_any_change_reads_back_and_none_changes_nothing),
        cmocka_unit_test(test_an_invalid_result_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
