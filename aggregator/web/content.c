#include "aggregator/web/content.h"

#include <jansson.h>
#include <string.h>

#include "common/embed.h"

#define SCRIPT "text/javascript; charset=utf-8"
// clang-format off
#define PAGE_FILES(FILE)                                                                           \
    FILE(page_index, "index.html", "text/html; charset=utf-8")                                     \
    FILE(page_style, "style.css", "text/css; charset=utf-8")                                       \
    FILE(page_icon, "icon.svg", "image/svg+xml")                                                   \
    FILE(page_main, "main.js", SCRIPT)                                                             \
    FILE(page_feed, "feed.js", SCRIPT)                                                             \
    FILE(page_scene, "scene.js", SCRIPT)                                                           \
    FILE(page_paint, "paint.js", SCRIPT)                                                           \
    FILE(page_room, "room.js", SCRIPT)                                                             \
    FILE(page_directions, "directions.js", SCRIPT)                                                 \
    FILE(page_sphere, "sphere.js", SCRIPT)                                                         \
    FILE(page_timeline, "timeline.js", SCRIPT)                                                     \
    FILE(page_panels, "panels.js", SCRIPT)
// clang-format on

#define EMBED_FILE(name, path, type) EMBED(name, "aggregator/web/page/" path);
#define LIST_FILE(name, path, type) {"/" path, type, name, name##_end},

PAGE_FILES(EMBED_FILE)
static const PageFile FILES[] = {PAGE_FILES(LIST_FILE)};

const PageFile *content_find_file(const char *path) {
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++)
        if (strcmp(FILES[i].path, strcmp(path, "/") == 0 ? "/index.html" : path) == 0)
            return &FILES[i];
    return NULL;
}

static json_t *describe_vector(Vec3 vector) {
    return json_pack("[fff]", vector.x, vector.y, vector.z);
}

static json_t *describe_classes(const ClassNames *classes) {
    json_t *names = json_array();
    for (int i = 0; i < classes->count; i++)
        json_array_append_new(names, json_string(classes->names[i]));
    return names;
}

static json_t *describe_zones(const Zone *zones, int count) {
    json_t *list = json_array();
    for (const Zone *zone = zones; count--; zone++) {
        json_t *entry =
            json_pack("{ss so}", "name", zone->name, "classes", describe_classes(&zone->classes));
        for (ZoneAxis axis = 0; axis < ZONE_AXES; axis++)
            if (zone_bounds(zone, axis))
                json_object_set_new(
                    entry, zone_axis_name(axis),
                    json_pack("[ff]", zone->spans[axis].from, zone->spans[axis].to));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *describe_node(const SiteNode *node) {
    json_t *mics = json_array();
    for (int mic = 0; mic < node->mic_count; mic++)
        json_array_append_new(mics, describe_vector(site_node_place(node, node->mics[mic])));
    return json_pack("{ss so so}", "name", node->name, "position", describe_vector(node->position),
                     "mics", mics);
}

char *content_describe_site(const Site *site, const Model *model) {
    json_t *nodes = json_array();
    for (int node = 0; node < site->node_count; node++)
        json_array_append_new(nodes, describe_node(&site->nodes[node]));
    // clang-format off
    json_t *root = json_pack("{ss so so so so so}",
                             "name", site->name,
                             "room", site->has_room ? describe_vector(site->room_size) : json_null(),
                             "nodes", nodes,
                             "zones", describe_zones(site->zones, site->zone_count),
                             "ignore", describe_zones(site->ignored, site->ignored_count),
                             "classes", describe_classes(&model->classes));
    // clang-format on
    char *text = json_dumps(root, JSON_REAL_PRECISION(6));
    json_decref(root);
    return text;
}
