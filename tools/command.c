#include "tools/command.h"

#include <assert.h>
#include <getopt.h>
#include <string.h>

#include "common/text.h"

// getopt_long returns this plus the option's index, clear of the letters it also returns.
enum { FIRST_OPTION = 256 };

static int option_count(const Command *command) {
    int count = 0;
    while (command->options && command->options[count].name)
        count++;
    assert(count <= MAX_OPTIONS);
    return count;
}

static bool refuse_option(const Command *command, const char *word, Error *error) {
    if (optopt >= FIRST_OPTION) {
        const Option *option = &command->options[optopt - FIRST_OPTION];
        return option->value ? error_set(error, "--%s needs its %s", option->name, option->value)
                             : error_set(error, "--%s takes no value", option->name);
    }
    if (optopt && optopt != 'h')
        return error_set(error, "unknown option '-%c'; options start with two dashes", optopt);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    Hint hint = {.word = name};
    for (int i = 0; i < option_count(command); i++)
        hint_offer(&hint, command->options[i].name);
    hint_offer(&hint, "help");
    return error_set(error, "unknown option '%s'; %s", word, hint_text(&hint));
}

// `word` is the last one that getopt took.
static bool take_value(Arguments *arguments, int index, const char *word, Error *error) {
    const Option *option = &arguments->command->options[index];
    if (strncmp(word, "--", 2) == 0 && optarg == word)
        return error_set(error, "--%s needs its %s before '%s'", option->name, option->value, word);
    if (arguments->values[index] && option->value && strchr(option->value, ','))
        return error_set(error, "give --%s once, as in --%s %s,%s", option->name, option->name,
                         arguments->values[index], optarg);
    arguments->values[index] = optarg ? optarg : "";
    return true;
}

static bool check_operands(const Arguments *arguments, Error *error) {
    const Command *command = arguments->command;
    if (arguments->operand_count < command->min_operands)
        return error_set(error, "%s needs %s", command->name, command->operands);
    if (arguments->operand_count > command->max_operands)
        return error_set(error, "unexpected argument '%s'",
                         arguments->operands[command->max_operands]);
    return true;
}

bool command_parse(const Command *command, int count, char **words, Arguments *arguments,
                   Error *error) {
    struct option table[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < option_count(command); i++) {
        const Option *option = &command->options[i];
        table[i + 1] = (struct option){
            option->name, option->value ? required_argument : no_argument, NULL, FIRST_OPTION + i};
    }
    *arguments = (Arguments){.command = command};
    optind = opterr = 0;
    for (int found; (found = getopt_long(count, words, "h", table, NULL)) != -1;) {
        if (found == 'h')
            arguments->help = true;
        else if (found < FIRST_OPTION)
            return refuse_option(command, words[optind - 1], error);
        else if (!take_value(arguments, found - FIRST_OPTION, words[optind - 1], error))
            return false;
    }
    arguments->operands = words + optind;
    arguments->operand_count = count - optind;
    return arguments->help || check_operands(arguments, error);
}

static int option_width(const Option *option) {
    return (int)(strlen(option->name) + (option->value ? 1 + strlen(option->value) : 0));
}

static void print_options(const Command *command, FILE *out) {
    int count = option_count(command), width = 0;
    for (int i = 0; i < count; i++)
        if (option_width(&command->options[i]) > width)
            width = option_width(&command->options[i]);
    if (count)
        fputs("\nOptions:\n", out);
    for (int i = 0; i < count; i++) {
        const Option *option = &command->options[i];
        fprintf(out, "  --%s%s%s%*s  %s\n", option->name, option->value ? " " : "",
                option->value ? option->value : "", width - option_width(option), "", option->help);
    }
}

void command_print_help(const Command *command, FILE *out) {
    bool has_operands = command->operands && *command->operands;
    fprintf(out, "Usage: earshot %s%s%s%s\n\n%s\n", command->name, has_operands ? " " : "",
            has_operands ? command->operands : "", option_count(command) ? " [OPTIONS]" : "",
            command->summary);
    print_options(command, out);
    fputs("\nExample:\n", out);
    for (const char *line = command->example; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "  %.*s\n", length, line);
        line += length;
    }
}

const char *arguments_text(const Arguments *arguments, const char *name) {
    int count = option_count(arguments->command), index = 0;
    while (index < count && strcmp(arguments->command->options[index].name, name) != 0)
        index++;
    assert(index < count);
    return arguments->values[index];
}

bool arguments_integer(const Arguments *arguments, const char *name, int low, int high, int *value,
                       Error *error) {
    const char *text = arguments_text(arguments, name);
    if (text && !text_to_integer(text, low, high, value))
        return error_set(error, "--%s must be a whole number from %d to %d, not '%s'", name, low,
                         high, text);
    return true;
}

bool arguments_number(const Arguments *arguments, const char *name, double low, double high,
                      double *value, Error *error) {
    const char *text = arguments_text(arguments, name);
    if (text && !(text_to_number(text, value) && *value >= low && *value <= high))
        return error_set(error, "--%s must be a number from %g to %g, not '%s'", name, low, high,
                         text);
    return true;
}
