#include "arch.h"

#include <softmma/instruction.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

const char *smm_compat_arch(const char *library) {
    const char *name = getenv("SOFTMMA_ARCH");
    if (!name || !*name) return "gfx942";
    if (smm_is_native(name)) return "native";
    const softmma_arch *arch;
    if (softmma_arch_find(name, &arch) == SOFTMMA_OK) return arch->name;
    fprintf(stderr, "%s (softmma): SOFTMMA_ARCH: %s, or native\n", library, softmma_last_error());
    return NULL;
}

bool smm_is_native(const char *arch) {
    return strcasecmp(arch, "native") == 0;
}

void smm_compat_complain(const char *library) {
    fprintf(stderr, "%s (softmma): %s\n", library, softmma_last_error());
}
