#include "common/seld.h"

#include "common/simd.h"

#define MIC_TOLERANCE 0.001 // Metres.

static bool read_mics(const Tensors *tensors, SeldSettings *settings, Error *error) {
    const Tensor *mics = tensors_find(tensors, "mics");
    settings->mic_count = mics ? mics->shape[0] : 4;
    if (!mics)
        return true;
    if (settings->mic_count < 2 || settings->mic_count > MAX_MICS)
        return error_set(error, "tensor 'mics' has %d microphones, not from 2 to %d",
                         settings->mic_count, MAX_MICS);
    settings->mics = tensors_bind(tensors, "mics", 2, (int[]){settings->mic_count, 3}, error);
    return settings->mics;
}

bool seld_settings_read(const Tensors *tensors, SeldSettings *settings, Error *error) {
    *settings = (SeldSettings){.sequence = 256, .recurrent = true};
    return read_mics(tensors, settings, error) &&
           tensors_outputs(tensors, "blocks.0.conv.weight", SIMD_WIDTH, SELD_MAX_WIDTH,
                           &settings->channels, error) &&
           tensors_outputs(tensors, "activity.0.weight", SIMD_WIDTH, SELD_MAX_WIDTH,
                           &settings->width, error) &&
           tensors_integer_setting(tensors, "sequence", 2, SELD_MAX_SEQUENCE, &settings->sequence,
                                   error) &&
           tensors_flag_setting(tensors, "logarithm", &settings->logarithm, error) &&
           tensors_flag_setting(tensors, "recurrent", &settings->recurrent, error);
}

bool seld_read_model(Model *model, Error *error) {
    SeldSettings settings;
    if (!seld_settings_read(model->tensors, &settings, error))
        return false;
    model->framing = (Framing){.hop = SELD_HOP,
                               .window = SELD_FRAME,
                               .instant = SELD_FRAME / 2,
                               .delay = settings.sequence - 1};
    return class_names_read(model->tensors, &model->classes, error);
}

static Vec3 trained_mic(const SeldSettings *settings, ptrdiff_t mic) {
    const float *place = settings->mics + 3 * mic;
    return (Vec3){place[0], place[1], place[2]};
}

void seld_trained_array(const Model *model, SiteNode *node) {
    SeldSettings settings;
    Error impossible;
    seld_settings_read(model->tensors, &settings, &impossible);
    if (!settings.mics)
        preset_apply("foa", node, &impossible);
    node->mic_count = settings.mic_count;
    for (int mic = 0; settings.mics && mic < settings.mic_count; mic++) {
        node->mics[mic] = trained_mic(&settings, mic);
        node->channels[mic] = mic;
    }
}

static bool check_array(const SeldSettings *settings, const SiteNode *node, Error *error) {
    if (!settings->mics)
        return node->ambisonic ||
               error_set(error,
                         "the model was trained for first-order Ambisonics (the array 'foa'), and "
                         "node '%s' is an array of %d microphones",
                         node->name, node->mic_count);
    if (node->ambisonic)
        return error_set(error,
                         "the model was trained for an array of %d microphones, and node '%s' is "
                         "Ambisonics",
                         settings->mic_count, node->name);
    if (node->mic_count != settings->mic_count)
        return error_set(error,
                         "the model was trained for an array of %d microphones, and node '%s' has "
                         "%d",
                         settings->mic_count, node->name, node->mic_count);
    // Directions do not depend on where the node's origin is.
    Vec3 shift = vec3_subtract(node->mics[0], trained_mic(settings, 0));
    for (int mic = 1; mic < node->mic_count; mic++) {
        Vec3 wanted = vec3_add(trained_mic(settings, mic), shift);
        if (vec3_distance(node->mics[mic], wanted) > MIC_TOLERANCE)
            return error_set(error,
                             "the model was trained for another array: microphone %d of node '%s' "
                             "would have to be at [%.4g, %.4g, %.4g]",
                             mic, node->name, wanted.x, wanted.y, wanted.z);
    }
    return true;
}

bool seld_check_site(const Model *model, const Site *site, Error *error) {
    if (site->has_room)
        return error_set(error, "SELDnet gives directions from one array, not positions in a room: "
                                "remove 'room' or use the built-in model");
    if (site->node_count > 1)
        return error_set(error,
                         "SELDnet needs all its microphones on one node, and the site has %d nodes",
                         site->node_count);
    SeldSettings settings;
    return seld_settings_read(model->tensors, &settings, error) &&
           (!site->node_count || check_array(&settings, site->nodes, error));
}
