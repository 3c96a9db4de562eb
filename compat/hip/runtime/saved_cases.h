/* The vector files that the debugger's `save` writes. */
#ifndef SMM_HIP_SAVED_CASES_H
#define SMM_HIP_SAVED_CASES_H

#include "executor/error.h"

#include <softmma/op.h>

/* As smx_console's `save`. A process's first case in a file replaces those of earlier runs, and its
 * later ones are added. */
int smm_save_case(void *context, const char *path, const char *comment, const softmma_op_desc *op,
                  const softmma_dots *dots, smx_error *error);

#endif
