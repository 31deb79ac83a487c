// Calibration from made-up readings, whose truth is known by construction.
#include <stdlib.h>

#include "common/memory.h"
#include "common/random.h"
#include "tests/support/check.h"
#include "tools/calibration/calibration.h"
#include "tools/calibration/ears.h"
#include "tools/calibration/rotation.h"

enum { MOST = 18, STEPS = 250 };
#define STEP_SECONDS 0.064
#define MOUTH 1.6

typedef enum { LOOPS, CROUCHING, STILL, STRAIGHT } Course;

typedef struct {
    Random random;
    Site site;
    SiteNode truth[MOST], written[MOST];
    Course course;
    int steps;
    double bend; // How far reflections pull directions, by where the sound is.
    bool television;
    int deaf, babbling; // Nodes, counted from 1.
    double height;      // As stated.
    Calibration result;
    Error error;
} Room;

static void turn_node(SiteNode *node, Mat3 rotation) {
    node->rotation = rotation;
    node->angles = rotation_angles(rotation);
}

// Nodes face into the room from its walls in turn, askew by `tilt` degrees.
static void room_init(Room *room, int seed, int count, const char *preset, double tilt) {
    *room = (Room){.random = random_seed(seed, 0), .steps = STEPS};
    Random *random = &room->random;
    Vec3 size = {random_uniform(random, 4, 9), random_uniform(random, 4, 7), 2.8};
    room->site = (Site){.path = "site.yaml",
                        .has_room = true,
                        .room_size = size,
                        .node_count = count,
                        .nodes = room->written};
    for (int i = 0; i < count; i++) {
        SiteNode *node = &room->truth[i];
        assert_true(preset_apply(preset, node, &room->error));
        double along = random_uniform(random, 0.2, 0.8), height = random_uniform(random, 0.7, 2.3);
        Vec3 places[] = {{0.35, along * size.y, height},
                         {along * size.x, 0.35, height},
                         {size.x - 0.35, along * size.y, height},
                         {along * size.x, size.y - 0.35, height}};
        node->position = places[i % 4];
        bool level = node->mic_count == 2 && i % 3;
        turn_node(node,
                  rotation_turned(mat3_from_angles(i % 4 * 90 + 90 * level, level ? 0 : 90, 0),
                                  vec3_scale(random_direction(random), tilt * DEGREE)));
        room->written[i] = *node;
    }
}

static void room_spoil(Room *room, double metres, double degrees) {
    for (SiteNode *node = room->written; node < room->written + room->site.node_count; node++) {
        node->position = vec3_advance(node->position, random_direction(&room->random), metres);
        turn_node(node, rotation_turned(node->rotation, vec3_scale(random_direction(&room->random),
                                                                   degrees * DEGREE)));
    }
}

static void turn_written(Room *room, int node, Vec3 own_turn) {
    SiteNode *written = &room->written[node];
    turn_node(written, mat3_multiply(written->rotation, rotation_from_turn(own_turn)));
}

static Vec3 talker_at(const Room *room, int step) {
    double phase = room->course == STILL ? 1 : 20.0 * step / room->steps;
    Vec3 size = room->site.room_size;
    if (!room->site.has_room)
        return vec3_scale(direction_from_angles(phase * 30, 35 + 25 * sin(phase)), 2.5);
    return (Vec3){size.x * (0.5 + 0.3 * cos(phase)),
                  size.y * (0.5 + 0.3 * (room->course != STRAIGHT) * sin(0.63 * phase)),
                  MOUTH + 0.03 * sin(7 * phase) - 0.7 * (room->course == CROUCHING && phase > 14)};
}

static void add_peak(Room *room, const Rig *rig, Reading *reading, Vec3 sound) {
    const SiteNode *node = &room->truth[reading->node];
    Mat3 to_node = mat3_transpose(&node->rotation);
    Vec3 own = mat3_apply(&to_node, vec3_subtract(sound, node->position));
    float *values = reading->peaks[reading->count].values;
    for (int i = 0; i < rig->rank; i++)
        values[i] = (float)vec3_dot(vec3_normalise(vec3_subtract(own, rig->middle)), rig->axes[i]);
    values[1] += (float)(room->bend * values[0] * (reading->node - 1));
    if (reading->wide)
        values[0] = (float)(vec3_distance(own, node->mics[reading->pair.second]) -
                            vec3_distance(own, node->mics[reading->pair.first]));
    for (int i = 0; i < 3; i++)
        values[i] += (float)(0.015 * random_normal(&room->random));
    reading->peaks[reading->count++].height = 8;
}

static int read_node(Room *room, const Rig *rig, int node, int step, Reading *readings) {
    Vec3 talker = talker_at(room, step), television = {1, 1, 0.6};
    bool wide = rig->radius > 0.5;
    int count = wide ? room->truth[node].mic_count - 1 : 1;
    for (int i = 0; i < count; i++) {
        readings[i] = (Reading){.node = node, .wide = wide, .pair = {i, i + 1}, .share = 1};
        bool drowned = room->television && random_below(&room->random, 3) == 0;
        if (node + 1 == room->babbling || random_below(&room->random, 20) == 0)
            talker = vec3_advance(room->truth[node].position, random_direction(&room->random), 3);
        add_peak(room, rig, &readings[i], drowned ? television : talker);
        if (room->television && random_below(&room->random, 2))
            add_peak(room, rig, &readings[i], drowned ? talker : television);
    }
    return count;
}

static Walk *room_walk(Room *room) {
    Walk *walk = walk_create(&room->site, STEP_SECONDS);
    for (int step = 0; step < room->steps; step++) {
        Reading readings[2 * MOST];
        int count = 0;
        for (int node = 0; node < room->site.node_count; node++) {
            walk->sent[node]++;
            if (node + 1 != room->deaf && walk->rigs[node].leader == node)
                count += read_node(room, &walk->rigs[node], node, step, readings + count);
        }
        walk_add(walk, readings, count);
    }
    return walk;
}

static bool room_calibrate(Room *room) {
    Walk *walk = room_walk(room);
    bool ok = calibration_run(walk, room->height, &room->result, &room->error);
    walk_destroy(walk);
    return ok;
}

static void assert_calibrates(Room *room) {
    if (!room_calibrate(room))
        fail_msg("%s", room->error.message);
}

static void assert_refused(Room *room, const char *text) {
    assert_false(room_calibrate(room));
    assert_error_says(&room->error, text);
    free(room->result.nodes);
}

// Also frees the result.
static void assert_poses(Room *room, double metres, double degrees) {
    Rig *rigs = rigs_create(&room->site);
    for (int i = 0; i < room->site.node_count; i++) {
        const NodeResult *result = &room->result.nodes[i];
        bool left_out = i + 1 == room->deaf || i + 1 == room->babbling;
        const SiteNode *wanted = left_out ? &room->written[i] : &room->truth[i];
        assert_int_equal(result->outcome != NODE_CALIBRATED, left_out);
        assert_near(vec3_distance(result->position, wanted->position), 0, left_out ? 0 : metres);
        assert_near(vec3_length(rig_turn(&rigs[i], result->rotation, wanted->rotation)) / DEGREE, 0,
                    left_out ? 1e-6 : degrees);
    }
    free(rigs);
    free(room->result.nodes);
}

static void test_any_array_is_found_again_from_a_half_turn(void **state) {
    static const struct {
        const char *preset;
        int count;
    } cases[] = {{"respeaker-4mic-hat", 4}, {"dcase-tetrahedron", 3}, {"respeaker-2mic-hat", 8}};
    Room *room = *state;
    for (int i = 0; i < (int)COUNT(cases); i++) {
        room_init(room, i, cases[i].count, cases[i].preset, 20);
        room_spoil(room, 0.15, 30);
        room->course = room->truth->mic_count == 2 ? CROUCHING : LOOPS;
        turn_written(room, i, (Vec3){M_PI * (i == 0), M_PI * (i == 1), M_PI * (i == 2)});
        assert_calibrates(room);
        assert_poses(room, 0.2, 5);
    }
}

static void test_many_nodes_outvote_several_wrong_ones(void **state) {
    Room *room = *state;
    room_init(room, 4, MOST, "respeaker-4mic-hat", 20);
    room_spoil(room, 0.3, 30);
    for (int node = 0; node < 3; node++)
        turn_written(room, 5 * node, vec3_scale(random_direction(&room->random), 2.5));
    assert_calibrates(room);
    assert_poses(room, 0.15, 2);
}

static void test_two_nodes_come_out_square(void **state) {
    Room *room = *state;
    room_init(room, 5, 2, "respeaker-4mic-hat", 0);
    room_spoil(room, 0.1, 25);
    assert_calibrates(room);
    assert_int_equal(room->result.nodes[0].source.rotation, VALUE_SQUARE);
    assert_poses(room, 0.15, 1e-6);
}

static void test_good_poses_stay_while_a_wrong_one_is_corrected(void **state) {
    Room *room = *state;
    room_init(room, 6, 4, "respeaker-4mic-hat", 20);
    turn_written(room, 2, (Vec3){0, 0, M_PI / 2});
    assert_calibrates(room);
    for (int node = 0; node < 4; node++)
        assert_int_equal(room->result.nodes[node].source.rotation,
                         node == 2 ? VALUE_FITTED : VALUE_WRITTEN);
    assert_poses(room, 1e-9, 2);
}

static void test_true_poses_are_kept_where_reflections_bend_the_readings(void **state) {
    Room *room = *state;
    room_init(room, 20, 3, "respeaker-4mic-hat", 25);
    room->bend = 0.3;
    assert_calibrates(room);
    assert_poses(room, 0, 1e-6);
}

static void test_a_stated_height_and_equal_gaps_place_the_whole(void **state) {
    Room *room = *state;
    room_init(room, 7, 4, "respeaker-4mic-hat", 0);
    room_spoil(room, 0.15, 20);
    for (int node = 0; node < 4; node++)
        room->written[node].position = vec3_add(room->written[node].position, (Vec3){0.1, 0, 0.15});
    room->height = MOUTH;
    assert_calibrates(room);
    assert_poses(room, 0.12, 1e-6);
}

static void test_a_television_and_two_broken_nodes_do_no_harm(void **state) {
    Room *room = *state;
    room_init(room, 8, 6, "respeaker-4mic-hat", 20);
    room_spoil(room, 0.1, 30);
    room->television = true;
    room->deaf = 1;
    room->babbling = 4;
    assert_calibrates(room);
    assert_int_equal(room->result.nodes[0].outcome, NODE_DEAF);
    assert_int_equal(room->result.nodes[3].outcome, NODE_DISAGREEING);
    assert_poses(room, 0.15, 3);
}

static void make_wide(SiteNode *node, Vec3 position) {
    *node = (SiteNode){
        .mic_count = 5,
        .rotation = mat3_diagonal(1),
        .position = position,
        .mics = {{0.5, 0.5, 0.5}, {3, 0.4, 2.4}, {3.2, 3, 0.6}, {0.4, 3, 2.2}, {2, 2, 2.5}}};
}

static void test_microphones_in_the_rooms_frame_anchor_the_others(void **state) {
    Room *room = *state;
    room_init(room, 9, 3, "respeaker-4mic-hat", 20);
    room_spoil(room, 0.3, 30);
    make_wide(&room->truth[0], (Vec3){0});
    room->written[0] = room->truth[0];
    assert_calibrates(room);
    assert_int_equal(room->result.nodes[0].source.centre, VALUE_WRITTEN);
    assert_poses(room, 0.08, 2);
}

static void test_a_wide_node_with_a_position_is_moved(void **state) {
    Room *room = *state;
    room_init(room, 10, 4, "respeaker-4mic-hat", 20);
    make_wide(&room->truth[0], (Vec3){0.5, 0.4, 0.1});
    room->written[0] = room->truth[0];
    room->written[0].position.y += 0.3;
    turn_written(room, 0, (Vec3){0, 0, -10 * DEGREE});
    assert_calibrates(room);
    assert_poses(room, 0.06, 1.5);
}

static void test_nodes_that_share_an_array_move_together(void **state) {
    static Pair halves[2][3] = {{{0, 1}, {0, 2}, {0, 3}}, {{1, 2}, {1, 3}, {2, 3}}};
    Room *room = *state;
    room_init(room, 11, 4, "respeaker-4mic-hat", 20);
    room_spoil(room, 0.1, 30);
    room->truth[3] = room->truth[0];
    room->written[3] = room->written[0];
    for (int half = 0; half < 2; half++) {
        room->written[3 * half].pairs = halves[half];
        room->written[3 * half].pair_count = 3;
    }
    assert_calibrates(room);
    assert_memory_equal(&room->result.nodes[0].rotation, &room->result.nodes[3].rotation,
                        sizeof(Mat3));
    assert_poses(room, 0.2, 5);
}

static void test_without_a_room_only_rotations_change(void **state) {
    Room *room = *state;
    room_init(room, 12, 3, "dcase-tetrahedron", 20);
    room->site.has_room = false;
    for (int node = 0; node < 3; node++)
        room->truth[node].position = room->written[node].position = (Vec3){0.2 * node, 0, 0};
    turn_written(room, 1, (Vec3){0.3, 2, 1});
    assert_calibrates(room);
    assert_poses(room, 1e-9, 1.5);
}

static void test_a_poor_walk_is_refused_with_its_cure(void **state) {
    Room *room = *state;
    room_init(room, 13, 3, "respeaker-4mic-hat", 20);
    room_spoil(room, 0.2, 30);
    room->course = STILL;
    assert_refused(room, "walk through the whole room");
    room->course = STRAIGHT;
    assert_refused(room, "not along one line");
    room->steps = 100;
    assert_refused(room, "only 6.4 s of sound");
}

static void test_too_few_pairs_are_refused(void **state) {
    Room *room = *state;
    room_init(room, 14, 2, "respeaker-2mic-hat", 20);
    room_spoil(room, 0.2, 30);
    assert_refused(room, "add nodes");
}

static void test_a_long_walk_is_thinned_evenly(void **state) {
    Room *room = *state;
    room_init(room, 15, 2, "respeaker-2mic-hat", 0);
    Walk *walk = walk_create(&room->site, STEP_SECONDS);
    int steps = 5 * MOST_MOMENTS + 3;
    for (int step = 0; step < steps; step++)
        walk_add(walk, (Reading[]){{.node = 0, .count = step}, {.node = 1, .count = step}}, 2);
    assert_int_equal(walk->moment_count, (steps + 7) / 8);
    for (int i = 0; i < walk->moment_count; i++)
        assert_int_equal(walk->readings[walk->moments[i].first + 1].count, 8 * i);
    walk_destroy(walk);
}

static void test_peaks_are_read_behind_a_plain_part(void **state) {
    Room *room = *state;
    room_init(room, 16, 2, "dcase-tetrahedron", 0);
    Walk *walk = walk_create(&room->site, STEP_SECONDS);
    Ears *ears = ears_create(walk);
    Layout layouts[] = {{.plain = 11, .harmonics = HARMONICS},
                        {.plain = 3, .curve_count = 1, .curves = {{{0, 1}, 21}}}};
    float vectors[2][300] = {{99}, {99}};
    uint8_t packed[2][400];
    // The first degree's three harmonics are y, z and x.
    vectors[0][11 + 1] = 6;
    vectors[0][11 + 3] = -8;
    for (int bin = 0; bin < 21; bin++)
        vectors[1][3 + bin] = 9 - fminf(9, (bin - 14.25F) * (bin - 14.25F));
    for (int node = 0; node < 2; node++) {
        ears_join(ears, node, &layouts[node]);
        layout_pack(&layouts[node], vectors[node], packed[node]);
    }
    ears_step(ears, (const uint8_t *[]){packed[0], packed[1]});
    assert_int_equal(walk->reading_count, 2);
    for (int i = 0; i < 3; i++)
        assert_near(walk->readings[0].peaks[0].values[i],
                    vec3_dot((Vec3){-0.8, 0.6, 0}, walk->rigs[0].axes[i]), 0.04);
    assert_near(walk->readings[1].peaks[0].values[0], 4.25 * CURVE_BIN_METRES, 0.005);
    ears_destroy(ears);
    walk_destroy(walk);
}

static void test_rotations_survive_each_of_their_forms(void **state) {
    (void)state;
    Random random = random_seed(17, 0);
    for (int i = 0; i < 500; i++) {
        double angle = i % 5 ? random_uniform(&random, 0, M_PI) : M_PI;
        Mat3 from = rotation_square(i % SQUARE_ROTATIONS);
        Mat3 to =
            i % 7 ? rotation_turned(from, vec3_scale(random_direction(&random), angle)) : from;
        Vec3 turn = rotation_between(from, to), angles = rotation_angles(to);
        assert_near(vec3_length(turn), i % 7 ? angle : 0, 1e-7);
        Mat3 turned = rotation_turned(from, turn),
             spelt = mat3_from_angles(angles.x, angles.y, angles.z);
        for (int row = 0; row < 3; row++) {
            assert_near(vec3_distance(turned.rows[row], to.rows[row]), 0, 1e-6);
            assert_near(vec3_distance(spelt.rows[row], to.rows[row]), 0, 1e-6);
        }
    }
}

static int set_up(void **state) {
    *state = NEW(Room, 1);
    return 0;
}

static int tear_down(void **state) {
    free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_array_is_found_again_from_a_half_turn),
        cmocka_unit_test(test_many_nodes_outvote_several_wrong_ones),
        cmocka_unit_test(test_two_nodes_come_out_square),
        cmocka_unit_test(test_good_poses_stay_while_a_wrong_one_is_corrected),
        cmocka_unit_test(test_true_poses_are_kept_where_reflections_bend_the_readings),
        cmocka_unit_test(test_a_stated_height_and_equal_gaps_place_the_whole),
        cmocka_unit_test(test_a_television_and_two_broken_nodes_do_no_harm),
        cmocka_unit_test(test_microphones_in_the_rooms_frame_anchor_the_others),
        cmocka_unit_test(test_a_wide_node_with_a_position_is_moved),
        cmocka_unit_test(test_nodes_that_share_an_array_move_together),
        cmocka_unit_test(test_without_a_room_only_rotations_change),
        cmocka_unit_test(test_a_poor_walk_is_refused_with_its_cure),
        cmocka_unit_test(test_too_few_pairs_are_refused),
        cmocka_unit_test(test_a_long_walk_is_thinned_evenly),
        cmocka_unit_test(test_peaks_are_read_behind_a_plain_part),
        cmocka_unit_test(test_rotations_survive_each_of_their_forms),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
