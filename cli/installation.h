/* Where the stand-ins for ROCm are. */
#ifndef SOFTMMA_INSTALLATION_H
#define SOFTMMA_INSTALLATION_H

#include "support/report.h"

#include <limits.h>
#include <stdbool.h>

typedef struct installation {
    char libdir[PATH_MAX];    /* libsoftmma's folder */
    char part[PATH_MAX + 64]; /* the file that was asked for */
    bool is_build_tree;       /* they are then in ../compat, and otherwise in softmma/rocm */
} installation;

/* Finds those that came with the libsoftmma that this process has loaded, by one of their
 * files: its name within softmma/rocm, and its name within the build tree's compat. */
exit_status installation_find(installation *found, const char *installed, const char *built);

#endif
