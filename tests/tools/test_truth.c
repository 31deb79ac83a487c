#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/text.h"
#include "tests/support/check.h"
#include "tools/evaluation/tracks.h"

#define HEADER "time,source,active,x,y,z\n"

static Timeline *read_bytes(const char *bytes, size_t size, DcaseForm form, Error *error) {
    FILE *file = size ? fmemopen((void *)bytes, size, "r") : fopen("/dev/null", "r");
    if (*bytes == '{') {
        Timeline *timeline = tracks_from_json_lines(file, "t", error);
        fclose(file);
        return timeline;
    }
    Table *table = table_from_stream(file, "t", error);
    Timeline *timeline = truth_from_table(table, "t", form, error);
    table_close(table);
    return timeline;
}

static Timeline *read_text(const char *text, DcaseForm form) {
    Error error;
    Timeline *timeline = read_bytes(text, strlen(text), form, &error);
    if (!timeline)
        fail_msg("%s in: %s", error.message, text);
    return timeline;
}

static void test_spreadsheets_give_the_same(void **state) {
    (void)state;
    const char *texts[] = {
        HEADER "0.5,3,1,1.5,2,0.25\n1,3,0,1,1,1\n",
        HEADER "1,3,0,1,1,1\n5.0E-01,3.0,1.0,+1.5,2,.25",
        "\xef\xbb\xbfTime , SOURCE,Active,X,Y,Z,\r\n\r\n0.5, 3, TRUE,1.5,2,0.25,\r\n "
        "\r\n1,3,false,1,1,1\r\n,,,,,,\r\n",
        "time,source,active,x,y,z\r0.5,3,1,1.5,2,0.25\r1,3,0,1,1,1\r",
        "sep=;\ntime;source;active;x;y;z\n0,5;3;1;1,5;2;0,25\n1;3;0;1;1;1\n",
        "z\ty\tx\tactive\tsource\ttime\n0.25\t2\t1.5\t1\t3\t0.5\n1\t1\t1\t0\t3\t1\n",
        "Scene 4; take 2,,,,,\nTime,12:00\n\n" HEADER "\"0.5\",\" 3\",1,1.5,2,0.25\n1,3,0,1,1,1\n",
        "note,time,source,active,x,y,z\n\"two\nlines, "
        "\"\"quoted\"\"\",0.5,3,1,1.5,2,0.25\n,1,3,0,1,1,1\n",
    };
    for (size_t i = 0; i < COUNT(texts); i++) {
        Timeline *truth = read_text(texts[i], DCASE_UNSTATED);
        assert_int_equal(truth->mark_count, 2);
        assert_int_equal(truth->places, PLACES_POSITIONS);
        assert_near(truth->step, 0.5, 0);
        assert_near(truth->marks[0].time, 0.5, 0);
        assert_int_equal(truth->marks[0].id, 3);
        assert_near(vec3_distance(truth->marks[0].place, (Vec3){1.5, 2, 0.25}), 0, 0);
        assert_true(truth->marks[0].active && !truth->marks[1].active);
        timeline_destroy(truth);
    }
}

static void test_dcase_forms_give_the_same(void **state) {
    (void)state;
    const struct {
        const char *text;
        DcaseForm form;
    } cases[] = {
        {"12,4,1,90,0\n", DCASE_UNSTATED},
        {"\xef\xbb\xbf"
         "12;4;1;-270;0;\r\n",
         DCASE_UNSTATED},
        {"frame,class,source,azimuth,elevation,distance\n12,4,1,90,0,250\n", DCASE_UNSTATED},
        {"12,4,1,90,0,250\n", DCASE_POLAR},
        {"12,4,1,0,0.8,0\n", DCASE_CARTESIAN},
        {"12,4,1,0,1,0,2.5\n", DCASE_UNSTATED},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Timeline *truth = read_text(cases[i].text, cases[i].form);
        assert_int_equal(truth->mark_count, 1);
        assert_int_equal(truth->places, PLACES_DIRECTIONS);
        assert_near(truth->marks[0].time, 1.25, 0);
        assert_near(vec3_angle(truth->marks[0].place, (Vec3){0, 1, 0}), 0, 1e-9);
        assert_string_equal(truth->classes[truth->marks[0].class_index], "4");
        timeline_destroy(truth);
    }
    Timeline *silent = read_text("", DCASE_POLAR);
    assert_int_equal(silent->mark_count, 0);
    timeline_destroy(silent);
}

static void check_refused(const char *bytes, size_t size, const char *message) {
    Error error;
    if (read_bytes(bytes, size, DCASE_UNSTATED, &error))
        fail_msg("accepted: %s", bytes);
    assert_error_says(&error, message);
}

static void test_refusals_name_the_cause(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"", "t is empty"},
        {"time|source|active|x|y|z\n", "neither numbers nor a header"},
        {"time,source,x,y,z\n", "t:1: there is no column named 'active'"},
        {"time,source,active,x,y,z,x\n", "two columns are named 'x'"},
        {HEADER "s,,,m,m,m\n", "t:2: time must be a number, not 's'"},
        {HEADER "\n0,0,1,#VALUE!,0,0\n", "t:3: x must be a number, not '#VALUE!'"},
        {HEADER "0,0,1,NaN,0,0\n", "not 'NaN'"},
        {HEADER "0,0,1,1,0\n", "z is empty"},
        {HEADER "0,0,2,1,0,0\n", "active must be a whole number from 0 to 1"},
        {HEADER "0,0.5,1,1,0,0\n", "source must be a whole number"},
        {HEADER "0,5,0,1,1,5,0,0\n", "decimal commas"},
        {HEADER "\"1,234\",0,1,1,0,0\n", "no comma, not '1,234'"},
        {"time;source;active;x;y;z\n0,5;0;1;1.234;0;0\n", "same decimal mark"},
        {HEADER "0.0,0,1,1,0,0\n0.0,0,1,1,0,0\n", "t:3: source 0 is at time 0 on line 2 too"},
        {HEADER "0,0,1,1,0,0\n1,0,1,1,0,0\n0.5,1,1,1,0,0\n1.5,1,1,1,0,0\n", "at the same times"},
        {HEADER "0,0,1,\"1,0,0\n", "quote is left open"},
        {HEADER "1e11,0,1,1,0,0\n", "t:2: time 1e+11 must be in seconds"},
        {HEADER "0,0,1,1e300,0,0\n", "from the origin"},
        {"1,0,0,10,20,150\n", "--dcase polar"},
        {"1,0,10,20\n", "4 columns and no header"},
        {"n/a,0,0,10,20\n2,0,0,10,20\n", "t:1: column 1 must be"},
        {"1,0,0,10,20\n2,0,0,10,5,20\n", "t:2: 6 columns, where the first row has 5"},
        {"1,0,0,10,120\n", "must be degrees"},
        {"{\"time\": 1, \"sources\": []}\n{\"time\": 2, \"sour", "t:2: not a line of tracks"},
        {"{\"time\": 1, \"sources\": 3}", "sources is not a list"},
        {"{\"time\": 1, \"sources\": [{\"id\": 1, \"direction\": [1, 0]}]}", "a source needs"},
        {"{\"time\": 1, \"sources\": [{\"id\": 1, \"direction\": [0, 0, 0]}]}", "not a direction"},
        {"{\"time\": 1, \"sources\": [{\"id\": 1, \"direction\": [1, 0, 0]}, "
         "{\"id\": 2, \"position\": [1, 0, 0]}]}",
         "mix directions and positions"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        check_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    check_refused("\xff\xfet\0i\0", 6, "UTF-16");
}

static void test_limits(void **state) {
    (void)state;
    enum { SIZE = 2 * TABLE_MAX_ROW_BYTES };
    char *text = NEW(char, SIZE);
    for (int i = 0; i <= MAX_AT_ONCE; i++)
        text_append(text, SIZE, "0,0,%d,0,0\n", i);
    check_refused(text, strlen(text), "limit of 64 sources");
    *text = 0;
    for (int i = 0; i <= MAX_LABELS; i++)
        text_append(text, SIZE, "%d,%d,0,0,0\n", i, i);
    check_refused(text, strlen(text), "more classes than the limit");
    memset(text, ',', SIZE);
    check_refused(text, SIZE, "longer than 16384 bytes");
    text[TABLE_MAX_COLUMNS] = '1';
    check_refused(text, TABLE_MAX_COLUMNS + 1, "more than 256 columns");
    memset(text, '\n', SIZE);
    text[0] = '"';
    check_refused(text, SIZE, "quote is left open");
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_spreadsheets_give_the_same),
        cmocka_unit_test(test_dcase_forms_give_the_same),
        cmocka_unit_test(test_refusals_name_the_cause),
        cmocka_unit_test(test_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
