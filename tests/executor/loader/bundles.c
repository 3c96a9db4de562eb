/* Which of a bundle's objects is loaded. Each holds its own target ID in `compiled_for`. */
#include "files.h"

#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

static const char *chosen(smx_range file, const char *arch) {
    return smx_object_variable(test_load(file, arch), "compiled_for").start;
}

START_TEST(the_nearest_target_wins) {
    static const char *const choices[][2] = {
        {"gfx90a", "gfx90a:xnack-"},  {"gfx942", "gfx942"},         {"gfx950", "gfx9-4-generic"},
        {"gfx1100", "gfx11-generic"}, {"gfx1101", "gfx1101"},       {"gfx1153", "gfx11-generic"},
        {"gfx1200", "gfx12-generic"}, {"gfx1201", "gfx12-generic"},
    };
    smx_range file = test_file("bundle.co");
    for (int i = 0; i < COUNT(choices); i++)
        ck_assert_str_eq(chosen(file, choices[i][0]), choices[i][1]);
}

static const char *archs_of(const char *name) {
    smx_range file = test_file(name);
    uint64_t archs = smx_bundle_archs(file.start, file.size);
    char *text = test_alloc(256);
    for (size_t i = 0, used = 0; softmma_arch_at(i); i++)
        if (archs >> i & 1) used += sprintf(text + used, "%s ", softmma_arch_at(i)->name + 3);
    return text;
}

START_TEST(a_bundle_tells_which_cards_can_run_it) {
    ck_assert_str_eq(archs_of("bundle.co"),
                     "90a 942 950 1100 1101 1102 1103 1150 1151 1152 1153 1200 1201 ");
    ck_assert_str_eq(archs_of("compressed.co"), "90a 942 ");
    ck_assert_str_eq(archs_of("v6.txt"), "");
}

static void append(smx_range *file, const void *bytes, size_t size) {
    memcpy(file->start + file->size, bytes, size);
    file->size += size;
}

static void append_number(smx_range *file, uint64_t number, size_t size) {
    append(file, &number, size);
}

/* Only the entry `sound` holds a code object, which is for gfx942 and not aligned. */
static smx_range bundle_of(const char *const *names, int count, int sound) {
    enum { HEADER_BYTES = 1001 };
    smx_range object = test_file("v6.co");
    smx_range file = {test_alloc(HEADER_BYTES + object.size)};
    append(&file, "__CLANG_OFFLOAD_BUNDLE__", 24);
    append_number(&file, count, 8);
    for (int i = 0; i < count; i++) {
        append_number(&file, i == sound ? HEADER_BYTES : 1, 8);
        append_number(&file, i == sound ? object.size : 1, 8);
        append_number(&file, strlen(names[i]), 8);
        append(&file, names[i], strlen(names[i]));
    }
    file.size = HEADER_BYTES;
    append(&file, object.start, object.size);
    return file;
}

START_TEST(named_features_win_in_either_order) {
    static const char *const worst_first[] = {
        "hipv4-amdgcn-amd-amdhsa--gfx942:sramecc-:xnack-",
        "hipv4-amdgcn-amd-amdhsa--gfx9-4-generic:sramecc+:xnack-",
        "hip-amdgcn-amd-amdhsa-gfx942",
        "hipv4-amdgcn-amd-amdhsa-unknown-gfx942:sramecc+",
        "hipv4-amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-",
    };
    for (int i = 1; i < COUNT(worst_first); i++) {
        const char *names[] = {worst_first[i], worst_first[i - 1], worst_first[i]};
        ck_assert_str_eq(chosen(bundle_of(names, 2, 0), "gfx942"), "gfx942");
        ck_assert_str_eq(chosen(bundle_of(names + 1, 2, 1), "gfx942"), "gfx942");
    }
}

START_TEST(a_refusal_lists_the_targets) {
    static const char *const names[] = {
        "host-x86_64-unknown-linux-gnu-",        "hipv4-amdgcn-amd-amdhsa--gfx942:xnack+",
        "hipv4-amdgcn-amd-amdhsa--gfx9-generic", "hipv4-amdgcn-amd-amdhsa--gfx1250",
        "hip-spirv64-amd-amdhsa--amdgcnspirv",
    };
    test_refused(bundle_of(names, 1, -1), "gfx942", SMX_WRONG_TARGET, "has code for no GPU");
    test_refused(bundle_of(names, 3, -1), "gfx942", SMX_WRONG_TARGET,
                 "the bundle has code for gfx942:xnack+, gfx9-generic, but the simulated GPU is "
                 "gfx942:sramecc+:xnack-");
    test_refused(bundle_of(names, 4, -1), "gfx1201", SMX_WRONG_TARGET, "are not simulated");
    test_refused(bundle_of(names, 5, -1), "gfx908", SMX_WRONG_TARGET, "amdgcnspirv is not machine");
    test_refused(bundle_of(names + 3, 1, 0), "sm_90", SMX_UNSUPPORTED, "sm_90's machine code");
}

START_TEST(an_entry_must_be_what_its_name_says) {
    const char *name = "hipv4-amdgcn-amd-amdhsa--gfx950";
    test_refused(bundle_of(&name, 1, 0), "gfx950", SMX_WRONG_TARGET, "object has code for gfx942,");
}

START_TEST(clang_compresses) {
    smx_range file = test_file("compressed.co");
    ck_assert_mem_eq(file.start, "CCOB", 4);
    ck_assert_str_eq(chosen(file, "gfx90a"), "gfx90a");
    ck_assert_str_eq(chosen((smx_range){file.start, SMX_UNKNOWN_SIZE}, "gfx942"), "gfx942");
}

enum { ZLIB, ZSTD };

/* Clang 22 cannot write all of these. The header says `error` bytes more than the truth. */
static smx_range compressed(int version, int method, int64_t error) {
    smx_range plain = test_file("bundle.co");
    char *stream = test_alloc(plain.size);
    size_t size = plain.size;
    if (method == ZSTD)
        size = ZSTD_compress(stream, size, plain.start, plain.size, 1);
    else
        ck_assert_int_eq(compress((Bytef *)stream, &size, (Bytef *)plain.start, plain.size), Z_OK);

    smx_range file = {memset(test_alloc(plain.size), 0x77, plain.size)};
    size_t width = version == 3 ? 8 : 4;
    append(&file, "CCOB", 4);
    append_number(&file, version, 2);
    append_number(&file, method, 2);
    if (version > 1) append_number(&file, 16 + 2 * width + size, width);
    append_number(&file, plain.size + error, width);
    append_number(&file, 0, 8);
    append(&file, stream, size);
    return file;
}

START_TEST(every_version_and_method) {
    int version = _i / 2 + 1, method = _i % 2;
    smx_range file = compressed(version, method, 0);
    ck_assert_str_eq(chosen(file, "gfx1101"), "gfx1101");
    ck_assert_str_eq(chosen((smx_range){file.start, SMX_UNKNOWN_SIZE}, "gfx1101"), "gfx1101");
    test_refused((smx_range){file.start, file.size - 1}, "gfx1101", SMX_MALFORMED, "bundle");
    test_refused(compressed(version, method, 1), "gfx1101", SMX_MALFORMED, "damaged");
    test_refused(compressed(version, method, -1), "gfx1101", SMX_MALFORMED, "damaged");
}

START_TEST(other_compressions_are_refused) {
    test_refused(compressed(4, ZSTD, 0), "gfx942", SMX_UNSUPPORTED, "version 4");
    test_refused(compressed(3, 2, 0), "gfx942", SMX_UNSUPPORTED, "method 2");
    test_refused(compressed(3, ZSTD, INT64_C(1) << 32), "gfx942", SMX_UNSUPPORTED, "the limit is");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_nearest_target_wins);
    tcase_add_test(tests, a_bundle_tells_which_cards_can_run_it);
    tcase_add_test(tests, named_features_win_in_either_order);
    tcase_add_test(tests, a_refusal_lists_the_targets);
    tcase_add_test(tests, an_entry_must_be_what_its_name_says);
    tcase_add_test(tests, clang_compresses);
    tcase_add_loop_test(tests, every_version_and_method, 0, 6);
    tcase_add_test(tests, other_compressions_are_refused);
}
