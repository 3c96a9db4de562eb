/* A probe is a kernel that runs one floating instruction, other than a matrix one, on many cases.
 * The same code object runs on a card and on the executor. */
#ifndef SOFTMMA_PROBES_LIST_H
#define SOFTMMA_PROBES_LIST_H

#include "executor/isa/family.h"

#include <softmma/instruction.h>

/* `count` elements, packed into registers. SOFTMMA_I32 stands for any other bits. */
typedef struct probe_operand {
    softmma_format format;
    int count;
} probe_operand;

/* What the executor's results rest on. */
typedef enum probe_basis {
    FROM_MANUALS,  /* published for every card */
    FROM_CAPTURES, /* measured on gfx1100 and gfx1201, and assumed for the rest */
    FROM_REPORTS,  /* published for those two by people who measured them, and assumed likewise */
    FROM_GUESSES,
    FROM_BOUNDS /* the executor's result is exact, and a card's may be PROBE_F64_ERROR away */
} probe_basis;

/* In units of the last place: what AMD states for the reciprocals and roots of f64. */
enum { PROBE_F64_ERROR = 1 << 29 };

enum { PROBE_SOURCES = 3 };

typedef struct probe {
    const char *name;  /* the mnemonic, and perhaps a dot and a word for its form */
    unsigned families; /* a bit for each smx_family that has it */
    probe_basis basis;
    probe_operand result, sources[PROBE_SOURCES];

    /* What follows the operands; or, if it has a %, the whole assembly, in which %0 is the result,
     * VCC is as wide as the wave, and a semicolon ends an instruction. */
    const char *text;
} probe;

/* The transcendentals come first. The last has no name. */
extern const probe all_probes[];

/* A case is MODE, each source, and the result's registers, which hold noise beforehand. The cases
 * of one block have the same MODE. */
enum { PROBE_BLOCK = 64, PROBE_MOST_WORDS = 48, PROBE_NAME_BYTES = 64 };

int probe_operand_bits(probe_operand operand);
int probe_operand_words(probe_operand operand);
int probe_case_words(const probe *p);

const char *probe_kernel_name(char name[PROBE_NAME_BYTES], const probe *p);

#endif
