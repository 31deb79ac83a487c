// The `earshot` command. Exits with 0, with 1 when a command fails, or with 2 for wrong usage.
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "common/log.h"
#include "common/simd.h"
#include "common/text.h"
#include "tools/completion.h"
#include "tools/manual.h"
#include "tools/site_input.h"

enum { EXIT_USAGE = 2 };

#define COMMAND(name) extern const Command command_##name;
#include "commands.inc"
#undef COMMAND

#define COMMAND(name) &command_##name,
static const Command *const commands[] = {
#include "commands.inc"
    NULL,
};
#undef COMMAND

static void print_overview(FILE *out) {
    fputs("Usage: earshot COMMAND [ARGUMENTS]\n\n" PROGRAM_SUMMARY "\n\n"
          "Commands:\n",
          out);
    for (const Command *const *command = commands; *command; command++)
        fprintf(out, "  %-11s %.*s\n", (*command)->name, (int)strcspn((*command)->summary, "\n"),
                (*command)->summary);
    fputs("\n'earshot COMMAND --help' explains a command; 'earshot --version' gives the version.\n"
          "\nExample:\n  earshot demo\n",
          out);
}

static const Command *find_command(const char *name) {
    Hint hint = {.word = name};
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        hint_offer(&hint, (*command)->name);
    }
    log_error("unknown command '%s'; %s", name,
              *name == '-' ? "options go after the command (see 'earshot --help')"
                           : hint_text(&hint));
    return NULL;
}

static int run_command(int count, char **words, bool help) {
    const Command *command = find_command(words[0]);
    if (!command)
        return EXIT_USAGE;
    Arguments arguments = {.help = help};
    Error error = {""};
    if (!help && !(command_parse(command, count, words, &arguments, &error) &&
                   site_operand_check(&arguments, &error))) {
        log_error("%s (see 'earshot %s --help')", error.message, command->name);
        return EXIT_USAGE;
    }
    if (arguments.help) {
        command_print_help(command, stdout);
    } else if (!command->run(&arguments, &error)) {
        log_error("%s", error.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

static int write_manuals(const char *folder) {
    Error error;
    if (manual_write(commands, folder, &error))
        return EXIT_SUCCESS;
    log_error("%s", error.message);
    return EXIT_FAILURE;
}

static int run(int count, char **words) {
    if (count <= 0) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("earshot " EARSHOT_VERSION " (%s)\n", simd_name(simd_level()));
        return EXIT_SUCCESS;
    }
    if (strcmp(words[0], "--manuals") == 0 && count == 2)
        return write_manuals(words[1]);
    if (strcmp(words[0], "--complete") == 0) {
        completion_print(commands, count - 1, words + 1);
        return EXIT_SUCCESS;
    }
    if (strcmp(words[0], "--help") != 0 && strcmp(words[0], "-h") != 0 &&
        strcmp(words[0], "help") != 0)
        return run_command(count, words, false);
    if (count > 1)
        return run_command(count - 1, words + 1, true);
    print_overview(stdout);
    return EXIT_SUCCESS;
}

int main(int count, char **words) {
    // A reader that goes away is an error from write(), which each command can act on.
    signal(SIGPIPE, SIG_IGN);
    simd_flush_denormals();
    Error error;
    const char *simd = getenv("EARSHOT_SIMD");
    if (simd && *simd && !simd_force(simd, &error)) {
        log_error("EARSHOT_SIMD: %s", error.message);
        return EXIT_USAGE;
    }
    int status = run(count - 1, words + 1);
    if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        log_error("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
