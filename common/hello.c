#include "common/hello.h"

#include <string.h>

#include "common/hash.h"

// Metres: forgives a site file that was saved with fewer digits.
#define TOLERANCE 1e-5

// The paper's network reads the whole array, however it is split. The other families work in each
// node's own frame, so the aggregator alone needs the poses.
static uint64_t hash_site(const Model *model, const Site *site) {
    if (model->family != FAMILY_PAPER)
        return 0;
    uint64_t sum = 0;
    for (const SiteNode *node = site->nodes; node < site->nodes + site->node_count; node++) {
        uint64_t hash =
            hash_bytes(HASH_START, node->pairs, (size_t)node->pair_count * sizeof(Pair));
        for (int mic = 0; mic < node->mic_count; mic++) {
            // The odd step keeps round coordinates off the edges where machines round differently.
            Vec3 place = vec3_scale(site_node_place(node, node->mics[mic]), M_PI / TOLERANCE);
            int64_t cell[] = {llround(place.x), llround(place.y), llround(place.z)};
            hash = hash_bytes(hash, cell, sizeof cell);
        }
        sum += hash;
    }
    return sum;
}

static void put_vec3(double *values, Vec3 a) {
    values[0] = a.x;
    values[1] = a.y;
    values[2] = a.z;
}

static void describe_geometry(Hello *hello, const SiteNode *node) {
    for (ptrdiff_t i = 0; i < node->mic_count; i++)
        put_vec3(hello->mics + 3 * i, node->mics[i]);
    for (ptrdiff_t i = 0; i < node->pair_count; i++) {
        hello->pairs[2 * i] = node->pairs[i].first;
        hello->pairs[2 * i + 1] = node->pairs[i].second;
    }
    Wire__Geometry *geometry = hello->message.geometry = &hello->geometry;
    wire__geometry__init(geometry);
    geometry->mics = hello->mics;
    geometry->n_mics = 3 * (size_t)node->mic_count;
    geometry->pairs = (ProtobufCBinaryData){2 * (size_t)node->pair_count, hello->pairs};
    geometry->rigid = node->rigid;
    geometry->ambisonic = node->ambisonic;
}

static void describe_layout(Hello *hello, const Layout *layout) {
    for (ptrdiff_t i = 0; i < layout->curve_count; i++) {
        hello->curve_pairs[2 * i] = layout->curves[i].pair.first;
        hello->curve_pairs[2 * i + 1] = layout->curves[i].pair.second;
        hello->curve_bins[i] = (uint32_t)layout->curves[i].bins;
    }
    Wire__Layout *message = hello->message.layout = &hello->layout;
    wire__layout__init(message);
    message->plain = (uint32_t)layout->plain;
    message->harmonics = (uint32_t)layout->harmonics;
    message->curve_bins = hello->curve_bins;
    message->n_curve_bins = (size_t)layout->curve_count;
    message->curve_pairs = (ProtobufCBinaryData){2 * message->n_curve_bins, hello->curve_pairs};
}

void hello_describe(Hello *hello, const Model *model, const Site *site, int node,
                    const Layout *layout) {
    wire__hello__init(&hello->message);
    hello->message.version = WIRE_VERSION;
    hello->message.name = (char *)site->nodes[node].name;
    hello->message.family = (char *)model_family_name(model->family);
    hello->message.model = model->fingerprint;
    describe_geometry(hello, &site->nodes[node]);
    hello->geometry.site = hash_site(model, site);
    if (layout)
        describe_layout(hello, layout);
}

static bool values_agree(const double *a, const double *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(fabs(a[i] - b[i]) <= TOLERANCE))
            return false;
    return true;
}

static bool check_geometry(const Wire__Geometry *its, const Wire__Geometry *ours,
                           const char *reader, Error *error) {
    if (its->n_mics != ours->n_mics)
        return error_set(error, "it has %zu microphones, but %s's site file gives it %zu",
                         its->n_mics / 3, reader, ours->n_mics / 3);
    for (size_t i = 0; i < ours->n_mics; i += 3)
        if (!values_agree(its->mics + i, ours->mics + i, 3))
            return error_set(error,
                             "its microphone %zu is at [%g, %g, %g], but %s's site file has it "
                             "at [%g, %g, %g]",
                             i / 3, its->mics[i], its->mics[i + 1], its->mics[i + 2], reader,
                             ours->mics[i], ours->mics[i + 1], ours->mics[i + 2]);
    if (its->pairs.len != ours->pairs.len ||
        (its->pairs.len && memcmp(its->pairs.data, ours->pairs.data, its->pairs.len) != 0))
        return error_set(error, "its pairs differ from those in %s's site file", reader);
    if (!its->rigid != !ours->rigid || !its->ambisonic != !ours->ambisonic)
        return error_set(error, "its kind of array or baffle differs from that in %s's site file",
                         reader);
    if (its->site != ours->site)
        return error_set(error,
                         "its site file places the nodes otherwise than %s's, and this model's "
                         "nodes depend on that",
                         reader);
    return true;
}

static bool refuse_model(const Wire__Hello *its, const Wire__Hello *ours, const char *reader,
                         Error *error) {
    char labels[2][MODEL_LABEL_SIZE];
    model_label(its->family, its->model, labels[0]);
    model_label(ours->family, ours->model, labels[1]);
    return error_set(error,
                     "its model is %s, but %s's is %s; both need the same --model, --method, "
                     "--classes and release",
                     labels[0], reader, labels[1]);
}

bool hello_check(const Wire__Hello *hello, const Model *model, const Site *site, int node,
                 const char *reader, Error *error) {
    Hello ours;
    hello_describe(&ours, model, site, node, NULL);
    if (hello->model != model->fingerprint)
        return refuse_model(hello, &ours.message, reader, error);
    if (!hello->geometry)
        return error_set(error, "it declares no geometry");
    return check_geometry(hello->geometry, &ours.geometry, reader, error);
}

static int saturate(uint32_t count) {
    return count > INT32_MAX ? INT32_MAX : (int)count;
}

bool hello_read_layout(const Wire__Hello *hello, const SiteNode *node, Layout *layout,
                       Error *error) {
    const Wire__Layout *message = hello->layout;
    if (!message || message->n_curve_bins > MAX_CURVES ||
        message->curve_pairs.len != 2 * message->n_curve_bins)
        return error_set(error, "it declares no layout, or a malformed one");
    *layout = (Layout){.plain = saturate(message->plain),
                       .harmonics = saturate(message->harmonics),
                       .curve_count = (int)message->n_curve_bins};
    for (size_t i = 0; i < message->n_curve_bins; i++) {
        const uint8_t *pair = message->curve_pairs.data + 2 * i;
        layout->curves[i] = (Curve){{pair[0], pair[1]}, saturate(message->curve_bins[i])};
    }
    return layout_check(layout, node, error);
}
