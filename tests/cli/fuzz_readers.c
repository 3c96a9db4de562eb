/* libFuzzer's entry to the .npy and vector readers; tests/cli/fuzz builds and runs it. */
#include "support/npy.h"
#include "support/vectors.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

static exit_status run_case(void *user, const vector_header *header, bool new_header,
                            const vector_case *one, int64_t line) {
    (void)user, (void)new_header, (void)line;
    softmma_op *op;
    TRY(checked(softmma_op_create(&op, NULL, &header->op)));
    uint64_t result;
    softmma_dots dots = vector_case_dots(one, &result);
    exit_status status = checked(softmma_op_dots(op, &dots));
    softmma_op_destroy(op);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    static FILE *file; /* a real one, since the .npy reader asks for its size */
    if (!file) file = tmpfile();
    if (!file || ftruncate(fileno(file), 0) != 0) return -1;
    fseek(file, 0, SEEK_SET);
    fwrite(bytes, 1, count, file);

    fseek(file, 0, SEEK_SET);
    array x;
    if (npy_read_file(&x, file, "input") == EXIT_OK) array_convert(&x, SOFTMMA_E2M1, 0);
    array_free(&x);

    fseek(file, 0, SEEK_SET);
    vectors_read_file(file, "input", run_case, NULL);
    return 0;
}
