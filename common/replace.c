#include "common/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Only root can hand the file back to another owner, but any member can hand it to its group.
static bool keep_access(int descriptor, const struct stat *before) {
    return (fchown(descriptor, before->st_uid, before->st_gid) == 0 ||
            fchown(descriptor, (uid_t)-1, before->st_gid) == 0 || errno == EPERM) &&
           fchmod(descriptor, before->st_mode & 0777) == 0;
}

static bool fill(FILE *file, const struct stat *before, const char *text, size_t size,
                 bool durable) {
    return (!before || keep_access(fileno(file), before)) && fwrite(text, 1, size, file) == size &&
           fflush(file) == 0 && (!durable || fsync(fileno(file)) == 0);
}

// Without `text`, goes only as far as making the draft.
static bool replace(const char *path, const char *text, size_t size, bool durable, Error *error) {
    char resolved[PATH_MAX], draft[PATH_MAX + 32];
    struct stat before;
    bool exists = stat(path, &before) == 0;
    if (exists && !S_ISREG(before.st_mode))
        return error_set(error, "cannot write %s: it is not a plain file", path);
    const char *target = realpath(path, resolved) ? resolved : path;
    snprintf(draft, sizeof draft, "%s.%d.tmp", target, (int)getpid());
    unlink(draft); // Left by a crash, perhaps.
    FILE *file = fopen(draft, "wxe");
    bool ok = file && (!text || (fill(file, exists ? &before : NULL, text, size, durable) &&
                                 rename(draft, target) == 0));
    if (!ok)
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (!ok || !text)
        unlink(draft);
    if (file)
        fclose(file);
    return ok;
}

bool file_replace(const char *path, const char *text, size_t size, bool durable, Error *error) {
    return replace(path, text, size, durable, error);
}

bool file_check_replace(const char *path, Error *error) {
    return replace(path, NULL, 0, false, error);
}
