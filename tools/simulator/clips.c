#include "tools/simulator/clips.h"

#include <errno.h>
#include <fts.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/audio_file.h"
#include "common/file.h"
#include "common/log.h"
#include "common/memory.h"
#include "common/model.h"
#include "common/text.h"
#include "tools/simulator/signal.h"

enum { KEPT_SAMPLES = 1 << 26, TRIM_BLOCK = 160 };
#define SILENT_PEAK 2e-4F // The dither of a 16-bit file stays under this.

typedef struct {
    char *path;
    float *samples; // Once read, while there is room to keep them.
    int count;
} Clip;

typedef struct {
    char *name;
    int first, count; // Its clips.
    int seen;         // Before the split.
} Class;

struct Clips {
    Clip *clips;
    Class *classes;
    int clip_count, class_count;
    pthread_mutex_t lock; // Guards the clips' samples, and `kept`.
    int64_t kept;
};

static bool ends_with_any(const char *name, const char *const *endings) {
    while (*endings && !text_ends_with(name, *endings))
        endings++;
    return *endings;
}

static bool is_audio(const char *path) {
    static const char *const readable[] = {".wav", ".flac", ".ogg", ".oga", ".opus",
                                           ".mp3", ".aiff", ".aif", ".au",  ".caf",
                                           ".w64", ".rf64", NULL};
    static const char *const others[] = {".m4a", ".aac", ".mp4", ".webm", ".wma", ".amr", NULL};
    if (ends_with_any(path, others))
        log_warning("%s is left out: convert it to WAV, FLAC, Ogg or MP3", path);
    return ends_with_any(path, readable);
}

// Makes room for one more, doubling at each power of two.
static void *array_grow(void *array, int count, size_t size) {
    return count & (count - 1) ? array : memory_resize(array, count ? 2 * count : 1, size);
}

static void clips_add_class(Clips *clips, const char *name) {
    clips->classes = array_grow(clips->classes, clips->class_count, sizeof(Class));
    clips->classes[clips->class_count++] =
        (Class){.name = memory_copy_string(name), .first = clips->clip_count};
}

static bool clips_add_file(Clips *clips, const char *path, Split split, Error *error) {
    Class *group = &clips->classes[clips->class_count - 1];
    bool for_test = ++group->seen % TEST_EVERY == 0;
    if (split == (for_test ? SPLIT_TRAIN : SPLIT_TEST))
        return true;
    if (clips->clip_count == MAX_CLIPS)
        return error_set(error, "%s is past the limit of %d audio files", path, MAX_CLIPS);
    clips->clips = array_grow(clips->clips, clips->clip_count, sizeof(Clip));
    clips->clips[clips->clip_count++] = (Clip){.path = memory_copy_string(path)};
    group->count++;
    return true;
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool clips_list(Clips *clips, const char *folder, bool classed, Split split, Error *error) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, compare_names);
    if (!walk)
        return error_set(error, "cannot read %s: %s", folder, strerror(errno));
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        int kind = entry->fts_info, level = entry->fts_level;
        bool broken = kind == FTS_SLNONE || kind == FTS_NS;
        // Archives from a Mac carry a hidden twin of each file, and a folder of them.
        if (level > 0 && (entry->fts_name[0] == '.' || !strcmp(entry->fts_name, "__MACOSX")))
            fts_set(walk, entry, FTS_SKIP);
        else if (kind == FTS_DNR || kind == FTS_ERR)
            ok =
                error_set(error, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (kind == FTS_D && level == (classed ? 1 : 0))
            clips_add_class(clips, entry->fts_name);
        else if ((kind == FTS_F || broken) && is_audio(entry->fts_path))
            ok = classed && level == 1
                     ? error_set(error, "%s has no class: give each class its own subfolder",
                                 entry->fts_path)
                     : clips_add_file(clips, entry->fts_path, split, error);
        else if (broken)
            log_warning("%s is left out: it is a broken link, or cannot be read", entry->fts_path);
    }
    fts_close(walk);
    return ok;
}

static bool clips_check(const Clips *clips, const char *folder, bool classed, Error *error) {
    if (!clips->class_count)
        return error_set(error, "%s has no subfolders: it needs one of clips for each class",
                         folder);
    for (const Class *group = clips->classes; group < clips->classes + clips->class_count;
         group++) {
        const char *slash = classed ? "/" : "", *name = classed ? group->name : "";
        if (!group->seen)
            return error_set(error, "%s%s%s holds no audio files (WAV, FLAC, Ogg, MP3, AIFF)",
                             folder, slash, name);
        if (!group->count)
            return error_set(error, "%s%s%s has only %d clips, and a test split needs %d", folder,
                             slash, name, group->seen, TEST_EVERY);
        // Names go into truth files, which are opened in spreadsheets.
        if (strspn(name, "=+-@ ") || strpbrk(name, "\t\r\n"))
            return error_set(error,
                             "%s/%s: a class's name may not start with =, +, -, @ or a space, nor "
                             "hold a tab or a line break",
                             folder, name);
    }
    return true;
}

Clips *clips_open(const char *folder, bool classed, Split split, Error *error) {
    if (!path_is_folder(folder)) {
        error_set(error, path_exists(folder) ? "%s is not a folder" : "there is no folder %s",
                  folder);
        return NULL;
    }
    Clips *clips = NEW(Clips, 1);
    pthread_mutex_init(&clips->lock, NULL);
    if (clips_list(clips, folder, classed, split, error) &&
        clips_check(clips, folder, classed, error))
        return clips;
    clips_close(clips);
    return NULL;
}

void clips_close(Clips *clips) {
    if (!clips)
        return;
    for (int i = 0; i < clips->clip_count; i++) {
        free(clips->clips[i].path);
        free(clips->clips[i].samples);
    }
    for (int i = 0; i < clips->class_count; i++)
        free(clips->classes[i].name);
    pthread_mutex_destroy(&clips->lock);
    free(clips->clips);
    free(clips->classes);
    free(clips);
}

int clips_class_count(const Clips *clips) {
    return clips->class_count;
}

const char *clips_class_name(const Clips *clips, int label) {
    return clips->classes[label].name;
}

// Of a clip whose power is 1, drops the ends that are 30 dB under that.
static void clip_trim(Clip *clip) {
    const double quiet = 1e-3 * TRIM_BLOCK;
    int start = 0, end = clip->count;
    while (end - start > TRIM_BLOCK &&
           SIMD_CALL(signal_energy)(clip->samples + start, TRIM_BLOCK) < quiet)
        start += TRIM_BLOCK;
    while (end - start > TRIM_BLOCK &&
           SIMD_CALL(signal_energy)(clip->samples + end - TRIM_BLOCK, TRIM_BLOCK) < quiet)
        end -= TRIM_BLOCK;
    clip->count = end - start;
    memmove(clip->samples, clip->samples + start, clip->count * sizeof(float));
}

static bool clip_read(Clip *clip, Error *error) {
    int64_t count = 0;
    clip->samples = audio_file_load_mono(clip->path, SAMPLE_RATE, &count, error);
    if (!clip->samples)
        return false;
    clip->count = (int)count;
    if (SIMD_CALL(signal_peak)(clip->samples, clip->count) < SILENT_PEAK ||
        !SIMD_CALL(signal_standardise)(clip->samples, clip->count)) {
        free(clip->samples);
        error_set(error, "%s is silent", clip->path);
        return false;
    }
    clip_trim(clip);
    clip->samples = memory_resize(clip->samples, clip->count, sizeof(float));
    return true;
}

int clips_count(const Clips *clips, int label) {
    return clips->classes[label].count;
}

float *clips_read(const Clips *clips, int label, int index, int *count, Error *error) {
    Clip clip = {.path = clips->clips[clips->classes[label].first + index].path};
    if (!clip_read(&clip, error))
        return NULL;
    *count = clip.count;
    return clip.samples;
}

static bool clips_keep(Clips *clips, Clip *slot, const Clip *clip) {
    pthread_mutex_lock(&clips->lock);
    bool keep = !slot->samples && clips->kept + clip->count <= KEPT_SAMPLES;
    if (keep) {
        *slot = *clip;
        clips->kept += clip->count;
    }
    pthread_mutex_unlock(&clips->lock);
    return keep;
}

// Moves on from a part that is all but silent, which scaling would turn into loud hiss.
static float *clip_excerpt(const Clip *clip, int count, Random *random) {
    int start = random_below(random, clip->count - count + 1), last = clip->count - count;
    for (int tries = 0; tries <= clip->count / count; tries++) {
        if (SIMD_CALL(signal_energy)(clip->samples + start, count) > 0.01 * count)
            break;
        start = start == last ? 0 : (int)fmin(start + count, last);
    }
    float *excerpt = NEW(float, count);
    memcpy(excerpt, clip->samples + start, count * sizeof(float));
    SIMD_CALL(signal_standardise)(excerpt, count);
    return excerpt;
}

float *clips_draw(Clips *clips, int label, int most, Random *random, int *count, Error *error) {
    const Class *from = &clips->classes[label];
    Clip *slot = &clips->clips[from->first + random_below(random, from->count)];
    pthread_mutex_lock(&clips->lock);
    Clip clip = *slot;
    pthread_mutex_unlock(&clips->lock);
    bool fresh = !clip.samples;
    if (fresh && !clip_read(&clip, error))
        return NULL;
    *count = clip.count < most ? clip.count : most;
    float *excerpt = clip_excerpt(&clip, *count, random);
    if (fresh && !clips_keep(clips, slot, &clip))
        free(clip.samples);
    return excerpt;
}
