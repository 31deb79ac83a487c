#include "tests/support/check.h"

#include <math.h>
#include <string.h>

#include "common/model.h"

#define WEIGHT "\"w\":{\"dtype\":\"F32\",\"shape\":[1,2],\"data_offsets\":[0,8]}"
#define OURS(settings) "{\"__metadata__\":{" settings "}," WEIGHT "}"
#define STEERED "\"format\":\"1\",\"family\":\"steered\",\"checksum\":\"2e3fa576\""

typedef struct {
    uint8_t bytes[512];
    size_t size;
} Image;

static Image make_image(const char *header, float last) {
    Image image = {0};
    uint64_t length = strlen(header);
    memcpy(image.bytes, &length, 8);
    memcpy(image.bytes + 8, header, length);
    memcpy(image.bytes + 8 + length, (float[]){1, last}, 8);
    image.size = length + 16;
    return image;
}

static void tensors_are_found_by_name_and_shape(void **state) {
    (void)state;
    Image image = make_image("{\"n\":{\"dtype\":\"I32\",\"shape\":[],\"data_offsets\":[0,4]},"
                             "\"w\":{\"dtype\":\"F32\",\"shape\":[1,1],\"data_offsets\":[4,8]}}",
                             2);
    Error error;
    Tensors *tensors = tensors_parse(image.bytes, image.size, &error);
    assert_non_null(tensors);
    assert_null(tensors_find(tensors, "n"));
    assert_near(*tensors_bind(tensors, "w", 2, (int[]){1, 1}, &error), 2, 0);
    assert_null(tensors_bind(tensors, "w", 1, (int[]){3}, &error));
    assert_error_says(&error, "'w' has shape [1, 1], not [3]");
    tensors_destroy(tensors);
}

static void damaged_files_name_their_cause(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"[]", "not a safetensors file"},
        {"{\"w\":", "header is damaged"},
        {"{" WEIGHT "," WEIGHT "}", "duplicate"},
        {"{}", "8 bytes follow"},
        {"{\"w\":3}", "tensor 'w': its description"},
        {"{\"w\":{\"dtype\":\"F16\",\"shape\":[4],\"data_offsets\":[0,8]}}", "type is F16"},
        {"{\"w\":{\"dtype\":\"F32\",\"shape\":[3],\"data_offsets\":[0,8]}}", "do not hold 3"},
        {"{\"w\":{\"dtype\":\"F32\",\"shape\":[3],\"data_offsets\":[0,12]}}", "cut off"},
        {"{\"w\":{\"dtype\":\"F32\",\"shape\":[65536,65536],\"data_offsets\":[0,0]}}", "axis 1"},
        {"{" WEIGHT ",\"v\":{\"dtype\":\"F32\",\"shape\":[1],\"data_offsets\":[4,8]}}",
         "'v' starts at byte 4"},
        {"{" WEIGHT "}", "not a model"},
        {OURS("\"format\":1"), "'format' is not a string"},
        {OURS("\"format\":\"1\",\"family\":\"steered\""), "lacks 'checksum'"},
        {OURS("\"format\":\"2\",\"family\":\"steered\",\"checksum\":\"2e3fa576\""), "format '2'"},
        {OURS("\"format\":\"1\",\"family\":\"other\",\"checksum\":\"2e3fa576\""), "is 'other'"},
        {OURS(STEERED ",\"classes\":\"dog,cat\""), "lack 'other'"},
        {OURS(STEERED ",\"classes\":\"dog,other,Dog\""), "two classes named 'Dog'"},
        {OURS(STEERED ",\"classes\":\"dog,,other\""), "from 1 to 47 bytes"},
        {OURS(STEERED ",\"classes\":\"a\\nb,other\""), "control characters"},
        {OURS("\"format\":\"1\",\"family\":\"paper\",\"checksum\":\"2e3fa576\""), "no float32"},
    };
    Error error;
    for (size_t i = 0; i < COUNT(cases); i++) {
        Image image = make_image(cases[i][0], 2);
        assert_null(model_parse(image.bytes, image.size, &error));
        assert_error_says(&error, cases[i][1]);
    }
    Image image = make_image("{" WEIGHT "}", NAN);
    assert_null(model_parse(image.bytes, image.size, &error));
    assert_error_says(&error, "value 1 is not finite");
}

static void every_cut_and_every_flipped_weight_is_caught(void **state) {
    (void)state;
    Image image = make_image(OURS(STEERED), 2);
    Error error;
    for (size_t size = 0; size < image.size; size++) {
        assert_null(model_parse(image.bytes, size, &error));
        assert_error_says(&error, "cut off");
    }
    for (size_t bit = 0; bit < 64; bit++) {
        Image flipped = image;
        flipped.bytes[image.size - 1 - bit / 8] ^= 1 << bit % 8;
        assert_null(model_parse(flipped.bytes, flipped.size, &error));
        assert_error_says(&error, "checksum");
    }
}

static uint64_t fingerprint(const char *header, float last) {
    Image image = make_image(header, last);
    Error error;
    Model *model = model_parse(image.bytes, image.size, &error);
    assert_non_null(model);
    uint64_t result = model->fingerprint;
    model_destroy(model);
    return result;
}

static void fingerprint_follows_content_not_order(void **state) {
    (void)state;
    uint64_t plain = fingerprint(OURS(STEERED), 2);
    assert_int_equal(plain, fingerprint("{" WEIGHT ", \"__metadata__\":{" STEERED "}}", 2));
    assert_int_not_equal(plain, fingerprint(OURS(STEERED ",\"a\":\"1\""), 2));
    assert_int_not_equal(
        plain,
        fingerprint(OURS("\"format\":\"1\",\"family\":\"steered\",\"checksum\":\"de46ea73\""), 3));
}

static void bad_choices_are_refused(void **state) {
    (void)state;
    const struct {
        ModelChoice choice;
        const char *cause;
    } cases[] = {
        {{.path = "a", .method = "srp"}, "not both"},
        {{.method = "esprit"}, "unknown method 'esprit'"},
        {{.path = "a", .sources = 2}, "--sources needs --method"},
        {{.method = "srp", .sources = 9}, "--sources is 9"},
        {{.path = SOURCE_DIR "/models/steered.safetensors", .classes = true}, "does not say what"},
        {{.path = "missing.safetensors"}, "cannot open missing.safetensors"},
        {{.path = SOURCE_DIR}, "Is a directory"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Error error;
        assert_null(model_load(&cases[i].choice, &error));
        assert_error_says(&error, cases[i].cause);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tensors_are_found_by_name_and_shape),
        cmocka_unit_test(damaged_files_name_their_cause),
        cmocka_unit_test(every_cut_and_every_flipped_weight_is_caught),
        cmocka_unit_test(fingerprint_follows_content_not_order),
        cmocka_unit_test(bad_choices_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
