/* Prints the share of each family's opcodes that are modelled, and with an argument, the rest by
 * name. An opcode counts once, and only if all its encodings bind. It fails if a row's types
 * disagree with the operands that LLVM gives its instruction. */
#include "executor/instructions/step.h"
#include "executor/isa/catalogue.h"

#include <stdio.h>
#include <string.h>

enum { MOST_OPCODES = 2048 };

typedef struct survey {
    smx_machine machine;
    const char *names[MOST_OPCODES];
    bool is_refused[MOST_OPCODES];
    int count, misfits;
} survey;

static void bind_sample(void *user, const smx_sample *sample) {
    survey *s = user;
    const char *name = sample->decoded.name;
    if (sample->decoded.encoding == SMX_GRAPHICS) return;
    int i = 0;
    while (i < s->count && strcmp(s->names[i], name) != 0)
        i++;
    s->count += i == s->count;
    s->names[i] = name;

    smx_step step = {.instruction = sample->decoded};
    const char *refusal = smx_bind(&step, &s->machine);
    s->is_refused[i] |= refusal != NULL;
    if (refusal && strncmp(refusal, "its ", 4) == 0) {
        printf("%s: %s does not fit %s\n", s->machine.arch->name, name, refusal);
        s->misfits++;
    }
    bool is_alu = sample->decoded.encoding >= SMX_VOP1 && sample->decoded.encoding <= SMX_VOPD;
    if (!refusal && is_alu && sample->decoded.dst.place && step.usage.kind < SMX_OWN_LANE) {
        printf("%s: the checks do not know that %s computes\n", s->machine.arch->name, name);
        s->misfits++;
    }
}

int main(int argc, char **argv) {
    (void)argv;
    static const char *const targets[] = {"gfx908", "gfx90a",  "gfx942",
                                          "gfx950", "gfx1151", "gfx1201"};
    int misfits = 0;
    for (smx_family family = 0; family <= SMX_GFX12; family++) {
        static survey s;
        s = (survey){{.family = family}};
        if (softmma_arch_find(targets[family], &s.machine.arch) != SOFTMMA_OK) return 1;
        for (s.machine.lanes = 64; s.machine.lanes >= (smx_is_rdna(family) ? 32 : 64);
             s.machine.lanes /= 2)
            smx_each_opcode(family, s.machine.lanes, bind_sample, &s);

        int modelled = 0;
        for (int i = 0; i < s.count; i++)
            modelled += !s.is_refused[i];
        printf("%s: %d of %d, %.1f%%\n", targets[family], modelled, s.count,
               100.0 * modelled / s.count);
        for (int i = 0; argc > 1 && i < s.count; i++)
            if (s.is_refused[i]) printf("  %s\n", s.names[i]);
        misfits += s.misfits + (modelled == 0);
    }
    return misfits != 0;
}
