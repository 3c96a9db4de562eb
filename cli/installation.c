#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include "installation.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool holds(const char *folder, const char *rest) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s", folder, rest);
    return access(path, F_OK) == 0;
}

exit_status installation_find(installation *found) {
    Dl_info loaded;
    if (dladdr(softmma_version(), &loaded) && realpath(loaded.dli_fname, found->libdir)) {
        *strrchr(found->libdir, '/') = '\0';
        found->is_build_tree = false;
        if (holds(found->libdir, "/softmma/rocm/lib/librocblas.so.4")) return EXIT_OK;
        found->is_build_tree = true;
        if (holds(found->libdir, "/../compat/rocblas/librocblas.so.4")) return EXIT_OK;
    }
    return UNSUPPORTED(
        "this copy of softmma has no drop-in libraries; build and install it with Meson");
}
