#include "common/site.h"

#include <stdlib.h>
#include <string.h>

#include "common/document.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/site_check.h"

Site *site_load(const char *path, Error *error) {
    size_t size;
    char *text = file_load(path, DOCUMENT_MAX_BYTES, &size, error);
    Site *site = text ? site_parse(text, size, path, error) : NULL;
    free(text);
    if (site)
        site_warn(site);
    return site;
}

Site *site_from_node(const SiteNode *node, const char *file) {
    Site *site = NEW(Site, 1);
    site->node_count = 1;
    site->nodes = NEW(SiteNode, 1);
    *site->nodes = *node;
    site->nodes->file = memory_copy_string(file);
    site->nodes->rotation = mat3_from_angles(node->angles.x, node->angles.y, node->angles.z);
    return site;
}

Site *site_from_recording(const char *file, const char *preset, Error *error) {
    SiteNode node = {.name = "array"};
    if (!preset_apply(preset, &node, error))
        return NULL;
    if (site_node_needs_spacing(&node)) {
        error_set(error, "%s needs a site file, to give its 'spacing'", node.preset);
        return NULL;
    }
    return site_from_node(&node, file);
}

void site_destroy(Site *site) {
    if (!site)
        return;
    for (int i = 0; i < site->node_count; i++) {
        free(site->nodes[i].pairs);
        free(site->nodes[i].file);
        free(site->nodes[i].device);
        free(site->nodes[i].key);
    }
    for (int i = 0; site->subscribers && i < site->subscriber_count; i++)
        free(site->subscribers[i].key);
    free(site->nodes);
    free(site->zones);
    free(site->ignored);
    free(site->subscribers);
    free(site->path);
    free(site->key);
    free(site);
}

int site_find_node(const Site *site, const char *name) {
    for (int i = 0; i < site->node_count; i++)
        if (strcmp(site->nodes[i].name, name) == 0)
            return i;
    return -1;
}

bool site_node_needs_spacing(const SiteNode *node) {
    return node->preset && !node->ambisonic && vec3_distance(node->mics[0], node->mics[1]) == 0;
}
