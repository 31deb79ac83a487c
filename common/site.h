// A site: the room, its nodes and its zones, as read from a site file. Immutable once loaded.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"
#include "common/zone.h"

enum { SITE_VERSION = 1 };
enum { MAX_MICS = 32, MAX_CHANNELS = 64, MAX_NODES = 1024, MAX_SUBSCRIBERS = 64 };
enum { MAX_PAIRS = MAX_MICS * (MAX_MICS - 1) / 2 };

// A set of a node's microphones: bit i is mics[i].
typedef uint32_t MicSet;

typedef struct {
    uint8_t first, second; // Indices into mics.
} Pair;

typedef struct {
    char name[MAX_NAME];
    const char *preset; // The name of the board that gave the microphones, or NULL. Not owned.
    int mic_count;
    Vec3 mics[MAX_MICS];    // In the node's own frame.
    int channels[MAX_MICS]; // The input channel of each microphone.
    bool channels_given;    // By the site file or by the preset.
    int stream_channels;    // What the preset's board delivers; 0 without a preset.
    uint64_t loopback;      // Channels of a board that may rotate them which carry no microphone.
    bool rigid;             // `baffle: sphere`: the microphones sit on a rigid sphere.
    bool ambisonic;         // `array: foa`: four channels, ACN order, SN3D; mics are all zero.
    Pair *pairs;            // The `pairs` key, or NULL to let the model choose.
    int pair_count;
    char *file;   // Relative to the working directory, or NULL. "-" is standard input.
    char *device; // Or NULL.
    char *key;    // The node's public key in Z85, or NULL.
    Vec3 position;
    Vec3 angles;   // Yaw, pitch, roll.
    Mat3 rotation; // From the node's frame to the room's.
} SiteNode;

// A program that may read the tracks that the aggregator publishes.
typedef struct {
    char name[MAX_NAME];
    char *key; // Its public key in Z85, or NULL.
} Subscriber;

typedef struct {
    char *path;          // Of the site file, or NULL.
    char name[MAX_NAME]; // Or empty.
    bool has_room;
    Vec3 room_size;
    char *key; // The aggregator's public key in Z85, or NULL.
    int node_count;
    SiteNode *nodes;
    int zone_count, ignored_count, subscriber_count;
    Zone *zones, *ignored;
    Subscriber *subscribers;
} Site;

// Also logs a warning for what is allowed but probably a slip.
Site *site_load(const char *path, Error *error);
// `path` names the text in messages and anchors its relative paths.
Site *site_parse(const char *text, size_t size, const char *path, Error *error);
// One node at the origin that reads `file`.
Site *site_from_recording(const char *file, const char *preset, Error *error);
// The same from a copy of `node`, which must own no memory.
Site *site_from_node(const SiteNode *node, const char *file);
// Writes what site_load reads back, with paths relative to `path`.
bool site_save(const Site *site, const char *path, Error *error);
void site_destroy(Site *site);

// The node's index, or -1.
int site_find_node(const Site *site, const char *name);

// Gives `node` the preset's microphones and channels. The error lists the presets.
bool preset_apply(const char *preset, SiteNode *node, Error *error);
// The presets' names in turn, then NULL.
const char *preset_name(int index);
// Whether the node's preset has left it to the user to say how far apart the microphones are.
bool site_node_needs_spacing(const SiteNode *node);

// From the node's frame to the room's.
static inline Vec3 site_node_place(const SiteNode *node, Vec3 point) {
    return vec3_add(node->position, mat3_apply(&node->rotation, point));
}

static inline MicSet site_node_all_mics(const SiteNode *node) {
    return (MicSet)((1ULL << node->mic_count) - 1);
}
