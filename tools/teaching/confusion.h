// What the clips of each class were taken for, as a table.
#pragma once

#include <stdio.h>

#include "common/class_names.h"

typedef struct {
    // By the right class, then by the answer. The column after the classes is for no answer.
    int counts[MAX_CLASSES][MAX_CLASSES + 1];
} Confusion;

void confusion_print(const Confusion *confusion, const ClassNames *classes, FILE *out);
