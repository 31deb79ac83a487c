#include "tools/starter/texts.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define WALL_GAP 0.05
#define HEIGHT 1.5

// In the order in which unnamed nodes take them: neighbours first, whose bearings cross best.
static const struct {
    const char *name;
    int yaw; // Of the way into the room.
} WALLS[] = {{"north", -90}, {"east", 180}, {"south", 90}, {"west", 0}};
enum { WALL_COUNT = sizeof WALLS / sizeof *WALLS };

static int wall_named(const char *name) {
    for (int wall = 0; wall < WALL_COUNT; wall++)
        if (strcasecmp(name, WALLS[wall].name) == 0)
            return wall;
    return -1;
}

// A node that has a wall's name gets that wall, and each other one the emptiest.
static void assign_walls(const Starter *starter, int *walls, int loads[WALL_COUNT]) {
    for (int node = 0; node < starter->count; node++)
        if ((walls[node] = wall_named(starter->names[node])) >= 0)
            loads[walls[node]]++;
    for (int node = 0; node < starter->count; node++) {
        if (walls[node] >= 0)
            continue;
        walls[node] = 0;
        for (int wall = 1; wall < WALL_COUNT; wall++)
            if (loads[wall] < loads[walls[node]])
                walls[node] = wall;
        loads[walls[node]]++;
    }
}

static bool lies_along_x(const SiteNode *board) {
    for (int mic = 0; mic < board->mic_count; mic++)
        if (board->mics[mic].y != 0 || board->mics[mic].z != 0)
            return false;
    return !board->ambisonic;
}

// `share` is how far along the wall.
static void write_pose(const Starter *starter, int wall, double share, FILE *out) {
    Vec3 room = starter->room, inward = direction_from_angles(WALLS[wall].yaw, 0);
    bool along_x = fabs(inward.y) > 0.5;
    double x = along_x ? share * room.x : inward.x > 0 ? WALL_GAP : room.x - WALL_GAP;
    double y = !along_x ? share * room.y : inward.y > 0 ? WALL_GAP : room.y - WALL_GAP;
    fprintf(out, "    position: [%.2f, %.2f, %.2f]\n", x, y, fmin(HEIGHT, 0.6 * room.z));
    // A line of microphones must lie level, or it would tell only how high a sound is.
    bool level = lies_along_x(&starter->board);
    fprintf(out, "    rotation: [%d, %s]  # on the %s wall, facing the room, with its %s\n",
            level ? (WALLS[wall].yaw + 270) % 360 - 180 : WALLS[wall].yaw,
            level ? "0, 90" : "90, 0", WALLS[wall].name, level ? "+y up" : "+x down");
}

char *starter_site(const Starter *starter) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "# Metres and degrees. rotation is [yaw, pitch, roll].\nversion: %d\n",
            SITE_VERSION);
    if (starter->has_room)
        fprintf(out,
                "# The origin is the floor's south-west corner; x runs east, y north and z up.\n"
                "# Mount each board as it says here, or correct its position and rotation.\n"
                "room: {size: [%g, %g, %g]}\n",
                starter->room.x, starter->room.y, starter->room.z);
    fputs("nodes:\n", out);
    int walls[MAX_NODES], loads[WALL_COUNT] = {0}, placed[WALL_COUNT] = {0};
    assign_walls(starter, walls, loads);
    json_t *device = json_string(starter->device);
    char *quoted = json_dumps(device, JSON_ENCODE_ANY);
    for (int node = 0; node < starter->count; node++) {
        int wall = walls[node];
        fprintf(out, "  - name: %s\n    array: %s\n", starter->names[node], starter->board.preset);
        if (starter->spacing)
            fprintf(out, "    spacing: %g\n", starter->spacing);
        fprintf(out, "    device: %s\n", quoted ? quoted : "");
        if (starter->has_room)
            write_pose(starter, wall, ++placed[wall] / (loads[wall] + 1.0), out);
    }
    fprintf(out,
            "# To use the lines below, remove their '#'. MQTT needs a name of the site's own.\n"
            "#name: Living room\n#zones:\n#  - {name: sofa, %s}\n"
            "#ignore:\n#  - {name: television, %s}\n",
            starter->has_room ? "x: [0, 1.5], y: [1, 2]" : "azimuth: [60, 120]",
            starter->has_room ? "x: [0, 1.5], y: [0, 0.5]" : "azimuth: [-20, 20]");
    free(quoted);
    json_decref(device);
    fclose(out);
    return text;
}

static char *settings(const char *unit, const char *command, const char *option, const char *value,
                      const char *more) {
    char *text;
    if (asprintf(&text,
                 "# For the service %s, when this file is in /etc/earshot.\n"
                 "# 'earshot %s --help' lists the options. Restart the service after a change.\n"
                 "OPTIONS=\"%s %s%s\"\n",
                 unit, command, option, value, more) < 0)
        abort();
    return text;
}

char *starter_node_settings(const Starter *starter) {
    return settings("earshot-node@NAME", "node", "--connect", starter->connect, "");
}

char *starter_aggregator_settings(const Starter *starter) {
    return settings("earshot-aggregator", "aggregator", "--listen", starter->listen,
                    starter->page ? " --page 0.0.0.0:5580 --token-file /var/lib/earshot/page.token"
                                  : "");
}
