#include "tools/manual.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"

#define EVERYTHING ((size_t)-1)

static const char OVERVIEW_END[] =
    ".SH FILES\n"
    ".TP\n.I /etc/earshot/site.yaml\nThe room and its nodes, for the services.\n"
    ".TP\n.I /etc/earshot/keys/\nThis machine's secret keys.\n"
    ".TP\n.IR /etc/earshot/node.conf \", \" /etc/earshot/aggregator.conf\n"
    "OPTIONS for the services earshot\\-node@NAME and earshot\\-aggregator.\n"
    ".TP\n.I /usr/share/doc/earshot/\nThe full manual.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B EARSHOT_SIMD\nForces an instruction set: baseline, avx2, avx512 or neon.\n"
    ".SH EXIT STATUS\n0 on success, 1 when a command fails, and 2 for wrong usage.\n";

// At most `length` bytes, so that troff takes none of them as a request or prettifies them.
static void put_text(const char *text, size_t length, FILE *out) {
    static const char SPECIAL[] = "\\-'`~^";
    static const char *const ESCAPES[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};
    for (size_t i = 0; i < length && text[i]; i++) {
        if (text[i] == '.' && (i == 0 || text[i - 1] == '\n'))
            fputs("\\&", out);
        const char *special = strchr(SPECIAL, text[i]);
        if (special)
            fputs(ESCAPES[special - SPECIAL], out);
        else
            putc(text[i], out);
    }
}

static void put_line(const char *before, const char *text, size_t length, FILE *out) {
    fputs(before, out);
    put_text(text, length, out);
    putc('\n', out);
}

static void put_title(const char *name, FILE *out) {
    fprintf(out, ".TH %s 1 \"\" \"Earshot " EARSHOT_VERSION "\"\n.ad l\n.nh\n.SH NAME\n%s \\- ",
            name, name);
}

static void put_command(const Command *command, const char *name, FILE *out) {
    put_title(name, out);
    put_line("", command->summary, strcspn(command->summary, "\n"), out);
    fprintf(out, ".SH SYNOPSIS\n.B earshot %s\n", command->name);
    if (command->operands && *command->operands)
        put_line("", command->operands, EVERYTHING, out);
    if (command->options)
        fputs("[OPTIONS]\n", out);
    put_line(".SH DESCRIPTION\n", command->summary, EVERYTHING, out);
    if (command->options)
        fputs(".SH OPTIONS\n", out);
    for (const Option *option = command->options; option && option->name; option++) {
        fputs(".TP\n\\fB\\-\\-", out);
        put_text(option->name, EVERYTHING, out);
        fputs(option->value ? " \\fI" : "", out);
        put_text(option->value ? option->value : "", EVERYTHING, out);
        put_line("\\fR\n", option->help, EVERYTHING, out);
    }
    put_line(".SH EXAMPLES\n.EX\n", command->example, EVERYTHING, out);
    fputs(".EE\n.SH SEE ALSO\n.BR earshot (1)\n", out);
}

static void put_overview(const Command *const *commands, FILE *out) {
    put_title("earshot", out);
    fputs("locate sounds with microphone arrays\n"
          ".SH SYNOPSIS\n.B earshot\nCOMMAND [ARGUMENTS]\n"
          ".SH DESCRIPTION\n" PROGRAM_SUMMARY "\n.SH COMMANDS\n",
          out);
    for (; *commands; commands++) {
        fprintf(out, ".TP\n.BR earshot\\-%s (1)\n", (*commands)->name);
        put_line("", (*commands)->summary, strcspn((*commands)->summary, "\n"), out);
    }
    fputs(OVERVIEW_END, out);
}

// The overview if `command` is NULL.
static bool write_page(const Command *const *commands, const Command *command, const char *folder,
                       Error *error) {
    char name[64], file[sizeof name + 2];
    snprintf(name, sizeof name, "earshot%s%s", command ? "-" : "", command ? command->name : "");
    snprintf(file, sizeof file, "%s.1", name);
    char *path = path_join(folder, file);
    FILE *out = file_create(path, error);
    if (out && command)
        put_command(command, name, out);
    else if (out)
        put_overview(commands, out);
    bool ok = out && file_finish(out, path, error);
    free(path);
    return ok;
}

bool manual_write(const Command *const *commands, const char *folder, Error *error) {
    for (const Command *const *command = commands; *command; command++)
        if (!write_page(commands, *command, folder, error))
            return false;
    return write_page(commands, NULL, folder, error);
}
