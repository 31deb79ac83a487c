#include "aggregator/web/calls.h"

HttpCalls http;

bool http_load(Error *error) {
    static const char *const names[] = {HTTP_CALLS(LIBRARY_NAME) NULL};
    return library_load("libmicrohttpd.so.12", names, &http, error);
}
