#include "object.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the C++ library, which any program with C++ kernels of its own has loaded. */
__attribute__((weak, visibility("default"))) char *
demangle(const char *name, char *buffer, size_t *length, int *status) __asm__("__cxa_demangle");

smx_title smx_title_of(const smx_kernel *kernel) {
    smx_title title;
    bool is_mangled = strncmp(kernel->name, "_Z", 2) == 0;
    char *plain = demangle && is_mangled ? demangle(kernel->name, NULL, NULL, NULL) : NULL;
    const char *name = plain ? plain : kernel->name, *result = "void ";
    if (plain && strncmp(plain, result, strlen(result)) == 0) name += strlen(result);
    snprintf(title.text, sizeof title.text, "%s", name);
    free(plain);
    return title;
}
