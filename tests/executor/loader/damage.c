/* What is not a sound code object is refused with its reason, and never crashes the loader. */
#include "exercise.h"
#include "files.h"

static void refused(smx_range file, smx_status status, const char *words) {
    test_refused(file, "gfx942", status, words);
}

static smx_range text(char *bytes) {
    return (smx_range){bytes, strlen(bytes)};
}

START_TEST(other_formats_are_named) {
    refused((smx_range){NULL, SMX_UNKNOWN_SIZE}, SMX_MALFORMED, "neither a code object nor");
    refused((smx_range){"", SMX_UNKNOWN_SIZE}, SMX_MALFORMED, "neither a code object nor");
    refused(text(".version 8.5"), SMX_MALFORMED, "neither a code object nor");
    refused(text("BC\xc0\xde"), SMX_UNSUPPORTED, "LLVM bitcode");
    refused(text("\x03\x02\x23\x07"), SMX_UNSUPPORTED, "amdgcnspirv");
    refused(test_file("by_hand.o"), SMX_UNSUPPORTED, "relocatable");
    refused(test_file("damage"), SMX_MALFORMED, "not for an AMD GPU");
}

START_TEST(other_versions_and_targets_are_named) {
    smx_range file = test_file("v6.co");
    Elf64_Ehdr *header = test_header(file);
    test_refused(file, "gfx950", SMX_WRONG_TARGET, "has code for gfx942, but");
    header->e_flags = 0xf4c;
    refused(file, SMX_WRONG_TARGET, "has code for gfx942:sramecc+:xnack+, but");
    header->e_flags = 0x49;
    refused(file, SMX_WRONG_TARGET, "has code for gfx1250, but");
    header->e_flags = 0xee;
    refused(file, SMX_WRONG_TARGET, "processor 0xee");
    header->e_ident[EI_ABIVERSION] = 1;
    refused(file, SMX_UNSUPPORTED, "version 3");
    header->e_ident[EI_ABIVERSION] = 5;
    refused(file, SMX_UNSUPPORTED, "version 7");
    header->e_ident[EI_OSABI] = 65;
    refused(file, SMX_UNSUPPORTED, "OS ABI 65");
}

static Elf64_Phdr *last_segment(smx_range file) {
    Elf64_Phdr *segment = (Elf64_Phdr *)(file.start + test_header(file)->e_phoff);
    for (segment += test_header(file)->e_phnum - 1; segment->p_type != PT_LOAD;)
        segment--;
    return segment;
}

START_TEST(sizes_have_limits) {
    smx_range file = test_file("v6.co");
    last_segment(file)->p_memsz = UINT64_C(1) << 40;
    refused(file, SMX_UNSUPPORTED, "bytes of memory; the limit is 4294967296");
    last_segment(file)->p_align = UINT64_C(1) << 40;
    refused(file, SMX_UNSUPPORTED, "alignment");
    last_segment(file)->p_memsz = UINT64_MAX;
    refused(file, SMX_MALFORMED, "impossible");

    file = test_file("bundle.co");
    file.start[28] = 1;
    refused(file, SMX_MALFORMED, "entries; the limit is 1024");
}

/* Returns the section's new contents. */
static char *move_section(smx_range space, const char *name, size_t offset, size_t size) {
    Elf64_Shdr *section = test_section(space, name);
    section->sh_offset = offset;
    section->sh_size = size;
    return space.start + offset;
}

/* The file, and then zeros that take no memory until they are written. */
static smx_range padded(const char *name) {
    smx_range file = test_file(name), space = test_fenced(512 << 20);
    memcpy(space.start, file.start, file.size);
    return space;
}

START_TEST(tables_have_limits) {
    enum { MIB = 1 << 20 };
    smx_range space = padded("v6.co");
    move_section(space, ".note", MIB, 257 * MIB);
    refused(space, SMX_UNSUPPORTED, "bytes of metadata");
    move_section(space, ".dynsym", MIB, (MIB + 1) * sizeof(Elf64_Sym));
    refused(space, SMX_UNSUPPORTED, "1048577 symbols");

    Elf64_Sym *symbols = (Elf64_Sym *)move_section(space, ".dynsym", MIB, 300 * sizeof *symbols);
    for (int i = 0; i < 300; i++)
        symbols[i].st_shndx = 1;
    memset(move_section(space, ".dynstr", 2 * MIB, MIB), 'x', MIB);
    refused(space, SMX_UNSUPPORTED, "bytes of names");

    move_section(space, ".rela.dyn", MIB, (16 * MIB + 1) * sizeof(Elf64_Rela));
    refused(space, SMX_UNSUPPORTED, "limit of 16777216 relocations");
    test_section(space, ".rela.dyn")->sh_type = SHT_REL;
    refused(space, SMX_UNSUPPORTED, "lack addends");
}

/* In the file, a descriptor of this kernel's. Its segment is the first, so offsets are alike. */
static smx_descriptor *descriptor_in(smx_range file, const char *name) {
    const smx_object *object = test_load(file, "gfx942");
    const char *address = test_kernel(object, name)->descriptor_address;
    return (smx_descriptor *)(file.start + (address - smx_object_image(object).start));
}

START_TEST(descriptors_are_checked) {
    smx_range file = test_file("v6.co");
    smx_descriptor *descriptor = descriptor_in(file, "bare");
    descriptor->kernarg_bytes = 1 << 30;
    refused(file, SMX_UNSUPPORTED, "bare has 1073741824 bytes of arguments");
    descriptor->entry_offset += 2;
    refused(file, SMX_MALFORMED, "the descriptor of bare does not point at code");
    descriptor->entry_offset = 0;
    refused(file, SMX_MALFORMED, "the descriptor of bare does not point at code");
}

START_TEST(metadata_is_checked) {
    /* In MessagePack, \246 begins a string of six bytes. */
    static const char *const edits[][3] = {
        {"\246narrow", "\246hidden", "two kernels named hidden"},
        {".offset", ".upset.", "missing .offset"},
        {".value_kind", ".value_kine", "missing .value_kind"},
        {"hidden_grid_dims", "by_value________", "parameter after a hidden argument"},
        {".max_flat_workgroup_size\140", ".max_flat_workgroup_size\377",
         "bad or missing .max_flat"},
    };
    for (int i = 0; i < COUNT(edits); i++) {
        smx_range file = test_file("v6.co");
        test_replace(file, edits[i][0], edits[i][1]);
        refused(file, SMX_MALFORMED, edits[i][2]);
    }

    /* Lists in lists without end, and a list of billions. */
    for (int i = 0; i < 2; i++) {
        smx_range file = test_file("v6.co");
        const Elf64_Shdr *note = test_section(file, ".note");
        memset(file.start + note->sh_offset + 20, i ? 0xdd : 0x91, note->sh_size - 20);
        refused(file, SMX_MALFORMED, "not a valid MessagePack map");
    }
}

static const char *const files[] = {"v4.co", "v5.co", "v6.co", "linked.co", "compressed.co"};

/* Even with no size given, since what follows cannot be read. */
START_TEST(a_cut_file_is_refused) {
    smx_range whole = test_file(files[_i]), space = test_fenced(whole.size);
    for (size_t size = 0; size < whole.size; size += 1 + size / 16) {
        const char *cut = memcpy(space.start + space.size - size, whole.start, size);
        EXPECT(!exercise_loader(cut, size), "%zu bytes of %s loaded", size, files[_i]);
        EXPECT(!exercise_loader(cut, SMX_UNKNOWN_SIZE), "%zu bytes of %s loaded", size, files[_i]);
    }
    ck_assert(exercise_loader(memcpy(space.start, whole.start, whole.size), SMX_UNKNOWN_SIZE));
}

static uint32_t draw(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 32;
}

/* Most of a file is padding, so this aims beside bytes that are not zero. */
static void mutate(smx_range file, uint64_t *state) {
    static const char edges[] = {0, 1, 0x7f, (char)0x80, (char)0xff};
    size_t at;
    do
        at = draw(state) % (file.size - 8);
    while (!file.start[at]);
    char *byte = file.start + at + draw(state) % 8;
    *byte =
        (char)(draw(state) % 2 ? edges[draw(state) % sizeof edges] : *byte ^ 1 << draw(state) % 8);
}

START_TEST(mutants_load_or_are_refused) {
    enum { MUTANTS = 2000 };
    smx_range whole = test_file(files[_i]), mutant = test_fenced(whole.size);
    int loaded = 0;
    for (uint64_t seed = 0; seed < MUTANTS; seed++) {
        uint64_t state = seed;
        memcpy(mutant.start, whole.start, whole.size);
        for (uint64_t i = 0; i <= seed % 4; i++)
            mutate(mutant, &state);
        loaded += exercise_loader(mutant.start, mutant.size);
    }
    EXPECT(loaded > 0 && loaded < MUTANTS, "%d mutants of %s loaded", loaded, files[_i]);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, other_formats_are_named);
    tcase_add_test(tests, other_versions_and_targets_are_named);
    tcase_add_test(tests, sizes_have_limits);
    tcase_add_test(tests, tables_have_limits);
    tcase_add_test(tests, descriptors_are_checked);
    tcase_add_test(tests, metadata_is_checked);
    tcase_add_loop_test(tests, a_cut_file_is_refused, 0, COUNT(files));
    tcase_add_loop_test(tests, mutants_load_or_are_refused, 0, COUNT(files));
}
