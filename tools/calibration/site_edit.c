// Numbers are replaced one by one, so lists keep their style and their comments. A changed value
// may have an anchor; its aliases then get the old value spelt out.
#include "tools/calibration/site_edit.h"

#include <yaml.h>

#include "common/memory.h"
#include "tools/copier.h"

enum { VALUE_SIZE = 96 };

typedef struct {
    char *anchor;
    char value[VALUE_SIZE];
} Retired;

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; // The one in hand.
    Copier copier;
    Document *document;
    Retired retired[DOCUMENT_MAX_ANCHORS];
    int retired_count;
} Editor;

static void advance(Editor *editor) {
    yaml_event_delete(&editor->event);
    if (!yaml_parser_parse(&editor->parser, &editor->event))
        abort(); // The text has been parsed before, so memory has run out.
}

static bool is_word(const Editor *editor, const char *word) {
    return editor->event.type == YAML_SCALAR_EVENT &&
           strcmp((const char *)editor->event.data.scalar.value, word) == 0;
}

static void replace_event(Editor *editor, const char *text) {
    yaml_mark_t start = editor->event.start_mark, end = editor->event.end_mark;
    copier_copy_until(&editor->copier, (Spot){start.line, start.column, false});
    copier_skip_until(&editor->copier, (Spot){end.line, end.column, false});
    fputs(text, editor->copier.out);
}

static void retire(Editor *editor, const yaml_char_t *anchor, const char *value) {
    if (!anchor)
        return;
    Retired *retired = &editor->retired[editor->retired_count++];
    retired->anchor = memory_copy_string((const char *)anchor);
    snprintf(retired->value, sizeof retired->value, "%s", value);
}

// Goes past the value that begins with the event in hand.
static void pass_value(Editor *editor) {
    int depth = 0;
    do {
        yaml_event_type_t type = editor->event.type;
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        for (int i = 0; type == YAML_ALIAS_EVENT && i < editor->retired_count; i++)
            if (strcmp(editor->retired[i].anchor, (char *)editor->event.data.alias.anchor) == 0)
                replace_event(editor, editor->retired[i].value);
        advance(editor);
    } while (depth > 0);
}

static const char *spell(Vec3 value, char text[VALUE_SIZE]) {
    snprintf(text, VALUE_SIZE, "[%.15g, %.15g, %.15g]", value.x, value.y, value.z);
    return text;
}

static bool same(Vec3 a, Vec3 b) {
    return vec3_distance(a, b) < 1e-10;
}

static void edit_number(Editor *editor, double old, double new) {
    char text[VALUE_SIZE];
    if (old == new) {
        pass_value(editor);
        return;
    }
    snprintf(text, sizeof text, "%.15g", old);
    if (editor->event.type == YAML_SCALAR_EVENT)
        retire(editor, editor->event.data.scalar.anchor, text);
    snprintf(text, sizeof text, "%.15g", new);
    replace_event(editor, text);
    advance(editor);
}

static void edit_vector(Editor *editor, Vec3 old, Vec3 new) {
    char text[VALUE_SIZE];
    if (same(old, new)) {
        pass_value(editor);
        return;
    }
    if (editor->event.type == YAML_ALIAS_EVENT) {
        replace_event(editor, spell(new, text));
    } else {
        retire(editor, editor->event.data.sequence_start.anchor, spell(old, text));
        advance(editor);
        edit_number(editor, old.x, new.x);
        edit_number(editor, old.y, new.y);
        edit_number(editor, old.z, new.z);
    }
    advance(editor);
}

static void add_if_missing(Editor *editor, const Value *entry, const char *key, Vec3 value) {
    char text[VALUE_SIZE];
    const char *before = is_word(editor, "array") ? "array" : "mics";
    if (!document_get(editor->document, entry, key) && !same(value, (Vec3){0}))
        copier_insert(&editor->copier, document_find_key(editor->document, entry, before), key,
                      spell(value, text));
}

static void edit_node(Editor *editor, const Value *entry, const SiteNode *node,
                      Placement placement) {
    for (advance(editor); editor->event.type != YAML_MAPPING_END_EVENT;) {
        bool position = is_word(editor, "position"), rotation = is_word(editor, "rotation");
        if (is_word(editor, "array") || is_word(editor, "mics")) {
            add_if_missing(editor, entry, "position", placement.position);
            add_if_missing(editor, entry, "rotation", placement.angles);
        }
        pass_value(editor);
        if (position)
            edit_vector(editor, node->position, placement.position);
        else if (rotation)
            edit_vector(editor, node->angles, placement.angles);
        else
            pass_value(editor);
    }
    advance(editor);
}

static void edit_site(Editor *editor, const Site *site, const Placement *placements) {
    const Value *list = document_get(editor->document, document_root(editor->document), "nodes");
    while (editor->event.type != YAML_MAPPING_START_EVENT)
        advance(editor);
    for (advance(editor); editor->event.type != YAML_MAPPING_END_EVENT;) {
        bool nodes = is_word(editor, "nodes");
        pass_value(editor);
        if (!nodes || editor->event.type != YAML_SEQUENCE_START_EVENT) {
            pass_value(editor);
            continue;
        }
        advance(editor);
        for (int node = 0; node < site->node_count; node++) {
            if (editor->event.type == YAML_ALIAS_EVENT)
                advance(editor);
            else
                edit_node(editor, document_item(editor->document, list, node), &site->nodes[node],
                          placements[node]);
        }
        advance(editor);
    }
}

static bool check_result(const Site *site, const char *text, const Placement *placements,
                         Error *error) {
    Site *edited = site_parse(text, strlen(text), site->path, error);
    if (!edited)
        return error_prefix(error, "the corrected site file would not be valid");
    bool ok = true;
    for (int node = 0; ok && node < site->node_count; node++)
        ok = same(edited->nodes[node].position, placements[node].position) &&
             same(edited->nodes[node].angles, placements[node].angles);
    site_destroy(edited);
    return ok || error_set(error, "cannot change the poses in %s as it is written", site->path);
}

char *site_edit_poses(const Site *site, const char *text, const Placement *placements,
                      Error *error) {
    Document *document = document_parse(text, strlen(text), site->path, error);
    if (!document)
        return NULL;
    Editor *editor = NEW(Editor, 1);
    editor->document = document;
    if (!yaml_parser_initialize(&editor->parser))
        abort();
    yaml_parser_set_input_string(&editor->parser, (const unsigned char *)text, strlen(text));
    copier_start(&editor->copier, text);
    edit_site(editor, site, placements);
    char *edited = copier_finish(&editor->copier);
    for (int i = 0; i < editor->retired_count; i++)
        free(editor->retired[i].anchor);
    yaml_event_delete(&editor->event);
    yaml_parser_delete(&editor->parser);
    document_destroy(document);
    free(editor);
    if (check_result(site, edited, placements, error))
        return edited;
    free(edited);
    return NULL;
}
