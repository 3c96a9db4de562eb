/* Disassembles the AMD code objects that the library embeds. Each kernel must hold its
 * instruction with every legal combination of modifiers, and with no other. NVIDIA's kernels
 * are text, in which each must hold its instruction. */
#include "harness.h"
#include "src/hip/device/launch.h"
#include "src/hip/modules.h"
#include "src/hip/naming.h"

#include <elf.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_TEXT_BYTES = 8 << 20, MAX_VARIANTS = 512 };

static const char *image_for(const softmma_arch *arch, smm_part part) {
    for (const smm_module *m = smm_modules; m->arch; m++)
        if (m->part == part && strcmp(m->arch, arch->name) == 0) return m->image;
    ck_abort_msg("there are no kernels in part %d of %s", part, arch->name);
    return NULL;
}

/* The output of an LLVM tool, named by a variable, on the code object. */
static char *inspect(const char *image, const char *tool, const char *options) {
    const Elf64_Ehdr *elf = (const void *)image;
    size_t bytes = elf->e_shoff + (size_t)elf->e_shnum * elf->e_shentsize;
    char path[] = "/tmp/softmma-kernels-XXXXXX", command[256];
    int file = mkstemp(path);
    ck_assert(file >= 0 && write(file, image, bytes) == (ssize_t)bytes && close(file) == 0);

    (void)snprintf(command, sizeof command, "\"$%s\" %s %s", tool, options, path);
    FILE *output = popen(command, "r"); /* NOLINT(bugprone-command-processor) */
    EXPECT(output, "cannot run %s", command);
    char *text = test_alloc(MAX_TEXT_BYTES);
    size_t length = fread(text, 1, MAX_TEXT_BYTES - 1, output);
    ck_assert(pclose(output) == 0 && unlink(path) == 0 && length > 0);
    return text;
}

/* "name:5" is 5, and "name:[1,0,1]" is too. An absent field is 0. */
static uint32_t field(const char *line, const char *name) {
    const char *at = strstr(line, name);
    if (!at) return 0;
    at += strlen(name);
    if (*at != '[') return (uint32_t)strtoul(at, NULL, 10);
    uint32_t bits = 0;
    for (int bit = 0; *at != ']'; bit++, at += 2)
        bits |= (uint32_t)(at[1] == '1') << bit;
    return bits;
}

static uint32_t variant_of(const char *line) {
    return smm_variant(
        &(softmma_op_desc){.flags = strstr(line, " clamp") ? SOFTMMA_CLAMP : 0,
                           .cbsz = field(line, " cbsz:"),
                           .abid = field(line, " abid:"),
                           .blgp = field(line, " blgp:") | field(line, " neg:"),
                           .neg = field(line, " neg_lo:"),
                           .neg_hi = field(line, " neg_hi:"),
                           .opsel = field(line, " op_sel:") | field(line, " index_key:"),
                           .opsel_hi = field(line, " op_sel_hi:")});
}

typedef struct variant_set {
    int count;
    uint32_t variants[MAX_VARIANTS];
} variant_set;

static bool holds(const variant_set *set, uint32_t variant) {
    for (int i = 0; i < set->count; i++)
        if (set->variants[i] == variant) return true;
    return false;
}

static void add(variant_set *set, uint32_t variant) {
    EXPECT(set->count < MAX_VARIANTS, "too many variants");
    if (!holds(set, variant)) set->variants[set->count++] = variant;
}

static bool is_matrix_instruction(const char *line) {
    return strstr(line, "mfma") || strstr(line, "wmma") || strstr(line, "v_dot") ||
           strstr(line, "v_dual_dot");
}

static void check_kernel(const char *text, const char *role, const softmma_instruction *x,
                         const variant_set *legal) {
    char name[SMM_KERNEL_NAME_BYTES], label[SMM_KERNEL_NAME_BYTES + 8];
    smm_kernel_name(name, role, x);
    (void)snprintf(label, sizeof label, "<%s>:\n", name);
    const char *at = strstr(text, label);
    EXPECT(at, "%s has no %s", x->arch->name, name);

    variant_set found = {0};
    bool sets_mode = false;
    for (at += strlen(label); *at == '\t'; at = strchr(at, '\n') + 1) {
        char line[256] = "";
        memcpy(line, at + 1, smm_min((int)strcspn(at + 1, "/\n"), sizeof line - 1));
        sets_mode |= strstr(line, "s_setreg_b32 hwreg(HW_REG_MODE, 23, 1)") ||
                     strstr(line, "s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 23, 1)");
        if (!is_matrix_instruction(line)) continue;
        size_t length = strcspn(line, " ");
        EXPECT(length == strlen(x->name) && strncmp(line, x->name, length) == 0 &&
                   holds(legal, variant_of(line)),
               "%s of %s holds %s", name, x->arch->name, line);
        add(&found, variant_of(line));
    }
    EXPECT(found.count == legal->count, "%s of %s holds %d of %d combinations of modifiers", name,
           x->arch->name, found.count, legal->count);
    EXPECT(sets_mode == !!(x->modifiers & SOFTMMA_HAS_FP16_OVFL), "%s and FP16_OVFL", name);
}

static void check_instruction(const char *text, const softmma_instruction *x, int lanes) {
    softmma_op_desc desc = {sizeof desc, x, lanes};
    variant_set legal = {0};
    do
        add(&legal, smm_variant(&desc));
    while (softmma_op_desc_next(&desc));
    check_kernel(text, "chain", x, &legal);

    smm_wave wave;
    ck_assert_ptr_null(smm_wave_init(&wave, &desc));
    if (smm_has_tiled_kernel(&wave)) check_kernel(text, "tiled", x, &(variant_set){1, {0}});
}

/* Every kernel's metadata must give `key` this value. */
static void check_metadata(const char *notes, const char *key, long value) {
    EXPECT(strstr(notes, key), "there is no %s", key);
    for (const char *at = notes; (at = strstr(at, key)); at++)
        EXPECT(strtol(at + strlen(key), NULL, 10) == value, "%s is not %ld", key, value);
}

static void check_module(const softmma_arch *arch, int lanes) {
    const char *image = image_for(arch, lanes == 64 ? SMM_PART_W64 : SMM_PART_W32);
    const char *notes = inspect(image, "READELF", "--notes");
    check_metadata(notes, ".wavefront_size:", lanes);
    check_metadata(notes, ".kernarg_segment_size:", sizeof(smm_launch));
    check_metadata(notes, ".private_segment_fixed_size:", 0);

    /* The models keep subnormals wherever the mode allows, and round to nearest. */
    const char *descriptors = inspect(image, "OBJDUMP", "-D -j .rodata");
    check_metadata(descriptors, ".amdhsa_float_denorm_mode_32", 3);
    check_metadata(descriptors, ".amdhsa_float_denorm_mode_16_64", 3);
    check_metadata(descriptors, ".amdhsa_float_round_mode_32", 0);
    check_metadata(descriptors, ".amdhsa_float_round_mode_16_64", 0);

    char generic[32];
    (void)snprintf(generic, sizeof generic, "--%.5s-generic", arch->name);
    EXPECT(strstr(notes, arch->name) || strstr(notes, generic), "%s has another's", arch->name);

    const char *text =
        inspect(image, "OBJDUMP", lanes == 64 ? "-d --mattr=+wavefrontsize64" : "-d");
    for (size_t i = 0; i < arch->instruction_count; i++)
        if (arch->instructions[i]->waves & lanes)
            check_instruction(text, arch->instructions[i], lanes);
}

static bool has_before(const char *text, const char *words, const char *end) {
    const char *at = strstr(text, words);
    return at && at < end;
}

/* By the PTX manual, a driver refuses a whole module for one instruction that its header lacks. */
static void check_ptx_header(const char *ptx, const softmma_instruction *x) {
    const char *target = strstr(ptx, ".target ") + strlen(".target ");
    char *after;
    long built_for = strtol(target + strlen("sm_"), &after, 10);
    long card = strtol(x->arch->name + strlen("sm_"), NULL, 10);
    EXPECT(*after == 'a' ? built_for == card : built_for <= card && !smm_is_wgmma(x),
           "%s of %s is built for %.6s", x->name, x->arch->name, target);
    bool is_recent = strncmp(x->name, "mma.m16n8k32.f16.e", strlen("mma.m16n8k32.f16.e")) == 0;
    ck_assert(strstr(ptx, is_recent ? ".version 8.7" : ".version 8.5"));
}

static void check_ptx(const softmma_instruction *x) {
    bool lacks_kernel =
        strcmp(x->arch->name, "sm_70") == 0 || strstr(x->name, "tcgen05") || strstr(x->name, "f4");
    EXPECT(smm_has_kernel(x) != lacks_kernel, "%s of %s and its kernel", x->name, x->arch->name);
    if (lacks_kernel) return;

    const char *ptx = image_for(x->arch, smm_part_of(&(softmma_op_desc){.instruction = x}));
    check_ptx_header(ptx, x);
    char name[SMM_KERNEL_NAME_BYTES], words[2 * SMM_KERNEL_NAME_BYTES];
    smm_kernel_name(name, "chain", x);
    (void)snprintf(words, sizeof words, ".entry %s(", name);
    const char *kernel = strstr(ptx, words);
    EXPECT(kernel, "%s has no %s", x->arch->name, name);

    const char *shape = strstr(x->name, ".m"), *types = strchr(shape + 1, '.');
    (void)snprintf(words, sizeof words, ".sync.aligned%.*s%s%s {", (int)(types - shape), shape,
                   smm_is_wgmma(x) ? "" : ".row.col", types);
    EXPECT(has_before(kernel, words, strstr(kernel, "\n}")), "%s lacks %s", name, words);
}

START_TEST(every_kernel_holds_its_instruction_and_modifiers) {
    const softmma_arch *arch = softmma_arch_at(_i);
    bool is_amd = arch->instructions[0]->builtin;
    for (int lanes = 32; is_amd && lanes <= 64; lanes *= 2)
        if (arch->instructions[0]->waves & lanes) check_module(arch, lanes);
    for (size_t i = 0; !is_amd && i < arch->instruction_count; i++)
        check_ptx(arch->instructions[i]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_kernel_holds_its_instruction_and_modifiers, 0, SMM_ARCH_COUNT);
}
