#include "evidence.h"

#include "../analysis/assumption.h"
#include "arch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* More than one architecture has instructions. */
enum { REMEMBERED = 256 };

static bool is_strict(void) {
    const char *value = getenv("SOFTMMA_STRICT");
    return value && *value && strcmp(value, "0") != 0;
}

static bool is_first_use(const softmma_instruction *instruction) {
    static const softmma_instruction *_Atomic used[REMEMBERED];
    for (int i = 0; i < REMEMBERED; i++) {
        const softmma_instruction *held = used[i];
        if (!held && atomic_compare_exchange_strong(&used[i], &held, instruction)) return true;
        if (held == instruction) return false;
    }
    return true;
}

bool smm_compat_admits(const char *library, const softmma_instruction *instruction,
                       softmma_evidence evidence) {
    if (evidence != SOFTMMA_ASSUMED) return true;
    bool strict = is_strict();
    if (strict || is_first_use(instruction))
        smm_compat_complain(library, "%sthe arithmetic of %s on %s is assumed%s, so %s%s",
                            strict ? "" : "warning: ", instruction->name, instruction->arch->name,
                            instruction->evidence == SOFTMMA_ASSUMED ? "" : " in this mode",
                            strict ? "SOFTMMA_STRICT refuses it" : "the low bits are a guess",
                            assumption_of(instruction, "; ").words);
    return !strict;
}
