/* What an assumed arithmetic rests on, in the words of every warning and report. It is all here
 * because the drop-in libraries link nothing of this folder. */
#ifndef SOFTMMA_ASSUMPTION_H
#define SOFTMMA_ASSUMPTION_H

#include <softmma/instruction.h>
#include <stdio.h>
#include <string.h>

typedef struct assumption {
    char words[128];
} assumption;

/* A clause after `before`; or nothing at all, if there is no more to say than "assumed". */
static inline assumption assumption_of(const softmma_instruction *instruction, const char *before) {
    assumption x = {""};
    if (instruction->borrowed_from == instruction->arch)
        (void)snprintf(x.words, sizeof x.words, "%sthe rule is that of %s's dense instructions",
                       before, instruction->arch->name);
    else if (instruction->borrowed_from)
        (void)snprintf(x.words, sizeof x.words, "%sthe rule is %s's", before,
                       instruction->borrowed_from->name);
    else if (strcmp(instruction->arithmetic, "cdna4-f8f6f4") == 0)
        (void)snprintf(x.words, sizeof x.words,
                       "%sthe rule is a fit to a few reports, which gives the size of the error "
                       "and not the last bit",
                       before);
    return x;
}

#endif
