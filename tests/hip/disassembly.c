/* Disassembles the AMD code objects that the library embeds. Each kernel must hold its
 * instruction with every legal combination of modifiers, and with no other. */
#include "harness.h"
#include "src/hip/device/launch.h"
#include "src/hip/modules.h"
#include "src/hip/naming.h"

#include <elf.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_TEXT_BYTES = 8 << 20, MAX_VARIANTS = 512 };

static const char *image_for(const softmma_arch *arch, int wave) {
    for (const smm_module *m = smm_modules; m->arch; m++)
        if (m->wave == wave && strcmp(m->arch, arch->name) == 0) return m->image;
    ck_abort_msg("there are no kernels for %s at wave size %d", arch->name, wave);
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
    const char *image = image_for(arch, lanes);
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

START_TEST(every_kernel_holds_its_instruction_and_modifiers) {
    const softmma_arch *arch = softmma_arch_at(_i);
    if (strncmp(arch->name, "sm_7", 4) == 0 || strcmp(arch->name, "sm_120") == 0)
        return; /* no kernels */
    bool is_amd = arch->instructions[0]->builtin;
    for (int lanes = 32; lanes <= 64; lanes *= 2) {
        if (!(arch->instructions[0]->waves & lanes)) continue;
        if (is_amd)
            check_module(arch, lanes);
        else
            ck_assert(strstr(image_for(arch, lanes), "mma.sync.aligned"));
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_kernel_holds_its_instruction_and_modifiers, 0, SMM_ARCH_COUNT);
}
