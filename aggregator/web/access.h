// Who may read the page: anyone on this computer, or anyone with the token.
#pragma once

#include "aggregator/web/calls.h"
#include "common/error.h"

// Reads the token, after making the file if there is none. The caller frees the token.
char *access_provide_token(const char *path, Error *error);

// From the Authorization header, or from ?token= for clients that cannot set one.
bool access_has_token(struct MHD_Connection *connection, const char *token);
// Why a server without a token refuses this request, or NULL. A page from elsewhere can make a
// browser send it, also under its own name by pointing that at 127.0.0.1.
const char *access_refuse_foreign(struct MHD_Connection *connection);
