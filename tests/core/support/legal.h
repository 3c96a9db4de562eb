/* Which modifiers the ISA guides allow, worked out from an instruction's name and shape and not
 * from the library's own record of them. */
#ifndef SOFTMMA_TEST_LEGAL_H
#define SOFTMMA_TEST_LEGAL_H

#include "harness.h"

/* The fields of softmma_op_desc that hold modifiers. CBSZ and ABID count as one, since each
 * limits the other. */
typedef enum field {
    FIELD_FLAGS,
    FIELD_CBSZ_ABID,
    FIELD_BLGP,
    FIELD_NEG,
    FIELD_NEG_HI,
    FIELD_OPSEL,
    FIELD_OPSEL_HI,
    FIELDS
} field;

/* A field's values are numbered from 0, and include some too large for any instruction. */
uint32_t field_values(field f);
softmma_op_desc with_field(softmma_op_desc desc, field f, uint32_t value);

/* `desc` has its wave size. */
bool is_legal(const softmma_op_desc *desc);

/* Whether the mnemonic holds `part`, and whether the architecture's name begins with `start`. */
bool is_named(const softmma_instruction *instruction, const char *part);
bool is_on(const softmma_instruction *instruction, const char *start);

bool is_sparse(const softmma_instruction *instruction);

/* For messages. The text lasts until the next call. */
const char *describe_op(const softmma_op_desc *desc);

#endif
