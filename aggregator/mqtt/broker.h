// Where the MQTT broker is, and how to log in.
#pragma once

#include "aggregator/url.h"

typedef struct {
    Url url;
    bool tls;
    char password[1024];   // Or empty.
    const char *authority; // A file of certificates to trust, or NULL for the system's.
    const char *discovery; // Home Assistant's prefix.
} Broker;

// The options as given. Those that were not are NULL.
typedef struct {
    const char *url, *password_file, *authority, *discovery;
} BrokerOptions;

// Also loads the library.
bool broker_from_options(const BrokerOptions *options, Broker *broker, Error *error);
