// From a site file's text to a Site.
#include <string.h>
#include <strings.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/site_check.h"
#include "common/site_reader.h"

enum { KEY_LETTERS = 40, MAX_PATH = 4096 };
static const double MAX_ANGLE = 720;

static bool read_key(const Reader *reader, char **key) {
    static const char z85[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                              ".-:+=^!/*?&<>()[]{}@%$#";
    const Value *value = get(reader, "key");
    if (!value)
        return true;
    const char *text = document_text(reader->document, value, "key");
    // The value stays out of the message, in case a secret was pasted by mistake.
    if (!text || strlen(text) != KEY_LETTERS || strspn(text, z85) != KEY_LETTERS)
        return document_fail(reader->document, value,
                             "key must be the %d characters of a public key from 'earshot keygen', "
                             "in quotes",
                             KEY_LETTERS);
    *key = memory_copy_string(text);
    return true;
}

static bool read_mics(const Reader *reader, const Value *list, SiteNode *node) {
    if (!document_list(reader->document, list, "mics", 2, MAX_MICS, &node->mic_count))
        return false;
    for (int i = 0; i < node->mic_count; i++) {
        node->channels[i] = i;
        if (!document_vec3(reader->document, document_item(reader->document, list, i),
                           "a microphone", &node->mics[i]))
            return false;
    }
    return true;
}

static bool read_spacing(const Reader *reader, SiteNode *node) {
    const Value *value = get(reader, "spacing");
    if (!site_node_needs_spacing(node))
        return !value || document_fail(reader->document, value,
                                       "spacing goes only with 'array: inmp441-pair'");
    if (!value)
        return document_fail(reader->document, get(reader, "array"),
                             "%s needs 'spacing', the metres between its microphones",
                             node->preset);
    double spacing;
    if (!document_number(reader->document, value, "spacing", &spacing))
        return false;
    if (spacing <= 0)
        return document_fail(reader->document, value, "spacing must be above 0, not %g", spacing);
    node->mics[0].x = -spacing / 2;
    node->mics[1].x = spacing / 2;
    return true;
}

static bool read_baffle(const Reader *reader, SiteNode *node) {
    const Value *value = get(reader, "baffle");
    if (!value)
        return true;
    const char *text = document_text(reader->document, value, "baffle");
    if (!text)
        return false;
    node->rigid = strcasecmp(text, "sphere") == 0;
    if (!node->rigid && strcasecmp(text, "none") != 0)
        return document_fail(reader->document, value, "baffle must be sphere or none, not '%.80s'",
                             text);
    return !(node->rigid && node->ambisonic) ||
           document_fail(reader->document, value, "Ambisonic channels have no baffle");
}

static bool read_preset(const Reader *reader, const Value *value, SiteNode *node) {
    const char *name = document_text(reader->document, value, "array");
    return name && (preset_apply(name, node, reader->error) || fail_at(reader, value));
}

static bool read_array(const Reader *reader, SiteNode *node) {
    const Value *array = get(reader, "array"), *mics = get(reader, "mics");
    if (array && mics)
        return document_fail(reader->document, mics, "give 'array' or 'mics', not both");
    if (!array && !mics)
        return document_fail(reader->document, reader->entry,
                             "it needs 'array: PRESET' or 'mics: [[x, y, z], ...]'");
    if (!(array ? read_preset(reader, array, node) : read_mics(reader, mics, node)) ||
        !read_spacing(reader, node) || !read_baffle(reader, node))
        return false;
    return site_check_array(reader->site, node, reader->error) ||
           fail_at(reader, array ? array : mics);
}

static bool read_channels(const Reader *reader, SiteNode *node) {
    const Value *list = get(reader, "channels");
    int count;
    if (!list)
        return true;
    if (!document_list(reader->document, list, "channels", 1, MAX_CHANNELS, &count))
        return false;
    if (count != node->mic_count)
        return document_fail(reader->document, list, "%d channels are given for %d microphones",
                             count, node->mic_count);
    uint64_t used = 0;
    for (int i = 0; i < count; i++) {
        const Value *item = document_item(reader->document, list, i);
        int *channel = &node->channels[i];
        if (!document_integer(reader->document, item, "a channel", 0, MAX_CHANNELS - 1, channel))
            return false;
        if (used >> *channel & 1)
            return document_fail(reader->document, item, "channel %d is given twice", *channel);
        used |= 1ULL << *channel;
    }
    node->channels_given = true;
    // Channels that the board lacks, or has no microphone on, mean some other stream.
    if (used >> node->stream_channels || used & node->loopback) {
        node->stream_channels = 0;
        node->loopback = 0;
    }
    return true;
}

static bool read_pair(const Reader *reader, const Value *item, int mic_count, Pair *pair) {
    int ends[2], count;
    if (!document_list(reader->document, item, "a pair", 2, 2, &count))
        return false;
    for (int i = 0; i < 2; i++)
        if (!document_integer(reader->document, document_item(reader->document, item, i),
                              "a pair's microphone", 0, mic_count - 1, &ends[i]))
            return false;
    if (ends[0] == ends[1])
        return document_fail(reader->document, item, "microphone %d cannot pair with itself",
                             ends[0]);
    bool swap = ends[0] > ends[1];
    *pair = (Pair){(uint8_t)ends[swap], (uint8_t)ends[!swap]};
    return true;
}

static bool read_pairs(const Reader *reader, SiteNode *node) {
    const Value *list = get(reader, "pairs");
    if (!list)
        return true;
    if (node->ambisonic)
        return document_fail(reader->document, list, "Ambisonic channels do not form pairs");
    if (!document_list(reader->document, list, "pairs", 1, MAX_PAIRS, &node->pair_count))
        return false;
    node->pairs = NEW(Pair, node->pair_count);
    MicSet partners[MAX_MICS] = {0};
    for (int i = 0; i < node->pair_count; i++) {
        const Value *item = document_item(reader->document, list, i);
        Pair *pair = &node->pairs[i];
        if (!read_pair(reader, item, node->mic_count, pair))
            return false;
        if (partners[pair->first] >> pair->second & 1)
            return document_fail(reader->document, item, "pair [%d, %d] is given twice",
                                 pair->first, pair->second);
        partners[pair->first] |= 1U << pair->second;
    }
    return true;
}

static bool read_input(const Reader *reader, SiteNode *node) {
    const Value *file = get(reader, "file"), *device = get(reader, "device");
    if (file && device)
        return document_fail(reader->document, device, "give 'file' or 'device', not both");
    if (!file && !device)
        return true;
    const char *what = file ? "file" : "device";
    const char *text = document_text(reader->document, get(reader, what), what);
    if (!text)
        return false;
    if (strnlen(text, MAX_PATH) == MAX_PATH)
        return document_fail(reader->document, get(reader, what), "%s is longer than %d bytes",
                             what, MAX_PATH - 1);
    if (device)
        node->device = memory_copy_string(text);
    else
        node->file = path_beside(strcmp(text, "-") == 0 ? "" : reader->site->path, text);
    return true;
}

static bool read_pose(const Reader *reader, SiteNode *node) {
    const Value *position = get(reader, "position"), *rotation = get(reader, "rotation");
    if ((position && !document_vec3(reader->document, position, "position", &node->position)) ||
        (rotation && !document_vec3(reader->document, rotation, "rotation", &node->angles)))
        return false;
    Vec3 angles = node->angles;
    if (fmax(fabs(angles.x), fmax(fabs(angles.y), fabs(angles.z))) > MAX_ANGLE)
        return document_fail(reader->document, rotation,
                             "rotation [%g, %g, %g] must be in degrees, from -%g to %g", angles.x,
                             angles.y, angles.z, MAX_ANGLE, MAX_ANGLE);
    node->rotation = mat3_from_angles(angles.x, angles.y, angles.z);
    return site_check_position(reader->site, node, reader->error) || fail_at(reader, position);
}

static bool copy_name(const Reader *reader, const Value *value, char name[MAX_NAME]) {
    const char *text = document_text(reader->document, value, "name");
    if (!text)
        return false;
    if (strlen(text) >= MAX_NAME)
        return document_fail(reader->document, value, "name '%.80s' is longer than %d bytes", text,
                             MAX_NAME - 1);
    memcpy(name, text, strlen(text) + 1);
    return true;
}

bool site_read_name(const Reader *reader, const char *kind, char name[MAX_NAME], int index,
                    size_t stride) {
    const Value *value = get(reader, "name");
    if (!value)
        return document_fail(reader->document, reader->entry, "this %s has no 'name'", kind);
    if (!copy_name(reader, value, name))
        return false;
    for (int back = 1; back <= index; back++)
        if (strcmp(name - back * stride, name) == 0)
            return document_fail(reader->document, value, "two %ss have the name '%s'", kind, name);
    document_set_subject(reader->document, kind, name);
    return true;
}

static bool read_node(const Reader *reader, int index) {
    static const char *const keys[] = {"name",     "array", "mics", "spacing", "baffle",
                                       "channels", "pairs", "file", "device",  "position",
                                       "rotation", "key",   NULL};
    SiteNode *node = &reader->site->nodes[index];
    document_set_subject(reader->document, NULL, NULL);
    return document_mapping(reader->document, reader->entry, "a node", keys) &&
           site_read_name(reader, "node", node->name, index, sizeof *node) &&
           read_array(reader, node) && read_channels(reader, node) && read_pairs(reader, node) &&
           read_input(reader, node) && read_pose(reader, node) && read_key(reader, &node->key) &&
           (site_check_placement(reader->site, index, reader->error) || fail_at(reader, NULL));
}

static bool read_nodes(Reader reader) {
    const Value *list = get(&reader, "nodes");
    int count;
    if (!list)
        return document_fail(reader.document, reader.entry, "the site has no 'nodes'");
    if (!document_list(reader.document, list, "nodes", 1, MAX_NODES, &count))
        return false;
    reader.site->nodes = NEW(SiteNode, count);
    for (int i = 0; i < count; i++) {
        reader.site->node_count = i + 1;
        reader.entry = document_item(reader.document, list, i);
        if (!read_node(&reader, i))
            return false;
    }
    return true;
}

static bool read_subscribers(Reader reader) {
    static const char *const keys[] = {"name", "key", NULL};
    const Value *list = get(&reader, "subscribers");
    Site *site = reader.site;
    if (!list)
        return true;
    if (!document_list(reader.document, list, "subscribers", 0, MAX_SUBSCRIBERS,
                       &site->subscriber_count))
        return false;
    site->subscribers = NEW(Subscriber, site->subscriber_count);
    for (int i = 0; i < site->subscriber_count; i++) {
        Subscriber *subscriber = &site->subscribers[i];
        reader.entry = document_item(reader.document, list, i);
        if (!document_mapping(reader.document, reader.entry, "a subscriber", keys) ||
            !site_read_name(&reader, "subscriber", subscriber->name, i, sizeof *subscriber) ||
            !read_key(&reader, &subscriber->key))
            return false;
        document_set_subject(reader.document, NULL, NULL);
    }
    return true;
}

static bool read_room(const Reader *reader) {
    static const char *const keys[] = {"size", NULL};
    const Value *room = get(reader, "room");
    if (!room)
        return true;
    const Value *size = document_get(reader->document, room, "size");
    if (!document_mapping(reader->document, room, "room", keys))
        return false;
    if (!size)
        return document_fail(reader->document, room, "room needs 'size: [x, y, z]'");
    reader->site->has_room = true;
    return document_vec3(reader->document, size, "size", &reader->site->room_size) &&
           (site_check_room(reader->site->room_size, reader->error) || fail_at(reader, size));
}

// Read before all else: a later version's keys would only give confusing messages.
static bool read_version(const Reader *reader) {
    const Value *value = get(reader, "version");
    int version = SITE_VERSION;
    if (value && !document_integer(reader->document, value, "version", 1, 1000000, &version))
        return false;
    return version <= SITE_VERSION ||
           document_fail(reader->document, value,
                         "version %d needs a newer Earshot; this one reads version %d", version,
                         SITE_VERSION);
}

Site *site_parse(const char *text, size_t size, const char *path, Error *error) {
    static const char *const keys[] = {"version", "name",        "room", "nodes", "zones",
                                       "ignore",  "subscribers", "key",  NULL};
    Document *document = document_parse(text, size, path, error);
    if (!document)
        return NULL;
    Site *site = NEW(Site, 1);
    site->path = memory_copy_string(path);
    Reader reader = {document, site, error, document_root(document)};
    const Value *name = get(&reader, "name");
    bool ok = read_version(&reader) &&
              document_mapping(document, reader.entry, "the site file", keys) &&
              (!name || copy_name(&reader, name, site->name)) && read_room(&reader) &&
              read_key(&reader, &site->key) && site_read_zones(&reader) &&
              read_subscribers(reader) && read_nodes(reader);
    document_destroy(document);
    if (ok)
        return site;
    site_destroy(site);
    return NULL;
}
