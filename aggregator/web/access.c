#include "aggregator/web/access.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <uv.h>

#include "aggregator/url.h"
#include "common/file.h"
#include "common/secret.h"

enum { SHORTEST_TOKEN = 16, LONGEST_TOKEN = 256, NEW_TOKEN = 24 };

static bool create_token(const char *path, Error *error) {
    // Easy to type on a phone, and five bits each.
    static const char LETTERS[] = "abcdefghijkmnpqrstuvwxyz23456789";
    unsigned char token[NEW_TOKEN + 1] = "";
    int status = uv_random(NULL, NULL, token, NEW_TOKEN, 0, NULL);
    if (status)
        return error_set(error, "cannot make a token: %s", uv_strerror(status));
    for (int i = 0; i < NEW_TOKEN; i++)
        token[i] = LETTERS[token[i] % 32];
    char *folder = path_beside(path, ".");
    folder[strlen(folder) - 1] = 0;
    mkdir(folder, 0700); // If it fails, so does the file, with a message.
    free(folder);
    return secret_create(path, (char *)token, error) ||
           error_prefix(error, "it needs a token, whose place --token-file can name");
}

char *access_provide_token(const char *path, Error *error) {
    static const char ALLOWED[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789-._~+/=";
    if (!path_exists(path) && !create_token(path, error))
        return NULL;
    char *token = secret_load(path, "the token file", error);
    size_t size = token ? strspn(token, ALLOWED) : 0;
    if (!token || (!token[size] && size >= SHORTEST_TOKEN && size <= LONGEST_TOKEN))
        return token;
    free(token);
    error_set(error,
              "%s must hold one line of %d to %d letters, digits or -._~+/=; delete it to get a "
              "new token",
              path, SHORTEST_TOKEN, LONGEST_TOKEN);
    return NULL;
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    const char *value = http.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

// Takes as long whichever letter differs.
static bool is_token(const char *given, const char *token) {
    size_t size = strlen(token);
    if (!given || strlen(given) != size)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < size; i++)
        difference |= given[i] ^ token[i];
    return !difference;
}

bool access_has_token(struct MHD_Connection *connection, const char *token) {
    const char *login = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    return (strncasecmp(login, "Bearer ", 7) == 0 && is_token(login + 7, token)) ||
           is_token(http.MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token"),
                    token);
}

const char *access_refuse_foreign(struct MHD_Connection *connection) {
    Url url;
    Error ignored;
    if (!url_parse(header(connection, MHD_HTTP_HEADER_HOST), &url, &ignored) || *url.scheme ||
        *url.user || !url_is_loopback(&url))
        return "Without a token, Earshot answers only to the names localhost and 127.0.0.1. For "
               "other names, give the aggregator --token-file.\n";
    if (strcmp(header(connection, "Sec-Fetch-Site"), "cross-site") == 0 &&
        strcmp(header(connection, "Sec-Fetch-Mode"), "navigate") != 0)
        return "Without a token, Earshot does not answer the pages of other sites.\n";
    return NULL;
}
