/* Sound code objects. What is expected comes from their sources, and from llvm-readelf. */
#include "files.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const versions[] = {"v4.co", "v5.co", "v6.co"};

static bool holds(smx_range range, const char *address) {
    return address >= range.start && address < range.start + range.size;
}

START_TEST(variables_have_their_values) {
    smx_range file = test_file(versions[_i]);
    const smx_object *object = test_load(file, "gfx942");
    memset(file.start, 0xff, file.size);

    smx_range primes = smx_object_variable(object, "primes");
    ck_assert_uint_eq(primes.size, 16);
    ck_assert_mem_eq(primes.start, ((int[]){2, 3, 5, 7}), 16);
    ck_assert_ptr_eq(*(char **)smx_object_variable(object, "third_prime").start, primes.start + 8);
    ck_assert(*(double *)smx_object_variable(object, "one_half").start == 0.5);

    smx_range aligned = smx_object_variable(object, "aligned");
    ck_assert_uint_eq((uintptr_t)aligned.start % 65536, 0);
    ck_assert_int_eq(*(int *)aligned.start, 9);

    smx_range zeros = smx_object_variable(object, "zeros");
    ck_assert_uint_eq(zeros.size, 100000);
    ck_assert(memcmp(zeros.start, test_alloc(zeros.size), zeros.size) == 0);

    smx_range image = smx_object_image(object), writable = smx_object_writable(object);
    ck_assert(holds(writable, primes.start) && holds(writable, zeros.start + zeros.size - 1));
    ck_assert(!holds(writable, test_kernel(object, "bare")->entry));
    ck_assert(!holds(writable, test_kernel(object, "bare")->descriptor_address));
    ck_assert_mem_eq(image.start + image.size, test_alloc(SMX_IMAGE_SLACK), SMX_IMAGE_SLACK);

    ck_assert_ptr_null(smx_object_variable(object, "prime").start);
    ck_assert_ptr_null(smx_object_variable(object, "bare").start);
    ck_assert_ptr_null(smx_object_variable(object, "bare.kd").start);
    ck_assert_str_eq(smx_object_variable_name(test_load(test_file("linked.co"), "gfx942"), 0),
                     "optional");
}

START_TEST(kernels_are_as_declared) {
    static const char *const names[] = {
        "amdgcn.device.init", "bare", "hidden", "lines", "mixed", "narrow"};
    const smx_object *object = test_load(test_file(versions[_i]), "gfx942");
    for (int i = 0; i < COUNT(names); i++)
        ck_assert_ptr_eq(smx_object_kernel_at(object, i), test_kernel(object, names[i]));
    ck_assert_ptr_null(smx_object_kernel_at(object, COUNT(names)));
    ck_assert_ptr_null(smx_object_kernel(object, "primes"));

    const smx_kernel *narrow = test_kernel(object, "narrow");
    ck_assert_uint_eq(narrow->most_threads, 96);
    ck_assert_uint_eq(narrow->parameter_count, 2);
    ck_assert_uint_eq(narrow->descriptor.lds_bytes, 96);
    ck_assert_int_eq(narrow->lanes, 64);
    ck_assert(!narrow->has_dynamic_stack && !narrow->needs_hostcall && !narrow->needs_heap);

    const smx_kernel *hidden = test_kernel(object, "hidden");
    ck_assert(hidden->needs_hostcall && hidden->needs_grid_sync && !hidden->needs_printf_buffer);
    ck_assert(hidden->has_dynamic_stack); /* in version 4, only the descriptor says so */
    bool from_v5 = _i > 0;
    ck_assert(hidden->needs_heap == from_v5);
    ck_assert(hidden->needs_whole_groups == from_v5);
}

START_TEST(rdna_has_both_widths) {
    ck_assert_int_eq(test_kernel(test_load(test_file("bundle.co"), "gfx1201"), "bare")->lanes, 32);
    ck_assert_int_eq(test_kernel(test_load(test_file("wave64.co"), "gfx1201"), "bare")->lanes, 64);
}

/* The number after the first `key` from `text` on. */
static unsigned long listed(const char *text, const char *key) {
    const char *found = strstr(text, key);
    EXPECT(found, "llvm-readelf lists no %s", key);
    return strtoul(found + strlen(key), NULL, 10);
}

START_TEST(readelf_agrees) {
    const smx_object *object = test_load(test_file("v6.co"), "gfx942");
    char *listing = test_file("v6.txt").start;
    int kernels = 0, entries = 0, variables = 0;

    for (const char *at = listing; (at = strstr(at + 1, "- .agpr_count:"));) {
        char name[64];
        ck_assert_int_eq(sscanf(strstr(at, "\n    .name:"), " .name: %63s", name), 1);
        if (strstr(name, "_GLOBAL__sub_I")) continue; /* it is not exported */
        const smx_kernel *kernel = test_kernel(object, name);
        kernels++;
        ck_assert_uint_eq(kernel->agprs, listed(at, ".agpr_count:"));
        ck_assert_uint_eq(kernel->sgprs, listed(at, ".sgpr_count:"));
        ck_assert_uint_eq(kernel->vgprs, listed(at, ".vgpr_count:"));
        ck_assert_uint_eq(kernel->kernarg_bytes, listed(at, ".kernarg_segment_size:"));
        ck_assert_uint_eq(kernel->descriptor.scratch_bytes,
                          listed(at, ".private_segment_fixed_size:"));
    }

    for (char *line = strtok(listing, "\n"); line; line = strtok(NULL, "\n")) {
        char value[17], size[17], type[17], name[64];
        if (sscanf(line, "%*[ 0-9]: %16s %16s %16s %*s %*s %*s %63s", value, size, type, name) != 4)
            continue;
        const char *address = smx_object_image(object).start + strtoul(value, NULL, 16);
        if (smx_object_kernel(object, name)) {
            ck_assert_ptr_eq(test_kernel(object, name)->entry, address);
            entries++;
        } else if (strcmp(type, "OBJECT") == 0 && !strstr(name, ".kd")) {
            ck_assert_ptr_eq(smx_object_variable(object, name).start, address);
            ck_assert_uint_eq(smx_object_variable(object, name).size, strtoul(size, NULL, 10));
            variables++;
        }
    }
    ck_assert(kernels == 6 && entries == 6 && variables >= 6);
    ck_assert(smx_object_variable_name(object, variables - 1));
    ck_assert(!smx_object_variable_name(object, variables));
}

START_TEST(every_note_is_read) {
    const smx_object *object = test_load(test_file("linked.co"), "gfx942");
    ck_assert_uint_eq(test_kernel(object, "renamed")->parameter_count, 2);
    ck_assert_uint_eq(test_kernel(object, "prints")->parameter_count, 1);
    ck_assert(test_kernel(object, "apertures")->needs_printf_buffer);
    ck_assert_str_eq(smx_object_printf_format(object, 0), "7:0:by hand");
    ck_assert_str_eq(smx_object_printf_format(object, 1), "1:1:4:x is %d");
    ck_assert_ptr_null(smx_object_printf_format(object, 2));
}

START_TEST(sparse_metadata_is_enough) {
    const smx_object *object = test_load(test_file("linked.co"), "gfx942");
    const smx_kernel *renamed = test_kernel(object, "renamed");
    ck_assert_uint_eq(renamed->kernarg_bytes, 24);
    ck_assert_uint_eq(renamed->most_threads, 1024);
    ck_assert_uint_eq(test_number(renamed->entry, 4), 0xbf810000); /* s_endpgm */
    ck_assert_uint_eq(test_kernel(object, "undescribed")->kernarg_bytes, 12);
}

static smx_range with_relocation(uint32_t type) {
    smx_range file = test_file("linked.co");
    Elf64_Rela *entry = (Elf64_Rela *)(file.start + test_section(file, ".rela.dyn")->sh_offset);
    if (!entry->r_addend) entry++; /* that is `optional`'s */
    entry->r_info = ELF64_R_INFO(ELF64_R_SYM(entry->r_info), type);
    if (type == 13) entry->r_addend = (int64_t)entry->r_offset + 12;
    return file;
}

/* The types are those of LLVM's AMDGPUUsage. `pointer` is to hold its own address plus 12. */
START_TEST(relocations_of_every_type) {
    static const uint32_t types[] = {0, 1, 2, 3, 4, 5, 10, 11, 13};
    const smx_object *object = test_load(with_relocation(types[_i]), "gfx942");
    const char *pointer = smx_object_variable(object, "pointer").start;
    uint64_t address = (uintptr_t)pointer + 12;
    uint64_t expected[] = {0, (uint32_t)address, address >> 32, address, 12, 12, 12, 0, address};
    ck_assert_uint_eq(test_number(pointer, 8), expected[_i]);
    ck_assert_uint_eq(test_number(smx_object_variable(object, "optional").start, 8), 0);
}

START_TEST(relocations_that_cannot_be_made) {
    test_refused(with_relocation(7), "gfx942", SMX_UNSUPPORTED, "relocation of type 7");

    smx_range file = with_relocation(6); /* R_AMDGPU_ABS32 */
    Elf64_Rela *entries = (Elf64_Rela *)(file.start + test_section(file, ".rela.dyn")->sh_offset);
    entries[0].r_addend = entries[1].r_addend = INT64_C(1) << 32;
    test_refused(file, "gfx942", SMX_UNSUPPORTED, "has 32 bits");
    entries[0].r_offset = 0;
    test_refused(file, "gfx942", SMX_MALFORMED, "outside its segments");

    file = test_file("linked.co");
    Elf64_Sym *symbols = (Elf64_Sym *)(file.start + test_section(file, ".dynsym")->sh_offset);
    symbols[1].st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE); /* the undefined come first */
    test_refused(file, "gfx942", SMX_MALFORMED, "uses absent, but does not define it");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, variables_have_their_values, 0, COUNT(versions));
    tcase_add_loop_test(tests, kernels_are_as_declared, 0, COUNT(versions));
    tcase_add_test(tests, rdna_has_both_widths);
    tcase_add_test(tests, readelf_agrees);
    tcase_add_test(tests, every_note_is_read);
    tcase_add_test(tests, sparse_metadata_is_enough);
    tcase_add_loop_test(tests, relocations_of_every_type, 0, 9);
    tcase_add_test(tests, relocations_that_cannot_be_made);
}
