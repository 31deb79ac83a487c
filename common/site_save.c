// From a Site to a site file, laid out as a person would write it.
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "common/file.h"
#include "common/site.h"

// Once an event has failed, the later ones are skipped.
typedef struct {
    yaml_emitter_t emitter;
    yaml_event_t event;
    bool ok;
} Writer;

static void emit(Writer *writer, bool initialised) {
    if (initialised && !writer->ok)
        yaml_event_delete(&writer->event);
    writer->ok = writer->ok && initialised && yaml_emitter_emit(&writer->emitter, &writer->event);
}

static void write_scalar(Writer *writer, const char *text, yaml_scalar_style_t style) {
    emit(writer, yaml_scalar_event_initialize(&writer->event, NULL, NULL, (yaml_char_t *)text, -1,
                                              true, true, style));
}

static void write_word(Writer *writer, const char *word) {
    write_scalar(writer, word, YAML_ANY_SCALAR_STYLE);
}

static void write_entry(Writer *writer, const char *key, const char *text) {
    if (!text)
        return;
    write_word(writer, key);
    write_scalar(writer, text,
                 strcmp(key, "key") ? YAML_ANY_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

// With the fewest digits that read back to the same number.
static void write_number(Writer *writer, double number) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number + 0.0);
        if (strtod(text, NULL) == number)
            break;
    }
    write_word(writer, text);
}

static void start_list(Writer *writer, const char *key, yaml_sequence_style_t style) {
    if (key)
        write_word(writer, key);
    emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, true, style));
}

static void end_list(Writer *writer) {
    emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

static void start_mapping(Writer *writer, yaml_mapping_style_t style) {
    emit(writer, yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, true, style));
}

static void end_mapping(Writer *writer) {
    emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

static void write_vec3(Writer *writer, const char *key, Vec3 vector) {
    start_list(writer, key, YAML_FLOW_SEQUENCE_STYLE);
    write_number(writer, vector.x);
    write_number(writer, vector.y);
    write_number(writer, vector.z);
    end_list(writer);
}

static void write_integers(Writer *writer, const char *key, const int *values, int count) {
    start_list(writer, key, YAML_FLOW_SEQUENCE_STYLE);
    for (int i = 0; i < count; i++)
        write_number(writer, values[i]);
    end_list(writer);
}

// Fills `board` with the node's preset, if that still describes its microphones.
static bool find_board(const SiteNode *node, SiteNode *board) {
    Error ignored;
    const char *name = node->ambisonic ? "foa" : node->preset;
    if (!name || !preset_apply(name, board, &ignored) || board->mic_count != node->mic_count)
        return false;
    for (int i = 0; i < node->mic_count; i++)
        if (vec3_distance(board->mics[i], node->mics[i]) > 0)
            return false;
    return true;
}

static void write_array(Writer *writer, const SiteNode *node) {
    SiteNode board = {0};
    bool is_board = find_board(node, &board);
    if (is_board) {
        write_entry(writer, "array", board.preset);
    } else {
        start_list(writer, "mics", YAML_FLOW_SEQUENCE_STYLE);
        for (int i = 0; i < node->mic_count; i++)
            write_vec3(writer, NULL, node->mics[i]);
        end_list(writer);
    }
    if (node->rigid != (is_board && board.rigid))
        write_entry(writer, "baffle", node->rigid ? "sphere" : "none");
    bool implied = is_board && board.channels_given &&
                   !memcmp(board.channels, node->channels, node->mic_count * sizeof(int));
    if (node->channels_given && !implied)
        write_integers(writer, "channels", node->channels, node->mic_count);
    if (node->pairs) {
        start_list(writer, "pairs", YAML_FLOW_SEQUENCE_STYLE);
        for (int i = 0; i < node->pair_count; i++)
            write_integers(writer, NULL, (int[]){node->pairs[i].first, node->pairs[i].second}, 2);
        end_list(writer);
    }
}

static void write_node(Writer *writer, const SiteNode *node, const char *path) {
    start_mapping(writer, YAML_BLOCK_MAPPING_STYLE);
    write_entry(writer, "name", node->name);
    char *file =
        node->file && strcmp(node->file, "-") != 0 ? path_relative(path, node->file) : NULL;
    write_entry(writer, "file", file ? file : node->file);
    free(file);
    write_entry(writer, "device", node->device);
    write_array(writer, node);
    if (vec3_length(node->position) > 0)
        write_vec3(writer, "position", node->position);
    if (vec3_length(node->angles) > 0)
        write_vec3(writer, "rotation", node->angles);
    write_entry(writer, "key", node->key);
    end_mapping(writer);
}

static void write_zone(Writer *writer, const Zone *zone) {
    start_mapping(writer, YAML_FLOW_MAPPING_STYLE);
    write_entry(writer, "name", zone->name);
    for (ZoneAxis axis = 0; axis < ZONE_AXES; axis++) {
        if (!zone_bounds(zone, axis))
            continue;
        start_list(writer, zone_axis_name(axis), YAML_FLOW_SEQUENCE_STYLE);
        write_number(writer, zone->spans[axis].from);
        write_number(writer, zone->spans[axis].to);
        end_list(writer);
    }
    if (zone->classes.count) {
        start_list(writer, "classes", YAML_FLOW_SEQUENCE_STYLE);
        for (int i = 0; i < zone->classes.count; i++)
            write_word(writer, zone->classes.names[i]);
        end_list(writer);
    }
    end_mapping(writer);
}

static void write_zones(Writer *writer, const char *key, const Zone *zones, int count) {
    if (!count)
        return;
    start_list(writer, key, YAML_BLOCK_SEQUENCE_STYLE);
    for (int i = 0; i < count; i++)
        write_zone(writer, &zones[i]);
    end_list(writer);
}

static void write_subscribers(Writer *writer, const Site *site) {
    if (!site->subscriber_count)
        return;
    start_list(writer, "subscribers", YAML_BLOCK_SEQUENCE_STYLE);
    for (int i = 0; i < site->subscriber_count; i++) {
        start_mapping(writer, YAML_BLOCK_MAPPING_STYLE);
        write_entry(writer, "name", site->subscribers[i].name);
        write_entry(writer, "key", site->subscribers[i].key);
        end_mapping(writer);
    }
    end_list(writer);
}

static void write_site(Writer *writer, const Site *site, const char *path) {
    emit(writer, yaml_stream_start_event_initialize(&writer->event, YAML_UTF8_ENCODING));
    emit(writer, yaml_document_start_event_initialize(&writer->event, NULL, NULL, NULL, true));
    start_mapping(writer, YAML_BLOCK_MAPPING_STYLE);
    write_word(writer, "version");
    write_number(writer, SITE_VERSION);
    write_entry(writer, "name", *site->name ? site->name : NULL);
    if (site->has_room) {
        write_word(writer, "room");
        start_mapping(writer, YAML_FLOW_MAPPING_STYLE);
        write_vec3(writer, "size", site->room_size);
        end_mapping(writer);
    }
    write_entry(writer, "key", site->key);
    start_list(writer, "nodes", YAML_BLOCK_SEQUENCE_STYLE);
    for (int i = 0; i < site->node_count; i++)
        write_node(writer, &site->nodes[i], path);
    end_list(writer);
    write_zones(writer, "zones", site->zones, site->zone_count);
    write_zones(writer, "ignore", site->ignored, site->ignored_count);
    write_subscribers(writer, site);
    end_mapping(writer);
    emit(writer, yaml_document_end_event_initialize(&writer->event, true));
    emit(writer, yaml_stream_end_event_initialize(&writer->event));
}

bool site_save(const Site *site, const char *path, Error *error) {
    FILE *file = file_create(path, error);
    if (!file)
        return false;
    Writer writer;
    writer.ok = yaml_emitter_initialize(&writer.emitter);
    yaml_emitter_set_output_file(&writer.emitter, file);
    yaml_emitter_set_unicode(&writer.emitter, true);
    yaml_emitter_set_width(&writer.emitter, -1);
    write_site(&writer, site, path);
    yaml_emitter_delete(&writer.emitter);
    return file_finish(file, path, error) &&
           (writer.ok || error_set(error, "cannot write %s: a name in it is not UTF-8", path));
}
