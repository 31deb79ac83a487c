#include "common/late_library.h"

#include <dlfcn.h>
#include <string.h>

bool late_library_load(const char *soname, const char *const *names, void *functions,
                       Error *error) {
    void *library = dlopen(soname, RTLD_LAZY), *function = library;
    for (size_t i = 0; function && names[i]; i++) {
        function = dlsym(library, names[i]);
        memcpy((char *)functions + i * sizeof function, &function, sizeof function);
    }
    return function || error_set(error, "cannot load a library that it needs: %s", dlerror());
}
