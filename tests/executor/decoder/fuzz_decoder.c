/* libFuzzer's entry to the decoder and the printer; tests/executor/decoder/fuzz builds and runs it.
 */
#include "promises.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    for (int family = 0; family < SMX_FAMILY_COUNT; family++)
        for (int lanes = smx_is_rdna(family) ? 32 : 64; lanes <= 64; lanes += 32) {
            const char *broken = broken_promise(family, lanes, bytes, count / 4);
            if (!broken) continue;
            fprintf(stderr, "family %d, wave%d: %s\n", family, lanes, broken);
            abort();
        }
    return 0;
}
