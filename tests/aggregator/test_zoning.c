// Zones, from the site file's text to the JSON line.
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "aggregator/json_line.h"
#include "aggregator/zoning.h"
#include "common/random.h"
#include "common/text.h"
#include "tests/support/check.h"

#define SPHERE "nodes: [{name: a, array: nao-head}]\n"
#define ROOM "room: {size: [6, 5, 2.7]}\nnodes: [{name: a, array: nao-head, position: [1, 1, 1]}]\n"

static const char HOME[] = ROOM "name: Living room\n"
                                "zones:\n"
                                "- {name: sofa, x: [0, 2], y: [3, 5]}\n"
                                "- {name: '55\" \\ low', z: [-1, 0.5]}\n"
                                "- {name: talk, classes: [Speech, crying baby]}\n"
                                "ignore:\n"
                                "- {name: television, x: [5, 6], y: [0, 1], classes: [speech]}\n"
                                "subscribers: [{name: lights}]\n";
static const Model MODEL = {.classes = {3, {"dog", "speech", "crying baby"}}};
enum { DOG, SPEECH, BABY };

static Site *parse(const char *text) {
    Error error;
    Site *site = site_parse(text, strlen(text), "site.yaml", &error);
    if (!site)
        fail_msg("%s", error.message);
    return site;
}

// The zones of one source, or -1 if it is ignored.
static int64_t zones_of(const Site *site, Vec3 place, int class_number) {
    Error error;
    Zoning zoning;
    assert_true(zoning_init(&zoning, &MODEL, site, &error));
    Frame frame = {.source_count = 1, .sources = {{.place = place, .class_number = class_number}}};
    zoning_apply(&zoning, &frame);
    return frame.source_count ? (int64_t)frame.sources[0].zones : -1;
}

static void check_home(const Site *site) {
    assert_string_equal(site->name, "Living room");
    assert_string_equal(site->zones[1].name, "55\" \\ low");
    assert_string_equal(site->subscribers[0].name, "lights");
    assert_int_equal(zones_of(site, (Vec3){1, 4, 1}, DOG), 1);
    assert_int_equal(zones_of(site, (Vec3){0, 5, 0}, BABY), 7);
    assert_int_equal(zones_of(site, (Vec3){2.01, 4, 1}, DOG), 0);
    assert_int_equal(zones_of(site, (Vec3){4.9, 0.5, 1}, SPEECH), 4);
    assert_int_equal(zones_of(site, (Vec3){5.5, 0.5, 1}, SPEECH), -1);
    assert_int_equal(zones_of(site, (Vec3){5.5, 0.5, 0.3}, DOG), 2);
}

static void zones_go_by_place_and_class_and_survive_saving(void **state) {
    (void)state;
    Error error;
    char path[] = "/tmp/earshot-zones-XXXXXX";
    close(mkstemp(path));
    Site *site = parse(HOME);
    check_home(site);
    assert_true(site_save(site, path, &error));
    Site *again = site_load(path, &error);
    unlink(path);
    assert_non_null(again);
    check_home(again);
    site_destroy(again);
    site_destroy(site);
}

static void a_sector_holds_the_directions_near_its_middle(void **state) {
    (void)state;
    Random random = random_seed(5, 0);
    for (int trial = 0; trial < 200; trial++) {
        int middle = (int)(random_bits(&random) % 361) - 180;
        int half = 1 + (int)(random_bits(&random) % 180);
        char text[256];
        snprintf(text, sizeof text,
                 SPHERE "zones: [{name: s, azimuth: [%d, %d], elevation: [-10, 40]}]",
                 middle - half, middle + half);
        Site *site = parse(text);
        for (int azimuth = -180; azimuth < 180; azimuth += 7) {
            Vec3 level = direction_from_angles(azimuth + 0.5, 0);
            bool inside = vec3_angle(level, direction_from_angles(middle, 0)) < half;
            assert_int_equal(zones_of(site, level, DOG), inside);
            assert_int_equal(zones_of(site, direction_from_angles(azimuth, 41), DOG), 0);
        }
        site_destroy(site);
    }
}

static void the_longest_line_fits_and_is_json(void **state) {
    (void)state;
    static Zone zones[MAX_ZONES];
    static char line[JSON_LINE_SIZE];
    Frame frame = {.source_count = MAX_SOURCES, .zones = zones};
    for (int i = 0; i < MAX_ZONES; i++)
        memset(zones[i].name, i % 2 ? '"' : '\\', MAX_NAME - 1);
    for (int i = 0; i < MAX_SOURCES; i++)
        frame.sources[i] = (Source){.zones = ~(ZoneSet)0, .unobserved = 15, .class_name = "dog"};
    assert_in_range(json_line_format(&frame, line), 1, JSON_LINE_SIZE - 1);
    json_t *root = json_loads(line, 0, NULL);
    json_t *names = json_object_get(json_array_get(json_object_get(root, "sources"), 7), "zones");
    assert_int_equal(json_array_size(names), MAX_ZONES);
    assert_string_equal(json_string_value(json_array_get(names, 63)), zones[63].name);
    json_decref(root);
}

static void a_class_that_the_model_lacks_is_refused(void **state) {
    (void)state;
    Error error;
    Zoning zoning;
    Site *site = parse(ROOM "ignore: [{name: pet, classes: [dgo]}]");
    assert_false(zoning_init(&zoning, &MODEL, site, &error));
    assert_error_says(&error, "zone 'pet': the model has no class 'dgo'");
    assert_false(zoning_init(&zoning, &(Model){0}, site, &error));
    assert_error_says(&error, "needs --classes");
    site_destroy(site);
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {ROOM "zones: [{x: [0, 1]}]", "site.yaml:3: this zone has no 'name'"},
        {ROOM "zones: [{name: a}, {name: a}]", "two zones have the name 'a'"},
        {ROOM "zones: [{name: a, x: [2, 1]}]", "zone 'a': x [2, 1]: it must be [from, to]"},
        {ROOM "zones: [{name: a, y: [0, 150]}]", "y runs from 0 to 5 m"},
        {ROOM "zones: [{name: a, z: [2.8, 3]}]", "outside the room"},
        {ROOM "zones: [{name: a, x: [0,5, 1,5]}]", "x must have 2 entries, not 4"},
        {ROOM "zones: [{name: a, x: [0, .nan]}]", "x must be a plain number"},
        {ROOM "zones: [{name: a, azimuth: [0, 9]}]", "use x, y and z"},
        {ROOM "zones: [{name: a, class: [dog]}]", "did you mean 'classes'?"},
        {ROOM "zones: [{name: a, classes: [dog, Dog]}]", "two classes named"},
        {ROOM "ignore: [{name: tv}]", "it would hide every sound"},
        {SPHERE "zones: [{name: a, x: [0, 1]}]", "use azimuth and elevation"},
        {SPHERE "zones: [{name: a, azimuth: [150, -150]}]", "[150, 210] goes round the back"},
        {SPHERE "zones: [{name: a, azimuth: [-200, 200]}]", "more than a whole turn"},
        {SPHERE "zones: [{name: a, elevation: [0, 120]}]", "from -90 to 90"},
        {SPHERE "subscribers: [{name: a}, {name: a}]", "two subscribers have the name 'a'"},
        {SPHERE "subscribers: [{name: a, key: short}]", "subscriber 'a': key must be"},
    };
    Error error;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_null(site_parse(cases[i][0], strlen(cases[i][0]), "site.yaml", &error));
        assert_error_says(&error, cases[i][1]);
    }
    char many[2048] = ROOM "subscribers:\n";
    for (int i = 0; i <= MAX_SUBSCRIBERS; i++)
        text_append(many, sizeof many, "- name: s%d\n", i);
    assert_null(site_parse(many, strlen(many), "site.yaml", &error));
    assert_error_says(&error, "0 to 64 entries, not 65");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zones_go_by_place_and_class_and_survive_saving),
        cmocka_unit_test(a_sector_holds_the_directions_near_its_middle),
        cmocka_unit_test(the_longest_line_fits_and_is_json),
        cmocka_unit_test(a_class_that_the_model_lacks_is_refused),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
