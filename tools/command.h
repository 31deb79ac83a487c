// A subcommand of `earshot`. tools/commands/NAME.c defines `const Command command_NAME`, and the
// build lists them. Parsing, usage errors, --help, manual pages and shell completion all come from
// the tables.
#pragma once

#include <stdio.h>

#include "common/error.h"

#define PROGRAM_SUMMARY "Tells where each sound is, from microphone arrays and networks of them."

enum { MAX_OPTIONS = 32 };

typedef struct {
    const char *name;  // Without the dashes. NULL ends a table.
    const char *value; // What --help calls its value, or NULL for a flag. A list has a comma.
    const char *help;
} Option;

typedef struct Command Command;

typedef struct {
    const Command *command;
    char **operands;
    int operand_count;
    const char *values[MAX_OPTIONS];
    bool help; // --help was given, so the operands were not checked.
} Arguments;

struct Command {
    const char *name, *summary;
    const char *operands; // As --help shows them: "SITE.yaml NAME".
    int min_operands, max_operands;
    const Option *options; // Or NULL.
    const char *example;   // Whole command lines, with newlines between them.
    bool (*run)(const Arguments *arguments, Error *error);
};

// `words` starts at the command's name. It is reordered, and must outlive `arguments`.
bool command_parse(const Command *command, int count, char **words, Arguments *arguments,
                   Error *error);
void command_print_help(const Command *command, FILE *out);

// The option's value, "" for a flag that was given, or NULL.
const char *arguments_text(const Arguments *arguments, const char *name);
// These leave `value` alone where the option was not given.
bool arguments_integer(const Arguments *arguments, const char *name, int low, int high, int *value,
                       Error *error);
bool arguments_number(const Arguments *arguments, const char *name, double low, double high,
                      double *value, Error *error);
