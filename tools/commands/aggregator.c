#include <strings.h>

#include "aggregator/server.h"
#include "tools/model_options.h"

static bool choose_web(const Arguments *arguments, WebSettings *web, FeedSettings *feeds,
                       Error *error) {
    const char *page = arguments_text(arguments, "page");
    if (page && strcasecmp(page, "off") == 0)
        return true;
    feeds->web = web;
    web->token_file = arguments_text(arguments, "token-file");
    web->asked_for = page || web->token_file;
    return web_address_parse(page ? page : "127.0.0.1", &web->address, error) ||
           error_prefix(error, "--page");
}

static bool choose_publisher(const Arguments *arguments, Endpoint *endpoint, FeedSettings *feeds,
                             Error *error) {
    const char *text = arguments_text(arguments, "publish");
    feeds->publish = text ? endpoint : NULL;
    return !text || endpoint_parse(text, true, endpoint, error) || error_prefix(error, "--publish");
}

static bool choose_broker(const Arguments *arguments, Broker *broker, FeedSettings *feeds,
                          Error *error) {
    BrokerOptions given = {
        arguments_text(arguments, "mqtt"), arguments_text(arguments, "mqtt-password-file"),
        arguments_text(arguments, "mqtt-ca"), arguments_text(arguments, "mqtt-discovery")};
    if (!given.url)
        return !(given.password_file || given.authority || given.discovery) ||
               error_set(error, "the options for MQTT need --mqtt, with the broker's address");
    feeds->broker = broker;
    return broker_from_options(&given, broker, error);
}

static bool run(const Arguments *arguments, Error *error) {
    const char *listen = arguments_text(arguments, "listen");
    ServerSettings settings = {.record = arguments_text(arguments, "record"),
                               .status = arguments_text(arguments, "status")};
    if (!endpoint_parse(listen ? listen : ENDPOINT_DEFAULT, true, &settings.endpoint, error))
        return error_prefix(error, "--listen");
    WebSettings web;
    Endpoint publish;
    Broker broker;
    if (!choose_web(arguments, &web, &settings.feeds, error) ||
        !choose_publisher(arguments, &publish, &settings.feeds, error) ||
        !choose_broker(arguments, &broker, &settings.feeds, error))
        return false;
    KeyPair keys;
    Site *site = site_load(arguments->operands[0], error);
    Model *model = site && keys_for_site(site, KEY_OF_AGGREGATOR, arguments_text(arguments, "key"),
                                         &keys, &settings.keys, error)
                       ? model_from_arguments(arguments, error)
                       : NULL;
    bool ok = model && server_run(model, site, &settings, error);
    model_destroy(model);
    site_destroy(site);
    return ok;
}

static const Option options[] = {
    {"listen", "ADDRESS", "where nodes connect; the default is " ENDPOINT_DEFAULT},
    {"key", "FILE", "the secret key, if not keys/aggregator.key beside the site file"},
    {"record", "FILE", "record what arrives, for 'earshot replay'; a folder gets a file a run"},
    {"status", "FILE", "keep each node's status in this file, as JSON"},
    {"page", "ADDRESS", "where the live page is, or off; the default is " WEB_DEFAULT},
    {"token-file", "FILE", "the page's token; off loopback the default is keys/page.token"},
    {"publish", "ADDRESS", "publish tracks over ZeroMQ, such as at tcp://127.0.0.1:5561"},
    {"mqtt", "ADDRESS", "keep sensors at this broker: mqtt://[USER@]HOST[:PORT], or mqtts://"},
    {"mqtt-password-file", "FILE", "a file that holds the user's password"},
    {"mqtt-ca", "FILE", "trust these certificates, in place of the system's"},
    {"mqtt-discovery", "PREFIX", "Home Assistant's prefix, if not homeassistant"},
    MODEL_OPTIONS,
    {0},
};

const Command command_aggregator = {
    .name = "aggregator",
    .summary = "Locate sounds from what the nodes send.\n"
               "Writes a line of JSON for each step, and serves a live page. Off loopback it\n"
               "needs keys, from 'earshot keygen'. SIGUSR1 logs each node's status.",
    .operands = "SITE.yaml",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .example =
        "earshot aggregator site.yaml --listen tcp://127.0.0.1:5560\n"
        "earshot aggregator site.yaml --listen tcp://0.0.0.0:5560 --page 0.0.0.0:5580\n"
        "earshot aggregator site.yaml --mqtt mqtt://me@hub.local --mqtt-password-file mqtt.txt",
    .run = run,
};
