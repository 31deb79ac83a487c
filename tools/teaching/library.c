#include "tools/teaching/library.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "common/class_vector.h"
#include "common/log.h"
#include "common/memory.h"
#include "common/model.h"
#include "tools/crew.h"
#include "tools/simulator/clips.h"
#include "tools/simulator/signal.h"

static const int64_t MOST_SAMPLES = (int64_t)MAX_LIBRARY_HOURS * 3600 * SAMPLE_RATE;

typedef struct {
    const char *path;
    Clips *clips;
    ClassNames classes; // Of its subfolders.
} Folder;

typedef struct {
    const Clips *clips;
    int label;
    Shelf *shelf;
    atomic_int bad;
    atomic_int_least64_t samples;
} Reading;

static void read_clip(void *context, int index) {
    Reading *reading = context;
    Recording *recording = &reading->shelf->items[index];
    if (reading->samples > MOST_SAMPLES)
        return;
    Error error;
    float *samples = clips_read(reading->clips, reading->label, index, &recording->count, &error);
    if (!samples) {
        reading->bad++;
        log_error("%s", error.message);
        return;
    }
    reading->samples += recording->count;
    recording->scale = SIMD_CALL(signal_peak)(samples, recording->count) / INT16_MAX;
    recording->samples = NEW(int16_t, recording->count);
    for (int i = 0; i < recording->count; i++)
        recording->samples[i] = (int16_t)lrintf(samples[i] / recording->scale);
    free(samples);
}

// Onto the shelves of the classes with the same names. Adds to `bad` the clips that are no use.
static bool read_clips(const Folder *folder, const ClassNames *classes, Shelf *shelves, int threads,
                       int *bad, Error *error) {
    Reading reading = {.clips = folder->clips};
    Crew *crew = crew_create(threads - 1, read_clip, &reading);
    for (; reading.label < folder->classes.count; reading.label++) {
        int count = clips_count(folder->clips, reading.label);
        reading.shelf = &shelves[class_names_find(classes, folder->classes.names[reading.label])];
        *reading.shelf = (Shelf){NEW(Recording, count), count};
        crew_start(crew, count);
        crew_finish(crew);
    }
    crew_destroy(crew);
    *bad += reading.bad;
    return reading.samples <= MOST_SAMPLES ||
           error_set(error, "the clips in %s last more than the limit of %d hours", folder->path,
                     MAX_LIBRARY_HOURS);
}

static bool open_folder(Folder *folder, Error *error) {
    folder->clips = clips_open(folder->path, true, SPLIT_ALL, error);
    for (int label = 0; folder->clips && label < clips_class_count(folder->clips); label++)
        if (!class_names_add(&folder->classes, clips_class_name(folder->clips, label), error))
            return error_prefix(error, "%s", folder->path);
    return folder->clips;
}

static bool find_classes(Library *library, const Folder *folder, Error *error) {
    ClassNames *classes = &library->classes;
    *classes = folder->classes;
    for (int label = 0; label < classes->count; label++)
        if (clips_count(folder->clips, label) < TEST_EVERY)
            return error_set(
                error, "%s/%s has too few clips, %d: a class needs %d, and 30 are better",
                folder->path, classes->names[label], clips_count(folder->clips, label), TEST_EVERY);
    if (class_names_find(classes, CLASS_OTHER) < 0 && !class_names_add(classes, CLASS_OTHER, error))
        return error_prefix(error, "%s", folder->path);
    library->other = class_names_find(classes, CLASS_OTHER);
    library->speech = class_names_find(classes, "speech");
    return classes->count > 1 ||
           error_set(error, "%s needs a subfolder for a class besides " CLASS_OTHER, folder->path);
}

static bool check_test_classes(const Library *library, const Folder *tests, Error *error) {
    for (int label = 0; label < tests->classes.count; label++)
        if (class_names_find(&library->classes, tests->classes.names[label]) < 0)
            return error_set(error, "%s/%s is not one of the classes to learn", tests->path,
                             tests->classes.names[label]);
    return true;
}

static void hold_out(Shelf *training, Shelf *held_out) {
    int count = training->count;
    *held_out = (Shelf){NEW(Recording, count / TEST_EVERY), 0};
    training->count = 0;
    for (int i = 0; i < count; i++) {
        Shelf *to = (i + 1) % TEST_EVERY ? training : held_out;
        to->items[to->count++] = training->items[i];
    }
}

Library *library_load(const char *folder, const char *test_folder, int threads, Error *error) {
    Library *library = NEW(Library, 1);
    Folder training = {.path = folder}, tests = {.path = test_folder};
    int bad = 0;
    bool ok = open_folder(&training, error) && find_classes(library, &training, error) &&
              (!test_folder ||
               (open_folder(&tests, error) && check_test_classes(library, &tests, error))) &&
              read_clips(&training, &library->classes, library->training, threads, &bad, error) &&
              read_clips(&tests, &library->classes, library->held_out, threads, &bad, error) &&
              (!bad || error_set(error, "%d of the clips cannot be used: mend or remove %s", bad,
                                 bad > 1 ? "them" : "it"));
    for (int label = 0; ok && !test_folder && label < library->classes.count; label++)
        hold_out(&library->training[label], &library->held_out[label]);
    clips_close(training.clips);
    clips_close(tests.clips);
    if (ok)
        return library;
    library_destroy(library);
    return NULL;
}

static void shelf_release(Shelf *shelf) {
    for (int i = 0; i < shelf->count; i++)
        free(shelf->items[i].samples);
    free(shelf->items);
}

void library_destroy(Library *library) {
    for (int label = 0; library && label < MAX_CLASSES; label++) {
        shelf_release(&library->training[label]);
        shelf_release(&library->held_out[label]);
    }
    free(library);
}
