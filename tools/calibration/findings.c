#include "tools/calibration/findings.h"

#include "common/log.h"
#include "common/text.h"
#include "tools/calibration/rotation.h"

#define FAR_TURN (60 * DEGREE)
#define FAR_METRES 0.7
#define FAR_HEIGHT 0.2
#define FAINT_SHARE 0.5

static double round_to(double value, double steps) {
    return round(value * steps) / steps + 0.0; // Adding zero turns -0 into +0.
}

static Vec3 round_all(Vec3 values, double steps) {
    return (Vec3){round_to(values.x, steps), round_to(values.y, steps), round_to(values.z, steps)};
}

Placement findings_placement(const Site *site, const Calibration *calibration, int node) {
    const SiteNode *written = &site->nodes[node];
    const NodeResult *result = &calibration->nodes[node];
    Placement placement = {written->position, written->angles};
    if (result->source.rotation != VALUE_WRITTEN)
        placement.angles = round_all(rotation_angles(result->rotation), 10);
    if (vec3_distance(result->position, written->position) < 0.005)
        return placement;
    Vec3 at = round_all(result->position, 100), size = site->room_size;
    placement.position =
        site->has_room ? (Vec3){fmin(at.x, size.x), fmin(at.y, size.y), fmin(at.z, size.z)} : at;
    return placement;
}

void findings_log_placements(const Site *site, const Placement *placements) {
    for (int node = 0; node < site->node_count; node++) {
        Vec3 at = placements[node].position, angles = placements[node].angles;
        log_info("to copy by hand, node '%s': {position: [%g, %g, %g], rotation: [%g, %g, %g]}",
                 site->nodes[node].name, at.x, at.y, at.z, angles.x, angles.y, angles.z);
    }
}

void findings_log_left_out(const Walk *walk, const Calibration *calibration) {
    static const char *const reasons[] = {
        [NODE_ABSENT] = "sent nothing; is it running, and connected to this address?",
        [NODE_DEAF] = "heard next to nothing; check its 'array' and 'channels', try 'earshot "
                      "doctor' on it, and walk nearer to it",
        [NODE_DISAGREEING] = "disagrees with the others however it is turned; check its 'array', "
                             "its 'channels' and its position, and silence any sound close to it",
        [NODE_UNSURE] = "fits the walk in more than one rotation; walk past it, near and far, and "
                        "crouch for a part of the way",
    };
    for (int node = 0; node < walk->site->node_count; node++)
        if (calibration->nodes[node].outcome != NODE_CALIBRATED)
            log_warning("node '%s' is left as written, as it %s", walk->site->nodes[node].name,
                        reasons[calibration->nodes[node].outcome]);
}

static double mean_heard(const Walk *walk) {
    double sum = 0;
    for (int node = 0; node < walk->site->node_count; node++)
        sum += (double)walk->heard[walk->rigs[node].leader];
    return sum / walk->site->node_count;
}

static void log_node(const Walk *walk, const Calibration *calibration, int node) {
    const SiteNode *written = &walk->site->nodes[node];
    const NodeResult *result = &calibration->nodes[node];
    const Rig *rig = &walk->rigs[node];
    Placement placement = findings_placement(walk->site, calibration, node);
    double metres = vec3_distance(placement.position, written->position);
    double turn = vec3_length(rig_turn(rig, written->rotation, result->rotation));
    char text[256] = "";
    if (metres > 0)
        text_append(text, sizeof text, "moved by %.2f m (good to %.2f m)", metres, result->metres);
    else
        text_append(text, sizeof text, "position kept");
    if (result->source.rotation == VALUE_WRITTEN)
        text_append(text, sizeof text, ", rotation kept");
    else if (result->source.rotation == VALUE_SQUARE)
        text_append(text, sizeof text, ", turned by %.0f° (square to the room)", turn / DEGREE);
    else
        text_append(text, sizeof text, ", turned by %.0f° (good to %.0f°)", turn / DEGREE,
                    ceil(result->degrees));
    log_info("node '%s': %s; %.0f%% of what it heard agrees", written->name, text,
             100 * result->agreement);
    if (walk->heard[rig->leader] < FAINT_SHARE * mean_heard(walk))
        log_warning("node '%s' heard only %.0f s, far less than the others; if the talker came "
                    "near it, check its 'array' and 'channels'",
                    written->name, walk_seconds(walk, walk->heard[rig->leader]));
    if (turn > FAR_TURN)
        log_warning("node '%s' was far from its written rotation; channels in another order sound "
                    "the same, and the new rotation is right for either, unless two nodes have "
                    "each other's names",
                    written->name);
    if (metres > FAR_METRES)
        log_warning("node '%s' was far from its written position; measure it again, and check that "
                    "no two nodes have each other's names",
                    written->name);
}

static void log_unobserved(const Walk *walk, const Calibration *calibration, bool height_stated) {
    int lines = 0, used = 0;
    const char *anchor = NULL;
    for (int node = 0; node < walk->site->node_count; node++) {
        const Rig *rig = &walk->rigs[node];
        if (calibration->nodes[node].outcome != NODE_CALIBRATED || rig->leader != node)
            continue;
        used++;
        lines += rig->rank == 1;
        anchor = rig->anchored ? walk->site->nodes[node].name : anchor;
    }
    if (!walk->site->has_room)
        log_info("not observed: without a room, the positions, and how the nodes are turned as a "
                 "whole, which comes from the written rotations");
    else if (anchor)
        log_info("not observed: the microphones of node '%s', which are given in the room's frame; "
                 "scale and overall placement come from them",
                 anchor);
    else
        log_info("not observed: scale and overall placement, which come from the written "
                 "positions%s",
                 height_stated ? " and from --height" : "; --height would fix the height");
    if (walk->site->has_room && used == 2 && !anchor)
        log_info("not observed: with two nodes, their tilt together about the line between them, "
                 "which comes from the written rotations and from the walk being level");
    if (lines)
        log_info("not observed: the turn of a line of microphones about its own axis (%d node%s), "
                 "which does not matter",
                 lines, lines == 1 ? "" : "s");
}

void findings_log(const Walk *walk, const Calibration *calibration, double stated_height) {
    char where[96] = "";
    // The track's size is that of an even cover, which a walk along the walls exceeds.
    Vec3 size = walk->site->room_size;
    double length = fmin(calibration->track.length, fmax(size.x, size.y));
    double width = fmin(calibration->track.width, fmin(size.x, size.y));
    if (walk->site->has_room)
        text_append(where, sizeof where, " from a patch of %.1f x %.1f m, about %.1f m high",
                    length, width, calibration->height);
    log_info("heard %.0f s of sound%s", walk_seconds(walk, walk->shared), where);
    for (int node = 0; node < walk->site->node_count; node++)
        if (calibration->nodes[node].outcome == NODE_CALIBRATED)
            log_node(walk, calibration, node);
    if (stated_height && fabs(calibration->height - stated_height) > FAR_HEIGHT)
        log_warning("the written positions put the talker's mouth at %.1f m, too far from --height "
                    "%g to follow it; check that, and the nodes' heights",
                    calibration->height, stated_height);
    log_unobserved(walk, calibration, stated_height > 0);
}
