/* Argument segments. The hidden arguments' offsets are those of LLVM's device ABI. */
#include "files.h"

enum { SEGMENT_BYTES = 512, UNTOUCHED = 0x5a };

static const smx_shape shape = {{1000, 31, 7}, {64, 4, 2}, .dynamic_lds_bytes = 4321};
static char hostcall, printf_buffer, heap, grid_sync, queue;
static const smx_services services = {&hostcall, &printf_buffer, &heap, &grid_sync};

static const smx_kernel *kernel_of(const char *file, const char *name) {
    return test_kernel(test_load(test_file(file), "gfx942"), name);
}

static char *pack(const smx_kernel *kernel, smx_parameters parameters) {
    char *segment = memset(test_alloc(SEGMENT_BYTES), UNTOUCHED, SEGMENT_BYTES);
    smx_error error;
    EXPECT(smx_arguments_pack(segment, kernel, &shape, &parameters, &services, &queue, &error),
           "%s", error.message);
    for (int i = (int)kernel->kernarg_bytes; i < SEGMENT_BYTES; i++)
        EXPECT(segment[i] == UNTOUCHED, "byte %d is past the segment", i);
    return segment;
}

static void refused(const smx_kernel *kernel, smx_parameters parameters, smx_status status,
                    const char *words) {
    char segment[SEGMENT_BYTES];
    smx_error error;
    ck_assert(!smx_arguments_pack(segment, kernel, &shape, &parameters, &services, &queue, &error));
    EXPECT(error.status == status && strstr(error.message, words), "%s", error.message);
}

static void put(char *segment, size_t offset, size_t size, uint64_t value) {
    memcpy(segment + offset, &value, size);
}

START_TEST(both_forms_give_the_c_layout) {
    struct {
        char a;
        double b;
        short c[3];
        void *d;
    } *all = test_alloc(sizeof *all);
    all->a = 'a', all->b = 2.5, all->c[0] = 3, all->c[2] = -5, all->d = all;
    const smx_kernel *mixed = kernel_of("v6.co", "mixed");
    void *each[] = {&all->a, &all->b, all->c, &all->d};
    ck_assert_mem_eq(pack(mixed, (smx_parameters){each}), all, sizeof *all);
    ck_assert_mem_eq(pack(mixed, (smx_parameters){NULL, all, sizeof *all}), all, sizeof *all);
}

START_TEST(a_buffer_may_be_short_or_long) {
    static const char letters[32] = "abcdefghijklmnopqrstuvwxyz", cut[24] = "abcde";
    const smx_kernel *renamed = kernel_of("linked.co", "renamed");
    ck_assert_mem_eq(pack(renamed, (smx_parameters){NULL, letters, 5}), cut, 24);
    ck_assert_mem_eq(pack(renamed, (smx_parameters){NULL, letters, 32}), letters, 24);
    const smx_kernel *undescribed = kernel_of("linked.co", "undescribed");
    ck_assert_mem_eq(pack(undescribed, (smx_parameters){NULL, letters, 32}), letters, 12);

    /* Not even the gaps between hidden arguments take the excess. */
    const smx_kernel *hidden = kernel_of("v6.co", "hidden");
    const char *ones = memset(test_alloc(SEGMENT_BYTES), 0xff, SEGMENT_BYTES);
    ck_assert_mem_eq(pack(hidden, (smx_parameters){NULL, ones, SEGMENT_BYTES}),
                     pack(hidden, (smx_parameters){NULL, ones, 8}), SEGMENT_BYTES);
}

START_TEST(hidden_arguments_from_version_5) {
    char expected[256] = {0};
    static const int counts[] = {15, 7, 3}, remainders[] = {40, 3, 1};
    for (int axis = 0; axis < 3; axis++) {
        put(expected, 4 * axis, 4, counts[axis]);
        put(expected, 12 + 2 * axis, 2, shape.block[axis]);
        put(expected, 18 + 2 * axis, 2, remainders[axis]);
    }
    put(expected, 64, 2, 3);
    put(expected, 80, 8, (uintptr_t)&hostcall);
    put(expected, 88, 8, (uintptr_t)&grid_sync);
    put(expected, 96, 8, (uintptr_t)&heap);
    put(expected, 120, 4, 4321);
    put(expected, 200, 8, (uintptr_t)&queue);

    const smx_kernel *hidden = kernel_of(_i ? "v6.co" : "v5.co", "hidden");
    ck_assert_mem_eq(pack(hidden, (smx_parameters){NULL, "pointer", 8}) + 8, expected, 256);
}

START_TEST(hidden_arguments_of_version_4) {
    char expected[56] = {0};
    put(expected, 24, 8, (uintptr_t)&hostcall);
    put(expected, 48, 8, (uintptr_t)&grid_sync);
    const smx_kernel *hidden = kernel_of("v4.co", "hidden");
    ck_assert_mem_eq(pack(hidden, (smx_parameters){NULL, "pointer", 8}) + 8, expected, 56);
}

START_TEST(apertures_and_the_printf_buffer) {
    const char *segment = pack(kernel_of("linked.co", "apertures"), (smx_parameters){0});
    ck_assert_uint_eq(test_number(segment, 4), SMX_PRIVATE_APERTURE);
    ck_assert_uint_eq(test_number(segment + 4, 4), SMX_SHARED_APERTURE);
    ck_assert_uint_eq(test_number(segment + 8, 8), (uintptr_t)&printf_buffer);
}

START_TEST(missing_parameters_are_refused) {
    int value = 0;
    void *each[] = {&value, NULL};
    const smx_kernel *renamed = kernel_of("linked.co", "renamed");
    refused(renamed, (smx_parameters){0}, SMX_BAD_LAUNCH, "2 parameters, but was given none");
    refused(renamed, (smx_parameters){each}, SMX_BAD_LAUNCH, "parameter 1 of renamed is null");
    refused(kernel_of("linked.co", "undescribed"), (smx_parameters){each}, SMX_BAD_LAUNCH,
            "in one buffer");
}

START_TEST(other_kinds_are_refused_by_name) {
    smx_parameters some = {NULL, "pointer", 8};
    refused(kernel_of("linked.co", "with_image"), some, SMX_UNSUPPORTED, "kind image");
    refused(kernel_of("linked.co", "with_sampler"), some, SMX_UNSUPPORTED, "kind sampler");
    refused(kernel_of("linked.co", "with_pipe"), some, SMX_UNSUPPORTED, "kind pipe");
    refused(kernel_of("linked.co", "with_local"), some, SMX_UNSUPPORTED, "dynamic_shared_pointer");

    smx_range file = test_file("v6.co");
    test_replace(file, "hidden_heap_v1", "hidden_heap_v2");
    const smx_object *object = test_load(file, "gfx942");
    refused(test_kernel(object, "hidden"), some, SMX_UNSUPPORTED, "kind hidden_heap_v2");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, both_forms_give_the_c_layout);
    tcase_add_test(tests, a_buffer_may_be_short_or_long);
    tcase_add_loop_test(tests, hidden_arguments_from_version_5, 0, 2);
    tcase_add_test(tests, hidden_arguments_of_version_4);
    tcase_add_test(tests, apertures_and_the_printf_buffer);
    tcase_add_test(tests, missing_parameters_are_refused);
    tcase_add_test(tests, other_kinds_are_refused_by_name);
}
