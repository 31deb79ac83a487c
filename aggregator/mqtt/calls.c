#include "aggregator/mqtt/calls.h"

MqttCalls mqtt;

bool mqtt_load(Error *error) {
    static const char *const names[] = {MQTT_CALLS(LIBRARY_NAME) NULL};
    return late_library_load("libmosquitto.so.1", names, &mqtt, error);
}
