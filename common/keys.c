#include "common/keys.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

#include "common/file.h"
#include "common/secret.h"
#include "common/text.h"

#define KEY_FILE_TAG "earshot-secret-key"
enum { KEY_FILE_VERSION = 1 };

int keys_owner_count(const Site *site) {
    return site->node_count + site->subscriber_count;
}

const char *keys_public(const Site *site, int owner) {
    if (owner >= site->node_count)
        return site->subscribers[owner - site->node_count].key;
    return owner == KEY_OF_AGGREGATOR ? site->key : site->nodes[owner].key;
}

char *keys_path(const Site *site, int owner) {
    char name[3 * MAX_NAME + 32] = KEYS_FOLDER "/aggregator";
    if (owner != KEY_OF_AGGREGATOR) {
        bool node = owner < site->node_count;
        const char *letter =
            node ? site->nodes[owner].name : site->subscribers[owner - site->node_count].name;
        snprintf(name, sizeof name, KEYS_FOLDER "/%s-", node ? "node" : "subscriber");
        for (; *letter; letter++)
            text_append(name, sizeof name, strchr("/%", *letter) ? "%%%02X" : "%c", *letter);
    }
    text_append(name, sizeof name, ".key");
    return path_beside(site->path, name);
}

bool keys_create(const char *path, KeyPair *keys, Error *error) {
    if (zmq_curve_keypair(keys->public, keys->secret) != 0)
        return error_set(error, "cannot make a key: %s", zmq_strerror(errno));
    char text[128];
    snprintf(text, sizeof text, KEY_FILE_TAG " %d\n%s", KEY_FILE_VERSION, keys->secret);
    return secret_create(path, text, error);
}

static bool keys_parse(char *text, KeyPair *keys, Error *error) {
    const char *spaces = " \t\r\n";
    char *rest;
    const char *tag = strtok_r(text, spaces, &rest), *version = strtok_r(NULL, spaces, &rest);
    const char *secret = strtok_r(NULL, spaces, &rest);
    int number;
    if (!secret || strcmp(tag, KEY_FILE_TAG) != 0)
        return error_set(error, "not a secret key from 'earshot keygen'");
    if (!text_to_integer(version, 1, KEY_FILE_VERSION, &number))
        return error_set(error, "a key of version %.8s needs a newer Earshot", version);
    if (strlen(secret) != KEY_TEXT_SIZE - 1 || zmq_curve_public(keys->public, secret) != 0)
        return error_set(error, "the key is damaged");
    memcpy(keys->secret, secret, KEY_TEXT_SIZE);
    return true;
}

bool keys_load(const char *path, KeyPair *keys, Error *error) {
    char *text = secret_load(path, "the secret key", error);
    bool ok = text && (keys_parse(text, keys, error) || error_prefix(error, "%s", path));
    free(text);
    return ok;
}

static bool load_matching(const char *path, const char *public, KeyPair *keys, Error *error) {
    if (!path_exists(path))
        return error_set(error,
                         "the site has keys, but the secret key %s is missing; copy it from where "
                         "'earshot keygen' ran, or name it with --key",
                         path);
    return keys_load(path, keys, error) &&
           (strcmp(keys->public, public) == 0 ||
            error_set(error, "%s does not belong to the public key in the site file", path));
}

bool keys_for_site(const Site *site, int owner, const char *path, KeyPair *keys,
                   const KeyPair **used, Error *error) {
    const char *public = keys_public(site, owner);
    bool wanted = path || site->key;
    for (int other = 0; other < keys_owner_count(site); other++)
        wanted = wanted || keys_public(site, other);
    *used = wanted ? keys : NULL;
    if (!wanted)
        return true;
    if (!site->key)
        return error_set(error, "%s has no key for the aggregator; 'earshot keygen %s' adds it",
                         site->path, site->path);
    if (!public)
        return error_set(error, "%s has no key for node '%s'; 'earshot keygen %s' adds it",
                         site->path, site->nodes[owner].name, site->path);
    char *usual = keys_path(site, owner);
    bool ok = load_matching(path ? path : usual, public, keys, error);
    free(usual);
    return ok;
}
