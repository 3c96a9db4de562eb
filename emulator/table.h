/* The architectures, and the table that states each instruction once. */
#ifndef SMM_TABLE_H
#define SMM_TABLE_H

#include "table/arithmetics.h"

/* One bit for each architecture, so that a row can name several. */
enum smm_target {
    SMM_GFX908 = 1 << 0,
    SMM_GFX90A = 1 << 1,
    SMM_GFX942 = 1 << 2,
    SMM_GFX950 = 1 << 3,
    SMM_GFX1100 = 1 << 4,
    SMM_GFX1151 = 1 << 5,
    SMM_GFX11_OTHERS = 1 << 6,
    SMM_GFX1200 = 1 << 7,
    SMM_GFX1201 = 1 << 8,
    SMM_SM70 = 1 << 9,
    SMM_SM75 = 1 << 10,
    SMM_SM80 = 1 << 11,
    SMM_SM86 = 1 << 12,
    SMM_SM89 = 1 << 13,
    SMM_SM90 = 1 << 14,
    SMM_SM100 = 1 << 15,
    SMM_SM120 = 1 << 16
};

/* How an instruction spreads its operands over lanes; layout.c has one function for each. */
typedef enum smm_scheme {
    SMM_MFMA,
    SMM_WMMA11,
    SMM_WMMA12,
    SMM_DOT2,
    SMM_MMA_SYNC,
    SMM_OPAQUE /* the hardware's is not modelled, so images are arranged as mma.sync's */
} smm_scheme;

static inline bool smm_is_nvidia(smm_scheme scheme) {
    return scheme == SMM_MMA_SYNC || scheme == SMM_OPAQUE;
}

/* Among a row's modifiers: the vendor's libraries use another instruction for these formats. */
enum { SMM_UNUSUAL = 1 << 30 };

/* In a row, the architecture's own 8-bit floating formats. */
enum { SMM_OWN_FP8 = SMM_FORMAT_END, SMM_OWN_BF8 };

typedef struct smm_row {
    const char *name;
    uint32_t targets;
    int m, n, k, blocks;
    int a, b, d; /* a softmma_format, SMM_OWN_FP8 or SMM_OWN_BF8 */
    smm_scheme scheme;
    const smm_named *arithmetic;
    uint32_t modifiers;
    uint32_t measured, published; /* the targets with that evidence; the rest are assumed */
    const char *builtin;          /* where it is not the mnemonic without its "v_" */
} smm_row;

/* Each ends with a row that has no name. */
extern const smm_row smm_cdna_rows[], smm_rdna_rows[], smm_nvidia_rows[];

typedef struct smm_arch {
    const char *name, *family, *products;
    uint32_t target;
    int wave;
    const smm_row *rows; /* of which it has those that name its target */
    softmma_format fp8, bf8;
} smm_arch;

enum { SMM_ARCH_COUNT = 22 };
extern const smm_arch smm_archs[SMM_ARCH_COUNT];

/* A row, as one architecture has it. */
typedef struct smm_instruction {
    softmma_instruction info;
    const smm_row *row;
} smm_instruction;

/* Fills in everything but the pointers to the catalogue's own storage. */
smm_instruction smm_instruction_of(const smm_arch *arch, const smm_row *row);

/* Every softmma_instruction is the first member of one of these. */
static inline const smm_row *smm_row_of(const softmma_instruction *instruction) {
    return ((const smm_instruction *)instruction)->row;
}

#endif
