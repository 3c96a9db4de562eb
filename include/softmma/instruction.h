/* The catalogue of architectures and instructions. Its entries are static and owned by the
 * library; later versions may append fields to them. */
#ifndef SOFTMMA_INSTRUCTION_H
#define SOFTMMA_INSTRUCTION_H

#include <softmma/format.h>

typedef enum softmma_evidence {
    SOFTMMA_ASSUMED = 1,   /* layout and mathematics are right; the low bits are a guess */
    SOFTMMA_PUBLISHED = 2, /* follows a published model or the vendor's document */
    SOFTMMA_MEASURED = 3   /* matches captures from silicon of this architecture */
} softmma_evidence;

/* Fields of softmma_op_desc that an instruction accepts. */
typedef enum softmma_modifier {
    SOFTMMA_HAS_CBSZ_ABID = 1 << 0,
    SOFTMMA_HAS_BLGP = 1 << 1,
    SOFTMMA_HAS_BLGP_NEGATION = 1 << 2, /* f64: BLGP's bits negate A, B and C */
    SOFTMMA_HAS_FORMATS = 1 << 3,       /* f8f6f4: CBSZ and BLGP choose A's and B's format */
    SOFTMMA_HAS_NEG_AB = 1 << 4,        /* bits 0 and 1 of NEG and NEG_HI */
    SOFTMMA_HAS_NEG_C = 1 << 5,         /* bit 2 of NEG and NEG_HI */
    SOFTMMA_HAS_SIGNEDNESS = 1 << 6,    /* integers: NEG's bits make A and B signed */
    SOFTMMA_HAS_OPSEL_HALF = 1 << 7,    /* OPSEL 4 moves C and D to the upper 16 bits */
    SOFTMMA_HAS_CLAMP = 1 << 8,
    SOFTMMA_HAS_FP16_OVFL = 1 << 9,
    SOFTMMA_HAS_INDEX = 1 << 10, /* A is 2:4 sparse */
    SOFTMMA_HAS_SCALES = 1 << 11 /* each block of k of A and of B has a scale */
} softmma_modifier;

typedef struct softmma_instruction softmma_instruction;

typedef struct softmma_arch {
    const char *name;     /* "gfx942" */
    const char *family;   /* "CDNA3" */
    const char *products; /* lower case, separated by spaces: "mi300a mi300x ..." */
    int32_t wave;         /* the usual number of lanes */
    size_t instruction_count;
    const softmma_instruction *const *instructions;
} softmma_arch;

/* For each block, D (m x n) = A (m x k) B (k x n) + C. */
struct softmma_instruction {
    const softmma_arch *arch;
    const char *name;       /* the mnemonic */
    const char *builtin;    /* clang's, without any _w32 or _w64 and what follows; or NULL */
    const char *arithmetic; /* its name; equal names and formats take equal steps */
    int32_t m, n, k, blocks;
    softmma_format a, b, d; /* with no modifier set; C has D's format */
    uint32_t waves;         /* 32, 64 or both, as bits */
    uint32_t modifiers;     /* softmma_modifier bits */
    softmma_evidence evidence;
    int32_t nan_bits_known; /* if 0, compare only whether a result is NaN */

    /* If it is assumed to do what an architecture's other instructions do, that one; or NULL. */
    const softmma_arch *borrowed_from;
    softmma_format scale; /* of its block scales, if it has any */
    int32_t scale_block;  /* the k that share one */

    /* If 0, the hardware's register layout is not modelled. It has no tiles or locations, and its
     * images are in an arrangement that only softmma_op_pack and softmma_op_unpack know. */
    int32_t has_layout;
};

/* The architectures in turn, then NULL. */
SOFTMMA_API const softmma_arch *softmma_arch_at(size_t index);

/* Takes a name ("gfx942"), a product ("MI300X") or a target ("gfx90a:xnack-"), in any case.
 * Fails with SOFTMMA_UNSUPPORTED for a real architecture whose arithmetic is not known; so does
 * every call that takes such a name. */
SOFTMMA_API softmma_status softmma_arch_find(const char *name, const softmma_arch **arch);

/* Takes a mnemonic in any letter case. One that `arch` lacks is SOFTMMA_INVALID. */
SOFTMMA_API softmma_status softmma_instruction_find(const char *arch, const char *name,
                                                    const softmma_instruction **instruction);

/* "measured", "published" or "assumed", in static storage; NULL for another value. */
SOFTMMA_API const char *softmma_evidence_name(softmma_evidence evidence);

#endif
