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

enum { MOST_COMPLAINTS = 20 };
static const int64_t MOST_SAMPLES = (int64_t)MAX_LIBRARY_HOURS * 3600 * SAMPLE_RATE;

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
        if (reading->bad++ < MOST_COMPLAINTS)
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

// Onto the shelves of the classes with the same names.
static bool read_clips(const Clips *clips, const ClassNames *classes, Shelf *shelves, int threads,
                       Error *error) {
    Reading reading = {.clips = clips};
    Crew *crew = crew_create(threads - 1, read_clip, &reading);
    for (; reading.label < clips_class_count(clips); reading.label++) {
        int count = clips_count(clips, reading.label);
        reading.shelf = &shelves[class_names_find(classes, clips_class_name(clips, reading.label))];
        *reading.shelf = (Shelf){NEW(Recording, count), count};
        crew_start(crew, count);
        crew_finish(crew);
    }
    crew_destroy(crew);
    if (reading.samples > MOST_SAMPLES)
        return error_set(error, "the clips last more than the limit of %d hours",
                         MAX_LIBRARY_HOURS);
    return !reading.bad || error_set(error, "%d of the clips cannot be used: mend or remove %s",
                                     reading.bad, reading.bad > 1 ? "them" : "it");
}

static bool name_classes(const Clips *clips, const char *folder, ClassNames *classes,
                         Error *error) {
    for (int label = 0; label < clips_class_count(clips); label++)
        if (!class_names_add(classes, clips_class_name(clips, label), error))
            return error_prefix(error, "%s", folder);
    return true;
}

static bool find_classes(Library *library, const Clips *clips, const char *folder, Error *error) {
    ClassNames *classes = &library->classes;
    if (!name_classes(clips, folder, classes, error))
        return false;
    for (int label = 0; label < classes->count; label++)
        if (clips_count(clips, label) < TEST_EVERY)
            return error_set(error,
                             "%s/%s has too few clips, %d: a class needs %d, and 30 are better",
                             folder, classes->names[label], clips_count(clips, label), TEST_EVERY);
    if (class_names_find(classes, CLASS_OTHER) < 0 && !class_names_add(classes, CLASS_OTHER, error))
        return error_prefix(error, "%s", folder);
    library->other = class_names_find(classes, CLASS_OTHER);
    library->speech = class_names_find(classes, "speech");
    return classes->count > 1 ||
           error_set(error, "%s needs a subfolder for a class besides " CLASS_OTHER, folder);
}

static bool check_test_classes(const Library *library, const Clips *clips, const char *folder,
                               Error *error) {
    ClassNames tested = {0};
    if (!name_classes(clips, folder, &tested, error))
        return false;
    for (int label = 0; label < tested.count; label++)
        if (class_names_find(&library->classes, tested.names[label]) < 0)
            return error_set(error, "%s/%s is not one of the classes to learn", folder,
                             tested.names[label]);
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
    Clips *clips = clips_open(folder, true, SPLIT_ALL, error), *tests = NULL;
    bool ok = clips && find_classes(library, clips, folder, error);
    if (ok && test_folder) {
        tests = clips_open(test_folder, true, SPLIT_ALL, error);
        ok = tests && check_test_classes(library, tests, test_folder, error);
    }
    ok = ok && read_clips(clips, &library->classes, library->training, threads, error) &&
         (!tests || read_clips(tests, &library->classes, library->held_out, threads, error));
    for (int label = 0; ok && !tests && label < library->classes.count; label++)
        hold_out(&library->training[label], &library->held_out[label]);
    clips_close(clips);
    clips_close(tests);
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
