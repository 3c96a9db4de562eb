/* Where the stand-ins for ROCm are. */
#ifndef SOFTMMA_INSTALLATION_H
#define SOFTMMA_INSTALLATION_H

#include "support/report.h"

#include <limits.h>
#include <stdbool.h>

typedef struct installation {
    char libdir[PATH_MAX]; /* libsoftmma's folder */
    bool is_build_tree;    /* they are then in ../compat, and otherwise in softmma/rocm */
} installation;

/* Finds those that came with the libsoftmma that this process has loaded. */
exit_status installation_find(installation *found);

#endif
