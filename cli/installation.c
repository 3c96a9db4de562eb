#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include "installation.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool holds(installation *here, const char *folder, const char *name) {
    snprintf(here->part, sizeof here->part, "%s%s%s", here->libdir, folder, name);
    return access(here->part, F_OK) == 0;
}

exit_status installation_find(installation *found, const char *installed, const char *built) {
    Dl_info loaded;
    if (dladdr(softmma_version(), &loaded) && realpath(loaded.dli_fname, found->libdir)) {
        *strrchr(found->libdir, '/') = '\0';
        found->is_build_tree = false;
        if (holds(found, "/softmma/rocm/", installed)) return EXIT_OK;
        found->is_build_tree = true;
        if (holds(found, "/../compat/", built)) return EXIT_OK;
    }
    return UNSUPPORTED(
        "this copy of softmma has no drop-in libraries; build and install it with Meson");
}
