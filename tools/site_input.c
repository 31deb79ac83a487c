#include "tools/site_input.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/text.h"
#include "tools/locata.h"

bool path_is_yaml(const char *path) {
    return text_ends_with(path, ".yaml") || text_ends_with(path, ".yml");
}

bool site_operand_check(const Arguments *arguments, Error *error) {
    const Command *command = arguments->command;
    if (arguments->help || !arguments->operand_count)
        return true;
    const char *wanted = command->operands + (*command->operands == '[');
    const char *first = arguments->operands[0];
    if (strncmp(wanted, "SITE.yaml", 9) != 0 || wanted[9] == '|' || path_is_yaml(first))
        return true;
    bool swapped = arguments->operand_count > 1 && path_is_yaml(arguments->operands[1]);
    if (swapped || !(path_exists(first) || strpbrk(first, "./")))
        return error_set(error, "the site file comes first, not '%s': earshot %s %s", first,
                         command->name, command->operands);
    if (!path_is_folder(first))
        return true;
    char *path = path_join(first, "site.yaml");
    error_set(error, "%s is a folder; name its site file, such as %s", first, path);
    free(path);
    return false;
}

static bool looks_like_audio(const char *path) {
    static const char *const endings[] = {".wav", ".flac", ".aif", ".aiff", ".rf64",
                                          ".w64", ".caf",  ".ogg", ".opus", ".mp3"};
    for (size_t i = 0; i < sizeof endings / sizeof endings[0]; i++)
        if (text_ends_with(path, endings[i]))
            return true;
    return false;
}

static Site *site_from_folder(const char *folder, Error *error) {
    char *path = path_join(folder, "site.yaml");
    Site *site = NULL;
    Locata locata;
    if (path_exists(path))
        site = site_load(path, error);
    else if (locata_find(folder, &locata))
        site = locata_site(&locata, error);
    else
        error_set(error,
                  "%s holds neither site.yaml nor LOCATA's audio_array_ARRAY.wav (for LOCATA, name "
                  "one array's folder: taskN/recordingM/ARRAY)",
                  folder);
    free(path);
    return site;
}

Site *site_from_input(const char *path, const char *preset, Error *error) {
    bool folder = path_is_folder(path);
    if (preset && (folder || path_is_yaml(path))) {
        error_set(error, "--array goes with a recording; %s describes its own microphones", path);
        return NULL;
    }
    if (preset)
        return site_from_recording(path, preset, error);
    if (folder)
        return site_from_folder(path, error);
    if (!looks_like_audio(path))
        return site_load(path, error);
    Hint hint = {.word = ""};
    for (int i = 0; preset_name(i); i++)
        hint_offer(&hint, preset_name(i));
    error_set(error, "%s is a recording, so name its microphones with --array PRESET; %s", path,
              hint.text);
    return NULL;
}
