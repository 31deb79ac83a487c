#include "tools/calibration/rig.h"

#include "common/memory.h"
#include "tools/calibration/rotation.h"

// A dimension counts if the array's length along it is this share of the greatest.
#define LEAST_LENGTH 0.03
#define FARTHEST_MIDDLE 0.5 // Metres from a board's origin to its microphones.

static bool share_array(const SiteNode *a, const SiteNode *b) {
    bool same = a->pairs && b->pairs && a->mic_count == b->mic_count;
    for (int mic = 0; same && mic < a->mic_count; mic++)
        same = vec3_distance(a->mics[mic], b->mics[mic]) == 0 &&
               vec3_distance(site_node_place(a, a->mics[mic]), site_node_place(b, b->mics[mic])) <
                   1e-6;
    return same;
}

static Mat3 scatter_of(const SiteNode *node, Vec3 middle) {
    Mat3 scatter = {0};
    for (const Pair *pair = node->pairs; pair && pair < node->pairs + node->pair_count; pair++)
        scatter = mat3_add(
            scatter, mat3_outer(vec3_subtract(node->mics[pair->first], node->mics[pair->second])));
    for (int mic = 0; !node->pairs && mic < node->mic_count; mic++)
        scatter = mat3_add(scatter, mat3_outer(vec3_subtract(node->mics[mic], middle)));
    return scatter;
}

static void find_axes(Rig *rigs, const Site *site, int node) {
    Rig *rig = &rigs[node];
    Mat3 scatter = {0};
    for (int other = 0; other < site->node_count; other++)
        if (rigs[other].leader == rig->leader)
            scatter = mat3_add(scatter, scatter_of(&site->nodes[other], rig->middle));
    Eigen eigen = mat3_eigen(scatter);
    for (int i = 0; i < 3; i++) {
        double length = sqrt(fmax(eigen.values[i], 0) / eigen.values[0]);
        if (length > LEAST_LENGTH)
            rig->axes[rig->rank++] = vec3_scale(eigen.vectors[i], length);
    }
}

Rig *rigs_create(const Site *site) {
    Rig *rigs = NEW(Rig, site->node_count);
    for (int index = 0; index < site->node_count; index++) {
        const SiteNode *node = &site->nodes[index];
        Rig *rig = &rigs[index];
        while (rig->leader < index && !share_array(&site->nodes[rig->leader], node))
            rig->leader++;
        rig->middle = vec3_mean(node->mics, node->mic_count);
        for (int mic = 0; mic < node->mic_count; mic++)
            rig->radius = hypot(rig->radius, vec3_distance(node->mics[mic], rig->middle));
        rig->radius /= sqrt(node->mic_count);
        rig->written = (Pose){site_node_place(node, rig->middle), node->rotation};
        rig->anchored = site->has_room && vec3_length(node->position) == 0 &&
                        vec3_length(rig->middle) > FARTHEST_MIDDLE;
    }
    for (int node = 0; node < site->node_count; node++)
        find_axes(rigs, site, node);
    return rigs;
}

Vec3 rig_turn(const Rig *rig, Mat3 from, Mat3 to) {
    if (rig->rank > 1)
        return rotation_between(from, to);
    return rotation_aligning(mat3_apply(&from, rig->axes[0]), mat3_apply(&to, rig->axes[0]));
}

int rig_turn_axes(const Rig *rig, Mat3 rotation, Mat3 *axes) {
    Vec3 along = mat3_apply(&rotation, rig->axes[0]), across = vec3_perpendicular(along);
    *axes = (Mat3){{across, vec3_cross(along, across), vec3_scale(along, rig->rank > 1)}};
    return rig->rank > 1 ? 3 : 2;
}
