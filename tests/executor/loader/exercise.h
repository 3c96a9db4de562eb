#ifndef SOFTMMA_TEST_LOADER_EXERCISE_H
#define SOFTMMA_TEST_LOADER_EXERCISE_H

#include <stdbool.h>
#include <stddef.h>

/* Loads any bytes for gfx942, and uses all that they hold. Returns whether they loaded, and
 * aborts if the loader breaks a promise. */
bool exercise_loader(const void *bytes, size_t size);

#endif
