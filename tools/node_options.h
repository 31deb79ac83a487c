// The options that say where a node listens and reports, shared by `node` and `doctor`.
#pragma once

#include "common/endpoint.h"
#include "node/capture/capture.h"
#include "tools/command.h"

// clang-format off
#define NODE_OPTIONS                                                                               \
    {"connect", "ADDRESS", "the aggregator; the default is " ENDPOINT_DEFAULT},                    \
    {"key", "FILE", "the secret key, if not keys/node-NAME.key beside the site file"},             \
    {"device", "NAME", "a sound card, in place of the site file's input"},                         \
    {"rate", "HZ", "the sample rate of a device or of raw samples on standard input"},             \
    {"channels", "N", "their number of channels"},                                                 \
    {"format", "NAME", "their sample format: S16_LE, S24_3LE, S32_LE or FLOAT_LE"}
// clang-format on

bool node_options_endpoint(const Arguments *arguments, Endpoint *endpoint, Error *error);
bool node_options_input(const Arguments *arguments, CaptureChoice *choice, Error *error);
// The error suggests a name.
bool node_options_find(const Site *site, const char *name, int *node, Error *error);
