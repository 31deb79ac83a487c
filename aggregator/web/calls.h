// What we use of libmicrohttpd.
#pragma once

#include <microhttpd.h>

#include "common/late_library.h"

#define HTTP_CALLS(CALL)                                                                           \
    CALL(MHD_add_response_header)                                                                  \
    CALL(MHD_create_response_from_buffer)                                                          \
    CALL(MHD_create_response_from_callback)                                                        \
    CALL(MHD_destroy_response)                                                                     \
    CALL(MHD_get_connection_info)                                                                  \
    CALL(MHD_get_daemon_info)                                                                      \
    CALL(MHD_get_timeout)                                                                          \
    CALL(MHD_lookup_connection_value)                                                              \
    CALL(MHD_queue_response)                                                                       \
    CALL(MHD_resume_connection)                                                                    \
    CALL(MHD_run)                                                                                  \
    CALL(MHD_start_daemon)                                                                         \
    CALL(MHD_stop_daemon)                                                                          \
    CALL(MHD_suspend_connection)

typedef struct {
    HTTP_CALLS(LIBRARY_MEMBER)
} HttpCalls;

// Empty until it is loaded.
extern HttpCalls http;

bool http_load(Error *error);
