/* The test matrix on a real GPU. With none it is skipped. */
#include "agree.h"

#include <stdlib.h>

enum { SKIPPED = 77 };

/* A card that contradicts a weaker rule is a finding for `softmma validate`, not a regression. */
START_TEST(the_gpu_agrees_with_what_is_measured) {
    matrix_plan plan = quick_plan(SOFTMMA_BACKEND_HIP);
    plan.cases = 10000;
    const softmma_arch *arch = softmma_context_device(plan.pair.contexts[TESTED])->arch;
    for (size_t i = 0; i < arch->instruction_count; i++)
        if (arch->instructions[i]->evidence == SOFTMMA_MEASURED)
            expect_agreement(&plan, arch->instructions[i]);
}
END_TEST

static void skip(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(SKIPPED);
}

static void skip_without_measured_gpu(void) {
    softmma_context *gpu = NULL;
    softmma_context_desc desc = {sizeof desc, SOFTMMA_BACKEND_HIP};
    if (softmma_context_create(&gpu, &desc) == SOFTMMA_NO_DEVICE) skip(softmma_last_error());
    const softmma_device *device = softmma_context_device(gpu);
    bool testable = !device; /* the test reports any other failure */
    for (size_t i = 0; device && !device->simulated && i < device->arch->instruction_count; i++)
        testable |= device->arch->instructions[i]->evidence == SOFTMMA_MEASURED;
    softmma_context_destroy(gpu);
    if (!testable) skip("the GPU is simulated, or none of its instructions is measured");
}

void add_tests(TCase *tests) {
    skip_without_measured_gpu();
    tcase_add_test(tests, the_gpu_agrees_with_what_is_measured);
}
