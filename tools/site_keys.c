#include "tools/site_keys.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/document.h"
#include "common/file.h"
#include "common/keys.h"
#include "common/log.h"
#include "common/memory.h"
#include "common/replace.h"

// Copies the text to `out` as it passes.
typedef struct {
    const char *next;
    size_t line, column;
    const char *line_end;
    FILE *out;
} Copier;

static void copy_until(Copier *copier, Spot spot) {
    while (*copier->next && (copier->line < spot.line ||
                             (copier->line == spot.line && copier->column < spot.column))) {
        char letter = *copier->next++;
        putc(letter, copier->out);
        if (letter == '\n' || (letter == '\r' && *copier->next != '\n')) {
            copier->line++;
            copier->column = 0;
        } else if ((*copier->next & 0xc0) != 0x80) { // The end of a UTF-8 character.
            copier->column++;
        }
    }
}

// The new key goes in front of one that is there, which works in every style of YAML.
static void insert_key(Copier *copier, Spot spot, const char *key) {
    if (!*key)
        return;
    copy_until(copier, spot);
    if (spot.flow)
        fprintf(copier->out, "\"key\": \"%s\", ", key);
    else
        fprintf(copier->out, "key: \"%s\"%s%*s", key, copier->line_end, (int)spot.column, "");
}

typedef struct {
    Spot spot;
    const char *key;
} Insertion;

static int compare_insertions(const void *first, const void *second) {
    Spot a = ((const Insertion *)first)->spot, b = ((const Insertion *)second)->spot;
    return a.line != b.line ? (int)a.line - (int)b.line : (int)a.column - (int)b.column;
}

static Spot find_spot(Document *document, const Site *site, int owner) {
    const Value *root = document_root(document);
    if (owner == KEY_OF_AGGREGATOR)
        return document_find_key(document, root, "nodes");
    bool node = owner < site->node_count;
    const Value *list = document_get(document, root, node ? "nodes" : "subscribers");
    const Value *entry = document_item(document, list, node ? owner : owner - site->node_count);
    const char *before = document_get(document, entry, "array") ? "array" : "mics";
    return document_find_key(document, entry, node ? before : "name");
}

static char *insert_keys(Document *document, const char *text, const Site *site,
                         const KeyPair *keys) {
    char *result;
    size_t size;
    Copier copier = {.next = text,
                     .line_end = strstr(text, "\r\n") ? "\r\n" : "\n",
                     .out = open_memstream(&result, &size)};
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0) // A byte order mark takes no column.
        copier.next += fwrite(text, 1, 3, copier.out);
    int count = 0;
    Insertion *insertions = NEW(Insertion, 1 + keys_owner_count(site));
    for (int owner = KEY_OF_AGGREGATOR; owner < keys_owner_count(site); owner++)
        insertions[count++] = (Insertion){find_spot(document, site, owner), keys[1 + owner].public};
    qsort(insertions, count, sizeof *insertions, compare_insertions);
    for (int i = 0; i < count; i++)
        insert_key(&copier, insertions[i].spot, insertions[i].key);
    free(insertions);
    fputs(copier.next, copier.out);
    fclose(copier.out);
    return result;
}

static bool holds_keys(const char *text, const Site *site, const KeyPair *keys) {
    Error ignored;
    Site *edited = site_parse(text, strlen(text), site->path, &ignored);
    bool ok = edited && keys_owner_count(edited) == keys_owner_count(site);
    for (int owner = KEY_OF_AGGREGATOR; ok && owner < keys_owner_count(site); owner++) {
        const char *wanted = keys[1 + owner].public, *found = keys_public(edited, owner);
        ok = !*wanted || (found && strcmp(found, wanted) == 0);
    }
    site_destroy(edited);
    return ok;
}

// Adds keys[1 + owner] for each owner, where they are not empty.
static char *site_keys_insert(const Site *site, const char *text, size_t size, const KeyPair *keys,
                              Error *error) {
    Document *document = document_parse(text, size, site->path, error);
    if (!document)
        return NULL;
    char *edited = insert_keys(document, text, site, keys);
    document_destroy(document);
    if (holds_keys(edited, site, keys))
        return edited;
    free(edited);
    error_set(error, "cannot add keys to %s as it is written; is it saved as UTF-8?", site->path);
    return NULL;
}

static bool make_folder(const Site *site, Error *error) {
    char *folder = path_beside(site->path, KEYS_FOLDER);
    bool ok = mkdir(folder, 0700) == 0 || errno == EEXIST ||
              error_set(error, "cannot create %s: %s", folder, strerror(errno));
    free(folder);
    return ok;
}

// A secret key is never replaced: one that is there already is the one that the site gets.
static bool provide_key(const Site *site, int owner, KeyPair *keys, Error *error) {
    char *path = keys_path(site, owner);
    bool existed = path_exists(path);
    bool ok = existed ? keys_load(path, keys, error)
                      : make_folder(site, error) && keys_create(path, keys, error);
    if (ok)
        log_info(existed ? "using %s, which was there; delete it too for a new key" : "made %s",
                 path);
    free(path);
    return ok;
}

static bool add_keys(const Site *site, const char *text, size_t size, KeyPair *keys, Error *error) {
    int added = 0;
    for (int owner = KEY_OF_AGGREGATOR; owner < keys_owner_count(site); owner++) {
        if (keys_public(site, owner))
            continue;
        if (!provide_key(site, owner, &keys[1 + owner], error))
            return false;
        added++;
    }
    if (!added) {
        log_info("the aggregator and every node in %s have a key already", site->path);
        return true;
    }
    char *edited = site_keys_insert(site, text, size, keys, error);
    bool ok = edited && file_replace(site->path, edited, strlen(edited), true, error);
    free(edited);
    if (ok)
        log_info("added %d public key%s to %s", added, added == 1 ? "" : "s", site->path);
    return ok;
}

bool site_keys_provide(const char *path, Error *error) {
    size_t size;
    char *text = file_load(path, DOCUMENT_MAX_BYTES, &size, error);
    Site *site = text ? site_parse(text, size, path, error) : NULL;
    KeyPair *keys = site ? NEW(KeyPair, 1 + keys_owner_count(site)) : NULL;
    bool ok = site && add_keys(site, text, size, keys, error);
    free(keys);
    site_destroy(site);
    free(text);
    return ok;
}
