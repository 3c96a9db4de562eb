#include "arch.h"

#include <hip/hip_runtime_api.h>
#include <softmma/instruction.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

const char *smm_compat_arch(const char *library) {
    if (getenv("SOFTMMA_RUNTIME_ONLY")) {
        smm_compat_complain(library, "--runtime-only asks for AMD's library, but the loader found "
                                     "this one: put AMD's folder in LD_LIBRARY_PATH");
        return NULL;
    }
    const char *name = getenv("SOFTMMA_ARCH");
    if (!name || !*name) return softmma_hip_default_arch();
    if (smm_is_native(name)) return "native";
    const softmma_arch *arch;
    if (softmma_arch_find(name, &arch) == SOFTMMA_OK) return arch->name;
    smm_compat_complain(library, "SOFTMMA_ARCH: %s, or native", softmma_last_error());
    return NULL;
}

bool smm_is_native(const char *arch) {
    return strcasecmp(arch, "native") == 0;
}

void smm_compat_complain(const char *library, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "%s (softmma): %s\n", library, cause);
}
