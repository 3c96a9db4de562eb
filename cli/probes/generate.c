/* Writes the C of the probes' kernels. It runs during the build: `generate TARGET`. */
#include "list.h"

#include <stdio.h>
#include <string.h>

static const char *const family_prefixes[SMX_FAMILY_COUNT] = {"gfx908", "gfx90a", "gfx942",
                                                              "gfx950", "gfx11",  "gfx12"};

/* The compiler does not look for hazards within assembly, so each instruction is waited out. */
static void end_instruction(smx_family family) {
    printf("\\n%s\\n", smx_is_rdna(family) ? "s_waitcnt_depctr 0" : "s_nop 7");
}

static void print_text(const char *text, smx_family family) {
    for (; *text; text++) {
        if (*text == ';') {
            end_instruction(family);
        } else if (strncmp(text, "VCC", 3) == 0) {
            printf(smx_is_rdna(family) ? "vcc_lo" : "vcc");
            text += 2;
        } else {
            putchar(*text);
        }
    }
}

static void print_assembly(const probe *p, smx_family family) {
    print_text("s_nop 0; s_setreg_b32 hwreg(HW_REG_MODE, 0, 8), %[mode];"
               "s_setreg_b32 hwreg(HW_REG_MODE, 23, 1), %[fp16_ovfl];",
               family);
    if (!p->text || !strchr(p->text, '%')) {
        printf("%.*s %%0", (int)strcspn(p->name, "."), p->name);
        for (int i = 0; i < PROBE_SOURCES && p->sources[i].count; i++)
            printf(", %%%d", i + 1);
        putchar(' ');
    }
    print_text(p->text ? p->text : "", family);
    end_instruction(family);
}

/* Returns the place of the next operand. */
static int print_load(int number, probe_operand operand, int place) {
    int words = probe_operand_words(operand);
    printf("    uint32_t x%d", number);
    if (words > 1) printf(" __attribute__((ext_vector_type(%d)))", words);
    puts(";");
    printf("    __builtin_memcpy(&x%d, own + %d, %d);\n", number, place, 4 * words);
    return place + words;
}

/* Every operand is marked as written, so that each has registers of its own. */
static void print_kernel(const probe *p, smx_family family) {
    char name[PROBE_NAME_BYTES];
    printf("\nGPU_KERNEL void %s(uint32_t *cases) {\n", probe_kernel_name(name, p));
    printf("    uint32_t *own = cases + (GPU_BLOCK * %d + GPU_THREAD) * %d;\n", PROBE_BLOCK,
           probe_case_words(p));
    puts("    uint32_t mode = __builtin_amdgcn_readfirstlane(*own);");
    int place = 1, sources = 0;
    for (; sources < PROBE_SOURCES && p->sources[sources].count; sources++)
        place = print_load(sources + 1, p->sources[sources], place);
    print_load(0, p->result, place);

    printf("    GPU_ASSEMBLY(\"");
    print_assembly(p, family);
    printf("\"\n        : \"+v\"(x0)");
    for (int i = 1; i <= sources; i++)
        printf(", \"+v\"(x%d)", i);
    puts(" : [mode] \"s\"(mode), [fp16_ovfl] \"s\"(mode >> 23) : \"vcc\");");
    printf("    __builtin_memcpy(own + %d, &x0, %d);\n}\n", place,
           4 * probe_operand_words(p->result));
}

int main(int argc, char **argv) {
    for (smx_family family = 0; argc == 2 && (int)family < SMX_FAMILY_COUNT; family++) {
        if (strncmp(argv[1], family_prefixes[family], strlen(family_prefixes[family])) != 0)
            continue;
        puts("#include \"gpu.h\"");
        for (const probe *p = all_probes; p->name; p++)
            if (p->families >> family & 1) print_kernel(p, family);
        return fflush(stdout) != 0;
    }
    fputs("usage: generate AMD-TARGET\n", stderr);
    return 2;
}
