// The doctor's report: a line a check on standard output, and a cure under each that is not well.
#pragma once

// Starts as all zero.
typedef struct {
    int failures;
} Findings;

void finding_ok(const char *topic, const char *format, ...) __attribute__((format(printf, 2, 3)));
// For what may be wrong, or could not be checked.
void finding_doubt(const char *topic, const char *cure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void finding_failure(Findings *findings, const char *topic, const char *cure, const char *format,
                     ...) __attribute__((format(printf, 4, 5)));
