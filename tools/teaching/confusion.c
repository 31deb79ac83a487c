#include "tools/teaching/confusion.h"

// Returns how many clips the row has.
static int print_row(const Confusion *confusion, const ClassNames *classes, int label, FILE *out) {
    const int *counts = confusion->counts[label];
    int total = 0;
    for (int i = 0; i <= classes->count; total += counts[i++]) {
        if (counts[i])
            fprintf(out, "%5d", counts[i]);
        else
            fprintf(out, "%5s", ".");
    }
    if (total)
        fprintf(out, "%6.0f%%", 100.0 * counts[label] / total);
    fprintf(out, "%*s%2d %s\n", total ? 2 : 9, "", label + 1, classes->names[label]);
    return total;
}

void confusion_print(const Confusion *confusion, const ClassNames *classes, FILE *out) {
    fputs("Held-out clips in simulated rooms: a row for each class, a column for each answer.\n\n",
          out);
    for (int i = 0; i < classes->count; i++)
        fprintf(out, "%5d", i + 1);
    fputs(" none  right\n", out);
    int right = 0, total = 0;
    for (int label = 0; label < classes->count; label++) {
        total += print_row(confusion, classes, label, out);
        right += confusion->counts[label][label];
    }
    fprintf(out, "\n%d of %d right (%.0f%%)\n", right, total, 100.0 * right / total);
}
