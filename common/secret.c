#include "common/secret.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"

enum { SECRET_LIMIT = 4096 };

char *secret_load(const char *path, const char *what, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IRWXO)) {
        error_set(error, "%s %s is open to every user; 'chmod 600' it", what, path);
        return NULL;
    }
    size_t size;
    char *text = file_load(path, SECRET_LIMIT, &size, error);
    if (!text)
        return NULL;
    while (size && (text[size - 1] == '\n' || text[size - 1] == '\r'))
        text[--size] = 0;
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        memmove(text, text + 3, size - 2);
    return text;
}

bool secret_create(const char *path, const char *text, Error *error) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return error_set(error, "cannot create %s: %s", path, strerror(errno));
    bool ok = dprintf(file, "%s\n", text) > 0 && fsync(file) == 0;
    if (!ok) {
        error_set(error, "cannot write %s: %s", path, strerror(errno));
        unlink(path);
    }
    close(file);
    return ok;
}
