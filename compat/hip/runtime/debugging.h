/* SOFTMMA_DEBUG: the executor's debugger, and the terminal and files that it talks through. */
#ifndef SMM_HIP_DEBUGGING_H
#define SMM_HIP_DEBUGGING_H

#include "executor/executor.h"

/* If the variable is set, lets the debugger join a launch that is about to run. */
void smm_debugging_begin(smx_launch *launch);
void smm_debugging_end(void);

/* Returns the object, or in its place the unoptimized twin that the debugger would rather have. */
smx_object *smm_debugging_choose(smx_object *object);

#endif
