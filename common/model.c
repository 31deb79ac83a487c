#include "common/model.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/class_vector.h"
#include "common/embed.h"
#include "common/frame.h"
#include "common/memory.h"
#include "common/paper.h"
#include "common/seld.h"

EMBED(builtin_model, "models/steered.safetensors");
EMBED(builtin_classes, "models/classes.safetensors");

// Raise a method's number when its vectors change their meaning.
enum { SRP_FINGERPRINT = 0x53525001, MUSIC_FINGERPRINT = 0x4d555301 };

static const Framing STEERED_FRAMING = {.hop = 1024, .window = 2048, .start = -128};
// With the step before, whose frames MUSIC also takes, this is centred on the instant.
static const Framing MUSIC_FRAMING = {.hop = 1024, .window = 1280, .start = -128};

const char *model_family_name(Family family) {
    static const char *const names[] = {[FAMILY_STEERED] = "steered",
                                        [FAMILY_PAPER] = "paper",
                                        [FAMILY_SRP] = "srp",
                                        [FAMILY_MUSIC] = "music",
                                        [FAMILY_SELD] = "seld"};
    return names[family];
}

static bool names_family(const char *name, Family family) {
    return strcasecmp(name, model_family_name(family)) == 0;
}

static bool read_family(const Tensors *tensors, Family *family, Error *error) {
    const char *name = tensors_setting(tensors, "family");
    const char *format = tensors_setting(tensors, "format");
    bool summed = tensors_setting(tensors, "checksum");
    if (!name) {
        // The published weights have no metadata. One of our files must not pass for them.
        *family = FAMILY_PAPER;
        return (!summed && paper_recognise(tensors)) ||
               error_set(error, "it is not a model: its metadata names no 'family', and it is not "
                                "the published Neural-SRP");
    }
    if (!format || !summed)
        return error_set(error, "its metadata lacks '%s'", format ? "checksum" : "format");
    if (strcmp(format, MODEL_FORMAT) != 0)
        return error_set(
            error, "it has format '%.16s', and this release reads format " MODEL_FORMAT, format);
    *family = names_family(name, FAMILY_PAPER)  ? FAMILY_PAPER
              : names_family(name, FAMILY_SELD) ? FAMILY_SELD
                                                : FAMILY_STEERED;
    return names_family(name, *family) ||
           error_set(error, "its family is '%.32s'; this release knows steered, paper and seld",
                     name);
}

static bool read_steered(Model *model, Error *error) {
    model->framing = STEERED_FRAMING;
    if (!tensors_setting(model->tensors, "classes"))
        return true;
    return class_names_read(model->tensors, &model->classes, error) &&
           (class_names_find(&model->classes, CLASS_OTHER) >= 0 ||
            error_set(error, "its classes lack '" CLASS_OTHER "'"));
}

static bool read_settings(Model *model, Error *error) {
    if (model->family == FAMILY_STEERED)
        return read_steered(model, error);
    if (model->family == FAMILY_SELD)
        return seld_read_model(model, error);
    PaperSettings settings;
    if (!paper_settings_read(model->tensors, &settings, error))
        return false;
    model->framing = paper_framing(&settings);
    return true;
}

// Takes over `tensors`, which may be NULL after an error.
static Model *model_from_tensors(Tensors *tensors, Error *error) {
    if (!tensors)
        return NULL;
    Model *model = NEW(Model, 1);
    model->tensors = tensors;
    if (!read_family(tensors, &model->family, error) || !read_settings(model, error)) {
        model_destroy(model);
        return NULL;
    }
    model->fingerprint = tensors_fingerprint(tensors) + model->family;
    return model;
}

Model *model_parse(const void *bytes, size_t size, Error *error) {
    return model_from_tensors(tensors_parse(bytes, size, error), error);
}

static Model *model_from_file(const char *path, Error *error) {
    Tensors *tensors = tensors_load(path, error);
    Model *model = model_from_tensors(tensors, error);
    if (tensors && !model)
        error_prefix(error, "%s", path);
    return model;
}

static Model *model_from_method(const char *method, int sources, Error *error) {
    Family family = names_family(method, FAMILY_SRP) ? FAMILY_SRP : FAMILY_MUSIC;
    if (!names_family(method, family)) {
        error_set(error, "unknown method '%s'; the methods are srp and music", method);
        return NULL;
    }
    Model *model = NEW(Model, 1);
    *model = (Model){family, STEERED_FRAMING, SRP_FINGERPRINT, .sources = sources};
    if (family == FAMILY_MUSIC) {
        model->framing = MUSIC_FRAMING;
        // Its node picks the peaks, so both sides must agree on their number.
        model->fingerprint = MUSIC_FINGERPRINT + ((uint64_t)sources << 32);
    }
    return model;
}

static bool check_choice(const ModelChoice *choice, Error *error) {
    if (choice->path && choice->method)
        return error_set(error, "give --model or --method, not both");
    if (choice->sources && !choice->method)
        return error_set(error, "--sources needs --method: a model counts the sources itself");
    if (choice->sources < 0 || choice->sources > MAX_SOURCES)
        return error_set(error, "--sources is %d, not from 1 to %d", choice->sources, MAX_SOURCES);
    return true;
}

static Model *model_from_choice(const ModelChoice *choice, Error *error) {
    if (choice->method)
        return model_from_method(choice->method, choice->sources, error);
    if (choice->path)
        return model_from_file(choice->path, error);
    if (choice->classes)
        return model_parse(builtin_classes, builtin_classes_end - builtin_classes, error);
    return model_parse(builtin_model, builtin_model_end - builtin_model, error);
}

Model *model_load(const ModelChoice *choice, Error *error) {
    Model *model = check_choice(choice, error) ? model_from_choice(choice, error) : NULL;
    if (model && choice->classes && !model->classes.count) {
        error_set(error,
                  "%s does not say what sounds are: use the built-in model, or one from "
                  "`earshot teach`",
                  choice->path ? choice->path : choice->method);
        model_destroy(model);
        return NULL;
    }
    return model;
}

void model_destroy(Model *model) {
    if (model)
        tensors_destroy(model->tensors);
    free(model);
}

static uint64_t builtin_fingerprints[2]; // Without classes, and with them.

static void find_builtin_fingerprints(void) {
    for (int classes = 0; classes < 2; classes++) {
        Error ignored;
        Model *model = model_load(&(ModelChoice){.classes = classes}, &ignored);
        builtin_fingerprints[classes] = model ? model->fingerprint : 0;
        model_destroy(model);
    }
}

void model_label(const char *family, uint64_t fingerprint, char label[MODEL_LABEL_SIZE]) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_builtin_fingerprints);
    if (fingerprint == builtin_fingerprints[0] || fingerprint == builtin_fingerprints[1])
        snprintf(label, MODEL_LABEL_SIZE, "the built-in one %s --classes",
                 fingerprint == builtin_fingerprints[1] ? "with" : "without");
    else
        snprintf(label, MODEL_LABEL_SIZE, "%.16s %016" PRIx64, family, fingerprint);
}

bool model_check_site(const Model *model, const Site *site, Error *error) {
    if (model->family == FAMILY_SELD)
        return seld_check_site(model, site, error);
    if (site->has_room && model->family == FAMILY_PAPER)
        return error_set(error,
                         "the paper's network gives the direction from one compact array, not "
                         "positions in a room: remove 'room' or use the built-in model");
    if (site->has_room && model->family == FAMILY_MUSIC)
        return error_set(error, "MUSIC gives directions from one array, not positions in a room: "
                                "remove 'room', or use --method srp or the built-in model");
    if (site->node_count > 1 && model->family == FAMILY_MUSIC)
        return error_set(error,
                         "MUSIC needs all its microphones on one node, and the site has %d nodes: "
                         "use --method srp or the built-in model",
                         site->node_count);
    for (int node = 0; node < site->node_count; node++)
        if (site->nodes[node].ambisonic && model->family != FAMILY_MUSIC)
            return error_set(
                error,
                "node '%s' is Ambisonics, whose channels have no delays between them for "
                "the %s family to measure: use --method music, or a SELDnet model",
                site->nodes[node].name, model_family_name(model->family));
    return true;
}
