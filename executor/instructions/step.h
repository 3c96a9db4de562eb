/* A step is an instruction made ready to run: decoded once, and bound to its operation. */
#ifndef SMX_STEP_H
#define SMX_STEP_H

#include "../check/usage.h"
#include "../run/wave.h"

/* How an operand's bits are understood. */
typedef enum smx_type {
    NONE,
    U16,
    I16,
    F16,
    BF16,
    U32,
    I32,
    F32,
    F16X2, /* two in a register, as one operand */
    BF16X2,
    U64,
    I64,
    F64,
    MASK, /* a bit for each lane, in scalar registers */
    RAW   /* however many registers it has */
} smx_type;

typedef void smx_handler(smx_wave *wave, const smx_step *step);

struct smx_step {
    smx_handler *run;
    const smx_step *next;
    const void *operation;       /* its row */
    smx_instruction instruction; /* binding may rewrite it into a more regular form */

    uint8_t types[3];      /* of an ALU instruction's sources */
    uint64_t constants[3]; /* the value of each that is inline or literal */

    const char *address, *end; /* of the instruction, in the image */
    bool is_branch;            /* its immediate leads to `target` */
    bool is_last;              /* it has no `next` */
    atomic_bool is_entry;      /* every step that it leads to is ready */
    const smx_step *target;

    /* For its handler's own use. */
    const void *detail;
    uint32_t parameter;
    const uint8_t *lane_map;
    smx_handler *inner;

    smx_usage usage;
};

/* The kind of wave that a step is for. */
typedef struct smx_machine {
    const softmma_arch *arch;
    smx_family family;
    int lanes;
    const char *host; /* whose vectors to use: one of softmma_cpu_kernel()'s names, or NULL */
} smx_machine;

/* Binds step->instruction to the operation of its name. Returns NULL, or else what is not
 * modelled, as in "its clamp". Calls must not overlap. */
const char *smx_bind(smx_step *step, const smx_machine *machine);

/* A copy of a step, with the operands that M0 and MODE make of its own. Returns false if MODE has
 * it skipped. */
bool smx_displace(smx_step *moved, const smx_wave *wave, const smx_step *step);
smx_handler smx_run_displaced;

/* ---- Operands ---- */

/* Records the type of src[i], and works out its value if it is a constant. */
void smx_bind_source(smx_step *step, int i, smx_type type);

uint64_t smx_constant(smx_operand operand, uint32_t literal, smx_type type);
uint64_t smx_special(const smx_wave *wave, smx_operand operand);

/* A source that is the same for all lanes. */
static inline uint64_t smx_uniform(const smx_wave *wave, const smx_step *step, int i) {
    smx_operand operand = step->instruction.src[i];
    if (operand.place == SMX_SCALAR)
        return operand.dwords > 1 ? smx_scalar_pair(wave, operand.index) : wave->s[operand.index];
    return operand.place == SMX_SPECIAL ? smx_special(wave, operand) : step->constants[i];
}

#endif
