#include "tools/copier.h"

#include <string.h>

void copier_start(Copier *copier, const char *text) {
    *copier = (Copier){.next = text, .line_end = strstr(text, "\r\n") ? "\r\n" : "\n"};
    copier->out = open_memstream(&copier->result, &copier->size);
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0) // A byte order mark takes no column.
        copier->next += fwrite(text, 1, 3, copier->out);
}

// YAML also ends lines at NEL and at Unicode's line and paragraph separators, which editors hide.
static size_t break_size(const char *text) {
    static const char *const breaks[] = {"\r\n", "\n", "\r", "\xc2\x85", "\u2028", "\u2029", NULL};
    for (const char *const *one = breaks; *one; one++)
        if (strncmp(text, *one, strlen(*one)) == 0)
            return strlen(*one);
    return 0;
}

void copier_skip_until(Copier *copier, Spot spot) {
    while (*copier->next && (copier->line < spot.line ||
                             (copier->line == spot.line && copier->column < spot.column))) {
        size_t line_break = break_size(copier->next);
        copier->next += line_break ? line_break : 1;
        if (line_break) {
            copier->line++;
            copier->column = 0;
        } else if ((*copier->next & 0xc0) != 0x80) { // The end of a UTF-8 character.
            copier->column++;
        }
    }
}

void copier_copy_until(Copier *copier, Spot spot) {
    const char *start = copier->next;
    copier_skip_until(copier, spot);
    fwrite(start, 1, copier->next - start, copier->out);
}

void copier_insert(Copier *copier, Spot spot, const char *key, const char *value) {
    copier_copy_until(copier, spot);
    if (spot.flow)
        fprintf(copier->out, "\"%s\": %s, ", key, value);
    else
        fprintf(copier->out, "%s: %s%s%*s", key, value, copier->line_end, (int)spot.column, "");
}

char *copier_finish(Copier *copier) {
    fputs(copier->next, copier->out);
    fclose(copier->out);
    return copier->result;
}
