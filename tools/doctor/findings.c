#include "tools/doctor/findings.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

static void print(const char *verdict, const char *topic, const char *cure, const char *format,
                  va_list arguments) {
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    // Names from files and from the network must not drive the terminal.
    for (char *letter = text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    printf("%-5s %-12s %s\n", verdict, topic, text);
    if (cure)
        printf("%18s Cure: %s.\n", "", cure);
    fflush(stdout);
}

void finding_ok(const char *topic, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print("ok", topic, NULL, format, arguments);
    va_end(arguments);
}

void finding_doubt(const char *topic, const char *cure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print("note", topic, cure, format, arguments);
    va_end(arguments);
}

void finding_failure(Findings *findings, const char *topic, const char *cure, const char *format,
                     ...) {
    va_list arguments;
    va_start(arguments, format);
    print("FAIL", topic, cure, format, arguments);
    va_end(arguments);
    findings->failures++;
}
