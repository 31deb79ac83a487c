#include "aggregator/web/calls.h"

HttpCalls http;

bool http_load(Error *error) {
    static const char *const names[] = {HTTP_CALLS(LIBRARY_NAME) NULL};
    return late_library_load("libmicrohttpd.so.12", names, &http, error);
}
