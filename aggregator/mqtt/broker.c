#include "aggregator/mqtt/broker.h"

#include <stdlib.h>
#include <string.h>

#include "aggregator/mqtt/calls.h"
#include "common/file.h"
#include "common/secret.h"

enum { PLAIN_PORT = 1883, TLS_PORT = 8883, MAX_PREFIX = 128, MAX_AUTHORITY = 4 << 20 };

static bool is_text(const char *text) {
    return mqtt.mosquitto_validate_utf8(text, (int)strlen(text)) == MOSQ_ERR_SUCCESS;
}

static bool read_url(const char *text, Broker *broker, Error *error) {
    Url *url = &broker->url;
    if (!url_parse(text, url, error))
        return error_prefix(error, "--mqtt");
    broker->tls = strcmp(url->scheme, "mqtts") == 0;
    if ((*url->scheme && !broker->tls && strcmp(url->scheme, "mqtt") != 0) || !url->port ||
        strchr(url->host, '*') || !is_text(url->user))
        return error_set(error, "--mqtt: '%s' is not an address like mqtt://USER@HOST:1883", text);
    if (url->port < 0)
        url->port = broker->tls ? TLS_PORT : PLAIN_PORT;
    return true;
}

static bool read_password(const char *path, Broker *broker, Error *error) {
    if (!*broker->url.user)
        return error_set(error, "--mqtt-password-file needs a user, as in mqtt://USER@HOST");
    char *text = secret_load(path, "the password file", error);
    if (!text)
        return false;
    bool ok = *text && !strpbrk(text, "\r\n") &&
              snprintf(broker->password, sizeof broker->password, "%s", text) <
                  (int)sizeof broker->password;
    free(text);
    return ok || error_set(error, "%s must hold the password alone, on one line of up to %zu bytes",
                           path, sizeof broker->password - 1);
}

static bool check_authority(const Broker *broker, Error *error) {
    if (!broker->tls)
        return error_set(error, "--mqtt-ca needs an address that starts with mqtts://");
    size_t size;
    char *text = file_load(broker->authority, MAX_AUTHORITY, &size, error);
    bool ok = text && (strstr(text, " CERTIFICATE-----") ||
                       error_set(error, "%s holds no certificate as PEM", broker->authority));
    free(text);
    return ok;
}

static bool check_prefix(const char *prefix, Error *error) {
    size_t size = strlen(prefix);
    return (size && size <= MAX_PREFIX && prefix[size - 1] != '/' && !strpbrk(prefix, "+#") &&
            is_text(prefix)) ||
           error_set(error, "--mqtt-discovery must be a topic like homeassistant, not '%s'",
                     prefix);
}

bool broker_from_options(const BrokerOptions *options, Broker *broker, Error *error) {
    *broker = (Broker){.authority = options->authority,
                       .discovery = options->discovery ? options->discovery : "homeassistant"};
    return mqtt_load(error) && read_url(options->url, broker, error) &&
           (!options->password_file || read_password(options->password_file, broker, error)) &&
           (!broker->authority || check_authority(broker, error)) &&
           check_prefix(broker->discovery, error);
}
