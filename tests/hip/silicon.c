/* The test matrix on a real GPU. With none it is skipped. */
#include "agree.h"

#include <stdlib.h>

enum { SKIPPED = 77 };

/* A card that contradicts a weaker rule is a finding for `softmma validate`, not a regression.
 * So only measured instructions run, and a strict context leaves out their assumed modifiers. */
static const softmma_context_desc strict_gpu = {sizeof strict_gpu, SOFTMMA_BACKEND_HIP,
                                                SOFTMMA_STRICT};

static bool is_checked(const softmma_context *gpu, const softmma_instruction *instruction) {
    return instruction->evidence == SOFTMMA_MEASURED &&
           !why_unsupported(&(backends){{gpu}}, instruction);
}

START_TEST(the_gpu_agrees_with_what_is_measured) {
    softmma_context *gpu;
    OK(softmma_context_create(&gpu, &strict_gpu));
    matrix_plan plan = {{{gpu, test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 0)}}, 1, 10000};
    const softmma_arch *arch = softmma_context_device(gpu)->arch;
    for (size_t i = 0; i < arch->instruction_count; i++)
        if (is_checked(gpu, arch->instructions[i])) expect_agreement(&plan, arch->instructions[i]);
    softmma_context_destroy(gpu);
}
END_TEST

static bool has_checked_instruction(const softmma_context *gpu) {
    const softmma_arch *arch = softmma_context_device(gpu)->arch;
    for (size_t i = 0; i < arch->instruction_count; i++)
        if (is_checked(gpu, arch->instructions[i])) return true;
    return false;
}

/* NULL if the test can run, or has a failure to report. */
static const char *reason_to_skip(void) {
    softmma_context *gpu;
    softmma_status status = softmma_context_create(&gpu, &strict_gpu);
    if (status != SOFTMMA_OK) return status == SOFTMMA_NO_DEVICE ? softmma_last_error() : NULL;
    bool simulated = softmma_context_device(gpu)->simulated, checks = has_checked_instruction(gpu);
    softmma_context_destroy(gpu);
    if (simulated) return "the GPU is a simulation";
    return checks ? NULL : "nothing that this GPU can run is measured";
}

void add_tests(TCase *tests) {
    const char *reason = reason_to_skip();
    if (reason) {
        printf("skipped: %s\n", reason);
        exit(SKIPPED);
    }
    tcase_add_test(tests, the_gpu_agrees_with_what_is_measured);
}
