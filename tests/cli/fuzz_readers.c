/* libFuzzer's entry to the readers of tensors and of vectors; tests/cli/fuzz builds and runs it. */
#include "support/shapes.h"
#include "support/tensors/tensor.h"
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

static void read_tensor(FILE *file, const char *selector) {
    char word[128];
    snprintf(word, sizeof word, "/dev/fd/%d%s", fileno(file), selector);
    array x;
    if (tensor_read(&x, word) == EXIT_OK && array_orient(&x, SOFTMMA_B, true) == EXIT_OK &&
        array_order_by_rows(&x) == EXIT_OK)
        array_convert(&x, SOFTMMA_E2M1, 0);
    array_free(&x);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    static FILE *file; /* a real one, since the readers ask for its size */
    if (!file) file = tmpfile();
    if (!file || ftruncate(fileno(file), 0) != 0) return -1;
    fseek(file, 0, SEEK_SET);
    fwrite(bytes, 1, count, file);
    fflush(file);

    char selector[64];
    snprintf(selector, sizeof selector, ":%.*s", count < 32 ? (int)count : 32,
             count ? (const char *)bytes : "");
    read_tensor(file, "");
    read_tensor(file, ":w");
    read_tensor(file, selector); /* a seed may begin by describing itself as raw bytes */

    fseek(file, 0, SEEK_SET);
    vectors_read_file(file, "input", run_case, NULL);
    return 0;
}
