#include "tools/teaching/venue.h"

#include <stdlib.h>
#include <string.h>

#include "common/matrix.h"
#include "common/memory.h"
#include "common/model.h"
#include "tools/simulator/noise.h"
#include "tools/simulator/signal.h"
#include "tools/simulator/stage.h"

#define NEAREST_SOURCE 0.5 // Metres.
#define WALL_GAP 0.3
#define FASTEST_WALK 0.8 // m/s
#define LONGEST_TAIL 0.8 // Seconds.

// A pair, a line, a ring or a cloud, turned anyhow.
static void draw_array(SiteNode *node, double radius, Random *random) {
    static const int counts[] = {2, 2, 3, 4, 4, 4, 4, 4, 4, 4, 6, 6, 8};
    int count = counts[random_below(random, sizeof counts / sizeof *counts)];
    int shape = random_below(random, 6);
    Vec3 first = random_direction(random);
    Vec3 second = vec3_normalise(vec3_cross(first, random_direction(random)));
    *node = (SiteNode){.mic_count = count, .rotation = mat3_diagonal(1)};
    for (int i = 0; i < count; i++) {
        double angle = 2 * M_PI * i / count;
        Vec3 spot = vec3_advance(vec3_scale(first, cos(angle)), second, sin(angle));
        if (shape == 0)
            spot = vec3_scale(first, 2.0 * i / (count - 1) - 1);
        else if (shape == 1)
            spot = vec3_advance(spot, random_direction(random), 0.35);
        node->mics[i] = vec3_scale(spot, radius);
    }
}

static Vec3 draw_place(const Room *room, double gap, Random *random) {
    Vec3 low = {gap, gap, gap};
    return vec3_draw(random, low, vec3_subtract(room->size, low));
}

void venue_init(Venue *venue, int samples, Random *random) {
    *venue = (Venue){.samples = samples, .renderer = renderer_create()};
    Room *room = &venue->room;
    room->size = vec3_draw(random, (Vec3){3, 3, 2.3}, (Vec3){10, 8, 4.5});
    room->sound_speed = SOUND_SPEED;
    room->treble_loss = fmax(0, random_uniform(random, -0.7, 0.7));
    venue->rt60 = random_uniform(random, 0.1, 1);
    for (int wall = 0; wall < 6; wall++)
        room->absorption[wall] = room_absorption(room->size, venue->rt60);
    double radius = random_scale(random, 0.025, 0.12), gap = 1.5 * radius;
    draw_array(&venue->node, radius, random);
    venue->node.position = draw_place(room, gap, random);
    if (random_below(random, 2))
        venue->node.position.x = gap; // On a wall.
    venue->audio = NEW(float, (size_t)venue->node.mic_count *samples);
}

void venue_release(Venue *venue) {
    for (int i = 0; i < venue->play_count; i++)
        free(venue->plays[i].cue.samples);
    free(venue->audio);
    renderer_destroy(venue->renderer);
}

static Vec3 draw_source_place(const Venue *venue, Random *random) {
    for (;;) {
        Vec3 place = draw_place(&venue->room, WALL_GAP, random);
        if (vec3_distance(place, venue->node.position) > NEAREST_SOURCE)
            return place;
    }
}

// Adds a sound whose direct power at the array is `power`.
static void render(Venue *venue, const Play *play, double power, Random *random) {
    const SiteNode *node = &venue->node;
    Vec3 mics[MAX_MICS];
    for (int mic = 0; mic < node->mic_count; mic++)
        mics[mic] = site_node_place(node, node->mics[mic]);
    float *signal = NEW(float, (size_t)(node->mic_count + 1) * play->span);
    float *rows = signal + play->span;
    memcpy(signal, play->cue.samples, play->cue.count * sizeof *signal);
    bool moves = vec3_distance(play->path[0], play->path[1]) > 0;
    Emitter emitter = {.signal = signal, .path = play->path, .path_count = 1 + moves};
    renderer_add(venue->renderer, &venue->room, &emitter,
                 &(Receiver){.mics = mics, .mic_count = node->mic_count}, random_bits(random),
                 play->span, rows);
    float gain = (float)(sqrt(power) * vec3_distance(play->path[0], node->position));
    for (ptrdiff_t mic = 0; mic < node->mic_count; mic++)
        SIMD_CALL(signal_add)
    (venue->audio + mic * venue->samples + play->start, rows + mic * play->span, gain, play->span);
    free(signal);
}

void venue_play(Venue *venue, Cue cue, int start, Random *random) {
    int tail = (int)(fmin(venue->rt60, LONGEST_TAIL) * SAMPLE_RATE);
    Play *play = &venue->plays[venue->play_count++];
    *play = (Play){cue, start, .span = (int)fmin(cue.count + tail, venue->samples - start)};
    play->path[0] = play->path[1] = draw_source_place(venue, random);
    if (!random_below(random, 5)) {
        Vec3 way = vec3_subtract(draw_source_place(venue, random), play->path[0]);
        double reach = FASTEST_WALK * play->span / SAMPLE_RATE;
        play->path[1] = vec3_advance(play->path[0], way, fmin(1, reach / vec3_length(way)));
    }
    double power =
        random_scale(random, 0.5, 2) / pow(vec3_distance(play->path[0], venue->node.position), 2);
    venue->power += power;
    render(venue, play, power, random);
}

// White, or with more and more of its power at low frequencies. Its power is 1.
static float *draw_noise(int count, float rumble, Random *random) {
    float *noise = NEW(float, count), low = 0;
    SIMD_CALL(noise_add)(noise, count, 1, random_bits(random));
    for (int i = 0; rumble > 0 && i < count; i++) {
        low = rumble * low + noise[i];
        noise[i] = low;
    }
    SIMD_CALL(signal_standardise)(noise, count);
    return noise;
}

void venue_finish(Venue *venue, Random *random) {
    double power = venue->power / venue->play_count * random_scale(random, 1e-4, 0.5);
    float rumble = (float)fmax(0, 1 - random_scale(random, 0.02, 30));
    if (!random_below(random, 4)) {
        Vec3 place = draw_source_place(venue, random);
        Cue noise = {draw_noise(venue->samples, rumble, random), .count = venue->samples};
        render(venue, &(Play){noise, 0, venue->samples, {place, place}}, power / 3, random);
        free(noise.samples);
        power *= random_scale(random, 1e-3, 0.3);
    }
    for (ptrdiff_t mic = 0; mic < venue->node.mic_count; mic++) {
        float *row = venue->audio + mic * venue->samples;
        float *noise = draw_noise(venue->samples, rumble, random);
        SIMD_CALL(signal_add)
        (noise, row, (float)(random_scale(random, 0.85, 1.18) / sqrt(power)), venue->samples);
        memcpy(row, noise, venue->samples * sizeof *row);
        free(noise);
    }
}

Vec3 venue_direction(const Venue *venue, const Play *play, int time) {
    Emitter emitter = {.path = play->path, .path_count = 2};
    Vec3 place = emitter_place(&emitter, play->span, time - play->start);
    return vec3_normalise(vec3_subtract(place, venue->node.position));
}
