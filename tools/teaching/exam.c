#include "tools/teaching/exam.h"

#include "common/softmax.h"
#include "tools/crew.h"
#include "tools/progress.h"
#include "tools/teaching/audition.h"

enum { ROOMS = 3, LEAD_IN = SAMPLE_RATE, LONGEST_CUE = 5 * SAMPLE_RATE, GUESS_EVERY = 2 };

typedef struct {
    const Library *library;
    const Model *model;
    const ClassNetwork *network;
    int label, count;
    int answers[MAX_EXAM_CLIPS];
} Exam;

typedef struct {
    const ClassNetwork *network;
    ClassPass pass;
    int classes;
    float sums[MAX_CLASSES], weight;
} Paper;

static void add_guess(void *context, const Patch *patch, int label, float strength) {
    if (label == EMPTY_PLACE)
        return;
    Paper *paper = context;
    float guess[MAX_ANSWERS];
    class_network_run(paper->network, patch, 1, &paper->pass);
    class_pass_log_probabilities(&paper->pass, paper->network, 0, guess);
    for (int i = 0; i < paper->classes; i++)
        paper->sums[i] += strength * guess[i];
    paper->weight += strength;
}

static void answer(void *context, int index) {
    Exam *exam = context;
    const Shelf *shelf = &exam->library->held_out[exam->label];
    const Recording *recording = &shelf->items[(int64_t)index * shelf->count / exam->count];
    Random random = random_seed(exam->label, index);
    Paper paper = {exam->network, .classes = exam->library->classes.count};
    class_pass_init(&paper.pass, exam->network, 1);
    for (int room = 0; room < ROOMS; room++) {
        Cue cue = variation_excerpt(recording, exam->label, LONGEST_CUE, &random);
        Venue venue;
        venue_init(&venue, LEAD_IN + cue.count + SAMPLE_RATE / 2, &random);
        venue_play(&venue, cue, LEAD_IN, &random);
        venue_finish(&venue, &random);
        audition_run(exam->model, &venue, GUESS_EVERY, &random, add_guess, &paper);
        venue_release(&venue);
    }
    class_pass_release(&paper.pass);
    exam->answers[index] =
        paper.weight > 0 ? log_softmax(paper.sums, paper.classes, paper.sums) : paper.classes;
}

void exam_run(const Library *library, const Model *model, const ClassNetwork *network, int threads,
              Confusion *confusion) {
    Exam exam = {.library = library, .model = model, .network = network};
    Crew *crew = crew_create(threads - 1, answer, &exam);
    Progress progress = progress_start("testing", library->classes.count);
    *confusion = (Confusion){0};
    for (; exam.label < library->classes.count; exam.label++) {
        exam.count = (int)fmin(library->held_out[exam.label].count, MAX_EXAM_CLIPS);
        crew_start(crew, exam.count);
        crew_finish(crew);
        for (int i = 0; i < exam.count; i++)
            confusion->counts[exam.label][exam.answers[i]]++;
        progress_update(&progress, exam.label + 1);
    }
    progress_finish(&progress);
    crew_destroy(crew);
}
