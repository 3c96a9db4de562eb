#include "object.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the C++ library, which any program with C++ kernels of its own has loaded. */
__attribute__((weak, visibility("default"))) char *
demangle(const char *name, char *buffer, size_t *length, int *status) __asm__("__cxa_demangle");

/* The new text is no longer than the old. */
static void replace(char *text, const char *old, const char *new) {
    size_t old_length = strlen(old), new_length = strlen(new);
    for (char *at = text; (at = strstr(at, old)); at += new_length) {
        memmove(at + new_length, at + old_length, strlen(at + old_length) + 1);
        memcpy(at, new, new_length); /* NOLINT(bugprone-not-null-terminated-result) */
    }
}

/* Before GCC 13 the library knows neither type of 16 bits, so two that no GPU has stand in. */
static char *demangle_halves(const char *name) {
    char *simple = strdup(name);
    if (!simple) return NULL;
    replace(simple, "DF16_", "Df");
    replace(simple, "DF16b", "Dd");
    char *plain = demangle(simple, NULL, NULL, NULL);
    free(simple);
    return plain ? plain : demangle(name, NULL, NULL, NULL);
}

smx_title smx_title_of(const smx_kernel *kernel) {
    smx_title title;
    bool is_mangled = strncmp(kernel->name, "_Z", 2) == 0;
    char *plain = demangle && is_mangled ? demangle_halves(kernel->name) : NULL;
    const char *name = plain ? plain : kernel->name, *result = "void ";
    if (plain && strncmp(plain, result, strlen(result)) == 0) name += strlen(result);
    snprintf(title.text, sizeof title.text, "%s", name);
    if (plain) {
        replace(title.text, "decimal32", "_Float16");
        replace(title.text, "decimal64", "__bf16");
    }
    free(plain);
    return title;
}
