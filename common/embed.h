// Compiles a file of the source tree into the program, as the bytes from `name` to `name_end`.
// cmake/embed.cmake must list the file, so that a change to it is rebuilt.
#pragma once

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n"                                                               \
            ".global " #name ", " #name "_end\n"                                                   \
            ".hidden " #name ", " #name "_end\n" #name ":\n"                                       \
            ".incbin \"" EMBED_ROOT "/" path "\"\n" #name "_end:\n"                                \
            ".popsection\n");                                                                      \
    extern const char(name)[], name##_end[]
