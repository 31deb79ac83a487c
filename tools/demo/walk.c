#include "tools/demo/walk.h"

#include <string.h>

#define LAP_SECONDS 24.0

static const char SITE[] =
    "name: Demo room\n"
    "room: {size: [6, 4.5, 2.7]}\n"
    "nodes:\n"
    "- {name: north, array: respeaker-4mic-hat, position: [3.6, 4.3, 1.9], rotation: [-90, 90, "
    "0]}\n"
    "- {name: east, array: respeaker-4mic-hat, position: [5.8, 1.8, 1.2], rotation: [180, 90, 0]}\n"
    "- {name: south, array: respeaker-4mic-hat, position: [2.4, 0.2, 1.9], rotation: [90, 90, 0]}\n"
    "- {name: west, array: respeaker-4mic-hat, position: [0.2, 2.7, 1.2], rotation: [0, 90, 0]}\n"
    "zones:\n"
    "- {name: sofa, x: [0.6, 2.3], y: [2.5, 4.1]}\n"
    "- {name: table, x: [3.7, 5.4], y: [2.5, 3.9]}\n"
    "- {name: door, x: [3.9, 5.4], y: [0, 1.6]}\n"
    "ignore: [{name: TV, x: [0.3, 1.7], y: [0, 0.5]}]\n";

static void lay_path(Scene *scene) {
    Sound *talker = &scene->sounds[0];
    Vec3 size = scene->site.room_size;
    for (int i = 0; i < talker->path_count; i++) {
        double time = (double)talker->span / SAMPLE_RATE * i / (talker->path_count - 1);
        double turn = 2 * M_PI * time / LAP_SECONDS;
        Vec3 place = {size.x * (0.5 + 0.3 * sin(turn)), size.y * (0.5 + 0.25 * sin(2 * turn)), 1.6};
        talker->path[i] = vec3_add(place, scene->origin);
    }
}

// For the site file that the scene writes.
static void lend_zones(const Site *ours, Site *site) {
    memcpy(site->name, ours->name, sizeof site->name);
    site->zones = ours->zones;
    site->zone_count = ours->zone_count;
    site->ignored = ours->ignored;
    site->ignored_count = ours->ignored_count;
}

bool walk_plan(Walk *walk, double seconds, int seed, Error *error) {
    *walk = (Walk){.site = site_parse(SITE, sizeof SITE - 1, "the demo's site", error)};
    if (!walk->site)
        return false;
    walk->recipe = recipe_default(walk->site);
    walk->recipe.seed = (uint64_t)seed;
    walk->recipe.seconds = seconds;
    walk->recipe.rt60 = (Range){0.4, 0.4};
    walk->recipe.snr = (Range){20, 20};
    walk->recipe.moving = 1;
    walk->scene = scene_plan(&walk->recipe, 0, error);
    if (!walk->scene)
        return false;
    lay_path(walk->scene);
    lend_zones(walk->site, &walk->scene->site);
    return true;
}

void walk_release(Walk *walk) {
    scene_destroy(walk->scene);
    site_destroy(walk->site);
}

Moment walk_moment(const Walk *walk, double time) {
    const Sound *talker = &walk->scene->sounds[0];
    double sample = time * SAMPLE_RATE;
    int frame = (int)floor((sample - talker->start) / TRUTH_HOP);
    return (Moment){.time = time,
                    .talker = scene_truth(walk->scene, talker, sample),
                    .speaking =
                        frame >= 0 && frame < talker->count / TRUTH_HOP && talker->active[frame]};
}
