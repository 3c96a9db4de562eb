/* libFuzzer's entry to the loader; tests/executor/loader/fuzz builds and runs it. */
#include "exercise.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    exercise_loader(bytes, size);
    return 0;
}
