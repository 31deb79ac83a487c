// What we use of libmosquitto.
#pragma once

#include <mosquitto.h>

#include "common/late_library.h"

#define MQTT_CALLS(CALL)                                                                           \
    CALL(mosquitto_connack_string)                                                                 \
    CALL(mosquitto_connect)                                                                        \
    CALL(mosquitto_connect_callback_set)                                                           \
    CALL(mosquitto_destroy)                                                                        \
    CALL(mosquitto_disconnect)                                                                     \
    CALL(mosquitto_int_option)                                                                     \
    CALL(mosquitto_lib_cleanup)                                                                    \
    CALL(mosquitto_lib_init)                                                                       \
    CALL(mosquitto_log_callback_set)                                                               \
    CALL(mosquitto_loop_misc)                                                                      \
    CALL(mosquitto_loop_read)                                                                      \
    CALL(mosquitto_loop_write)                                                                     \
    CALL(mosquitto_message_callback_set)                                                           \
    CALL(mosquitto_new)                                                                            \
    CALL(mosquitto_publish)                                                                        \
    CALL(mosquitto_socket)                                                                         \
    CALL(mosquitto_strerror)                                                                       \
    CALL(mosquitto_subscribe)                                                                      \
    CALL(mosquitto_tls_set)                                                                        \
    CALL(mosquitto_username_pw_set)                                                                \
    CALL(mosquitto_validate_utf8)                                                                  \
    CALL(mosquitto_want_write)                                                                     \
    CALL(mosquitto_will_set)

typedef struct {
    MQTT_CALLS(LIBRARY_MEMBER)
} MqttCalls;

// Empty until it is loaded.
extern MqttCalls mqtt;

bool mqtt_load(Error *error);
