// CURVE keys. Public keys stand in the site file; each secret key has a file of its own.
#pragma once

#include "common/site.h"

#define KEYS_FOLDER "keys"
enum { KEY_TEXT_SIZE = 41, KEY_OF_AGGREGATOR = -1 };

// In Z85.
typedef struct {
    char public[KEY_TEXT_SIZE], secret[KEY_TEXT_SIZE];
} KeyPair;

// An `owner` is KEY_OF_AGGREGATOR, a node's index, or after the nodes a subscriber. This is the
// number after the last.
int keys_owner_count(const Site *site);
const char *keys_public(const Site *site, int owner);
// keys/aggregator.key, keys/node-NAME.key or keys/subscriber-NAME.key, beside the site file. The
// caller frees it.
char *keys_path(const Site *site, int owner);

// Makes a new pair, in a new file that only its user can read.
bool keys_create(const char *path, KeyPair *keys, Error *error);
// Refuses a file that everyone can read.
bool keys_load(const char *path, KeyPair *keys, Error *error);

// The keys that the aggregator or a node must use on this site, from `path` or, if that is NULL,
// from keys_path. Sets `*used` to `keys`, or to NULL for a site without keys.
bool keys_for_site(const Site *site, int owner, const char *path, KeyPair *keys,
                   const KeyPair **used, Error *error);
