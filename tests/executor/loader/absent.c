/* A build without the loader's libraries. */
#include "../../../executor/load/object.h"
#include "harness.h"

START_TEST(loading_says_how_it_was_built) {
    const softmma_arch *arch;
    OK(softmma_arch_find("gfx942", &arch));
    smx_target target;
    smx_error error;
    ck_assert(smx_target_of(arch, &target, &error));
    ck_assert_ptr_null(smx_object_load("\177ELF", 4, &target, &error));
    ck_assert_int_eq(error.status, SMX_UNSUPPORTED);
    ck_assert_ptr_nonnull(strstr(error.message, "cannot run kernels: it was built with"));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, loading_says_how_it_was_built);
}
