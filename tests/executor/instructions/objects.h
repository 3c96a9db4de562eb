/* The code objects that are built from kernels/. Each is named SUBJECT.TARGET.LANES.KIND. */
#ifndef SOFTMMA_TEST_OBJECTS_H
#define SOFTMMA_TEST_OBJECTS_H

#include "executor/executor.h"

#include <glob.h>

/* Ends the process if none matches. */
glob_t test_objects(const char *pattern);

smx_object *test_object(const char *path);

#endif
