// The options that choose a model, shared by the commands that run one.
#pragma once

#include "common/model.h"
#include "tools/command.h"

// clang-format off
#define MODEL_OPTIONS                                                                              \
    {"model", "FILE", "a model file, in place of the built-in model"},                             \
    {"method", "NAME", "a classical method, in place of a model: srp or music"},                   \
    {"sources", "N", "with --method: how many sources to report"},                                 \
    {"classes", NULL, "also say what each sound is: speech, dog_bark, ..., or other"},             \
    {"only", "CLASS,...", "report only these, such as speech,dog_bark; implies --classes"}
// clang-format on

Model *model_from_arguments(const Arguments *arguments, Error *error);
