/* An instruction's syntax, in one form for every family: which operation, on which operands, with
 * which modifiers. What it does is in instructions/. */
#ifndef SMX_INSTRUCTION_H
#define SMX_INSTRUCTION_H

#include "family.h"

#include <stddef.h>
#include <stdint.h>

typedef enum smx_encoding {
    SMX_SOP1,
    SMX_SOP2,
    SMX_SOPK,
    SMX_SOPC,
    SMX_SOPP,
    SMX_SMEM,
    SMX_VOP1,
    SMX_VOP2,
    SMX_VOPC,
    SMX_VOP3,
    SMX_VOP3P, /* matrix instructions too */
    SMX_VOPD,
    SMX_DS,
    SMX_FLAT,
    SMX_GLOBAL,
    SMX_SCRATCH,
    SMX_MUBUF,
    SMX_MTBUF,
    SMX_GRAPHICS /* images, exports and interpolation, of which only the size and name are read */
} smx_encoding;

/* ---- Operands ---- */

typedef enum smx_place {
    SMX_ABSENT,  /* the instruction has no such operand, or it is `off` */
    SMX_NULL,    /* reads as zero, and drops what is written */
    SMX_SCALAR,  /* `index` is an SGPR, or one of smx_scalar_register */
    SMX_VECTOR,  /* `index` is a VGPR, or SMX_FIRST_AGPR plus an AGPR */
    SMX_INLINE,  /* `index` is a constant's code: 128 to 208, or 240 to 248 */
    SMX_LITERAL, /* the instruction's `literal` */
    SMX_SPECIAL  /* `index` is one of smx_special_source */
} smx_place;

/* The same in every family, although RDNA encodes M0 as 125. */
enum smx_scalar_register {
    SMX_VCC = 106,
    SMX_FIRST_TTMP = 108,
    SMX_M0 = 124,
    SMX_EXEC = 126,
    SMX_SCALAR_REGISTERS = 128
};

enum { SMX_FIRST_AGPR = 256, SMX_VECTOR_REGISTERS = 512 };

enum smx_special_source {
    SMX_SHARED_BASE = 235,
    SMX_SHARED_LIMIT = 236,
    SMX_PRIVATE_BASE = 237,
    SMX_PRIVATE_LIMIT = 238,
    SMX_POPS_EXITING_WAVE = 239,
    SMX_VCCZ = 251,
    SMX_EXECZ = 252,
    SMX_SCC = 253,
    SMX_LDS_DIRECT = 254
};

/* Registers never run past the end of their file: the decoder refuses those that would. */
typedef struct smx_operand {
    uint8_t place;  /* smx_place */
    uint8_t dwords; /* 1 for anything narrower; a mask of lanes has 1 in wave32, 2 in wave64 */
    uint16_t index;
} smx_operand;

/* ---- Modifiers. In each mask of bits, bit i belongs to src[i]. ---- */

typedef enum smx_extension { SMX_PLAIN, SMX_SDWA, SMX_DPP16, SMX_DPP8 } smx_extension;

enum smx_sdwa_select { SMX_BYTE_0, SMX_WORD_0 = 4, SMX_WORD_1, SMX_DWORD };
enum smx_sdwa_unused { SMX_UNUSED_PAD, SMX_UNUSED_SEXT, SMX_UNUSED_PRESERVE };

typedef struct smx_sdwa {
    uint8_t src_sel[2], dst_sel; /* smx_sdwa_select; SMX_DWORD where there is no such operand */
    uint8_t dst_unused;
    uint8_t sext;
} smx_sdwa;

typedef struct smx_dpp {
    uint32_t control; /* DPP16's dpp_ctrl, or DPP8's eight selections of three bits */
    uint8_t row_mask, bank_mask;
    bool bound_ctrl, fetch_inactive;
} smx_dpp;

/* The fields as encoded, whatever an operation makes of them. */
typedef struct smx_alu_modifiers {
    uint8_t neg; /* VOP3P's neg_lo */
    uint8_t abs; /* VOP3P's neg_hi */
    uint8_t
        op_sel; /* bit 3 is the destination's; a true16 `.h` of VOP1, VOP2 or VOPC is here too */
    uint8_t op_sel_hi; /* of a scaled MFMA, this and op_sel choose the scales' bytes */
    uint8_t omod;
    bool clamp;
    uint8_t cbsz, abid, blgp;
    uint8_t extension; /* smx_extension */
    smx_sdwa sdwa;
    smx_dpp dpp;
} smx_alu_modifiers;

/* gfx942 and gfx950 call these sc0, nt and sc1, but for SMEM's glc. */
enum smx_cache_bit { SMX_GLC = 1, SMX_SLC = 2, SMX_DLC = 4, SMX_SCC_BIT = 8 };

typedef struct smx_memory_modifiers {
    int32_t offset; /* sign-extended where it is signed; DS has offset1 << 8 | offset0 */
    uint8_t cache;  /* smx_cache_bit; gfx12 has scope << 3 | th */
    uint8_t format; /* MTBUF's; CDNA has nfmt << 4 | dfmt */
    bool offen, idxen, tfe, gds;
    bool shows_offset; /* SMEM's text has an offset even if it is zero */
    bool lds;          /* a load goes to LDS, by a bit or by its name, and so has no `dst` */
    bool coherent;     /* it passes the caches that hide other workgroups: a load's glc, sc1, or a
                          device's scope */
} smx_memory_modifiers;

/* ---- The instruction ---- */

/* What a memory instruction has in each of src[]. */
enum smx_memory_source {
    SMX_ADDRESS, /* vaddr, or DS's addr */
    SMX_DATA,    /* what is stored: vdata, sdata, or DS's data0 */
    SMX_DATA1,   /* DS's data1 */
    SMX_BASE,    /* saddr, sbase, or the buffer's descriptor */
    SMX_SOFFSET,
    SMX_SOURCES
};

typedef struct smx_instruction {
    const char *name; /* LLVM's mnemonic without _e32, _e64, _dpp or _sdwa; static */
    uint8_t encoding; /* smx_encoding */
    uint8_t bytes;    /* of the whole instruction, literal included */
    uint16_t opcode;

    /* `dst` is the result: a comparison's mask is there too, as is a load's data. An atomic has
     * one only if it returns the old value. `carry` is a vector instruction's second result, a
     * mask of lanes.
     *
     * An ALU instruction's sources are in the order of LLVM's syntax, with the VCC that VOP2
     * implies and the constant of fmamk and fmaak among them. A scaled MFMA's scales are src[3] and
     * src[4]. SOPK's register is `dst` if it is written, and otherwise src[0]. A destination that
     * is also read, as fmac's is, is not repeated among the sources. RDNA's v_cmpx has no `dst`. */
    smx_operand dst, carry, src[SMX_SOURCES];

    uint32_t literal;
    uint16_t immediate; /* of SOPK and SOPP, and any other number in a register's field */
    smx_alu_modifiers alu;
    smx_memory_modifiers memory;
} smx_instruction;

/* ---- Decoding ---- */

/* Decodes what begins at `words`, of which `count` may be read. Returns how many of `decoded` it
 * filled: 2 for VOPD, whose halves have the names of their plain forms, such as v_add_f32; 0 if
 * this is no instruction of the family; otherwise 1. Fields that do not apply are zero.
 *
 * Reserved bits, modifiers that the operation lacks and misaligned registers make no instruction.
 * Any thread may call it at any time. */
int smx_decode(smx_family family, int lanes, const uint32_t *words, size_t count,
               smx_instruction decoded[2]);

/* Writes what smx_decode() filled as llvm-objdump does. */
typedef struct smx_text {
    char text[320];
} smx_text;
smx_text smx_print(smx_family family, const smx_instruction *decoded, int count);

#endif
