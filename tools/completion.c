#include "tools/completion.h"

#include <string.h>

#include "common/site.h"

static void offer(const char *typed, const char *dashes, const char *choice) {
    char word[128];
    snprintf(word, sizeof word, "%s%s", dashes, choice);
    if (strncmp(word, typed, strlen(typed)) == 0)
        puts(word);
}

// The option that `word` names, if a value must follow it.
static const Option *option_with_value(const Command *command, const char *word) {
    for (const Option *option = command->options; option && option->name; option++)
        if (option->value && strncmp(word, "--", 2) == 0 && strcmp(word + 2, option->name) == 0)
            return option;
    return NULL;
}

static void offer_nodes(const char *path, const char *typed) {
    Error ignored;
    Site *site = site_load(path, &ignored);
    for (int node = 0; site && node < site->node_count; node++)
        offer(typed, "", site->nodes[node].name);
    site_destroy(site);
}

// `words` are those between the command's name and `typed`.
static void complete_arguments(const Command *command, int count, char **words, const char *typed) {
    const Option *pending = NULL;
    const char *operand = NULL;
    int operands = 0;
    for (int i = 0; i < count; i++) {
        if (pending && strcmp(words[i], "=") == 0) // Bash makes a word of it.
            continue;
        if (!pending && *words[i] != '-') {
            operand = words[i];
            operands++;
        }
        pending = pending ? NULL : option_with_value(command, words[i]);
    }
    if (pending) {
        for (int i = 0; strcmp(pending->value, "PRESET") == 0 && preset_name(i); i++)
            offer(strcmp(typed, "=") == 0 ? "" : typed, "", preset_name(i));
    } else if (*typed == '-') {
        for (const Option *option = command->options; option && option->name; option++)
            offer(typed, "--", option->name);
        offer(typed, "--", "help");
    } else if (operands == 1 && strstr(command->operands, "SITE.yaml") &&
               strstr(command->operands, "NAME")) {
        offer_nodes(operand, typed);
    }
}

void completion_print(const Command *const *commands, int count, char **words) {
    if (count < 1)
        return;
    const char *typed = words[count - 1];
    bool naming = count == 1 || (count == 2 && strcmp(words[0], "help") == 0);
    for (; *commands; commands++) {
        if (naming)
            offer(typed, "", (*commands)->name);
        else if (strcmp((*commands)->name, words[0]) == 0)
            complete_arguments(*commands, count - 2, words + 1, typed);
    }
    if (count == 1 && *typed == '-') {
        offer(typed, "--", "help");
        offer(typed, "--", "version");
    }
}
