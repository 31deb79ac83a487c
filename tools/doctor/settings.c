#include "tools/doctor/settings.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/memory.h"

enum { SETTINGS_LIMIT = 64 * 1024 };

extern const Command command_node;

// As systemd reads it: blanks round a value go, and so do quotes round all of it.
static char *bare(char *text) {
    text += strspn(text, " \t");
    char *end = text + strlen(text);
    while (end > text && strchr(" \t", end[-1]))
        *--end = 0;
    if (end - text >= 2 && strchr("\"'", *text) && end[-1] == *text) {
        end[-1] = 0;
        text++;
    }
    return text;
}

// Returns the last value of OPTIONS, or NULL. PortAudio's variables go into the environment.
static const char *read_variables(char *text) {
    for (char *joint = text; (joint = strstr(joint, "\\\n"));)
        joint[0] = joint[1] = ' ';
    const char *options = NULL;
    for (char *rest, *line = strtok_r(text, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        char *value = strchr(line, '=');
        if (!value)
            continue;
        *value++ = 0;
        const char *name = bare(line);
        if (strcmp(name, "OPTIONS") == 0)
            options = bare(value);
        else if (strncmp(name, "PA_", 3) == 0)
            setenv(name, bare(value), false);
    }
    return options;
}

static bool take_options(const wordexp_t *words, Arguments *arguments, Error *error) {
    char **line = NEW(char *, words->we_wordc + 4);
    memcpy(line, (char *[]){"node", "SITE", "NAME"}, 3 * sizeof *line);
    memcpy(line + 3, words->we_wordv, words->we_wordc * sizeof *line);
    Arguments node;
    bool ok = command_parse(&command_node, (int)words->we_wordc + 3, line, &node, error);
    free(line);
    const Option *ours = arguments->command->options, *its = command_node.options;
    for (int i = 0; ok && ours[i].name; i++)
        for (int j = 0; its[j].name; j++)
            if (!arguments->values[i] && strcmp(ours[i].name, its[j].name) == 0)
                arguments->values[i] = node.values[j];
    return ok;
}

bool settings_apply(Settings *settings, const char *path, Arguments *arguments, Error *error) {
    if (!path_exists(path))
        return true;
    size_t size;
    char *text = file_load(path, SETTINGS_LIMIT, &size, error);
    if (!text)
        return false;
    const char *options = read_variables(text);
    settings->used = options && wordexp(options, &settings->words, WRDE_NOCMD) == 0;
    bool ok = !options ||
              (settings->used ? take_options(&settings->words, arguments, error)
                              : error_set(error, "a quote is open, or a sign such as ; needs one"));
    free(text);
    return ok || error_prefix(error, "%s: OPTIONS", path);
}

void settings_release(Settings *settings) {
    if (settings->used)
        wordfree(&settings->words);
}
