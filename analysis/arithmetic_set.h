/* The arithmetics of one file, and which of them a product or an instruction takes. */
#ifndef SOFTMMA_ARITHMETIC_SET_H
#define SOFTMMA_ARITHMETIC_SET_H

#include "values.h"

#include <stdio.h>

enum { ARITHMETIC_FILE_BYTES = 1 << 20 };

typedef struct arithmetic_set {
    const char *source;     /* in messages: usually its path */
    const char *expression; /* in a Python call to paste */
    bool is_file;           /* `source` is its path */
    softmma_arithmetic *at;
    size_t count;
} arithmetic_set;

/* `bytes` are a file's first, and one more than it may have if it has that many. A message begins
 * "SOURCE:LINE: ". The set borrows `source`, and lasts as long as the session. */
softmma_status arithmetic_set_parse(session *s, arithmetic_set *set, const char *source,
                                    const char *bytes, size_t length);

/* As a file that gives the same choices. */
softmma_status arithmetic_set_write(session *s, FILE *file, const arithmetic_set *set);

/* What multiplies: the arithmetics of `set` if there is one, or else an architecture. */
typedef struct target {
    const char *arch;
    const arithmetic_set *set;
    bool is_any; /* or no GPU in particular, whose 8-bit floats are OCP's */
} target;

/* As softmma_format_find, where "fp8" and "bf8" are the target's encodings. */
softmma_status target_find_format(session *s, target where, const char *name,
                                  softmma_format *format);

/* The format of SOFTMMA_A or SOFTMMA_B, if all have the same. If some are called `name`, which may
 * be NULL, only those count; likewise below. */
softmma_format arithmetic_set_sole_format(const arithmetic_set *set, const char *name,
                                          softmma_operand operand);

bool arithmetic_set_has(const arithmetic_set *set, const char *name);
bool is_called(const softmma_arithmetic *x, const char *name);

/* The instruction with this mnemonic on the first architecture that has one; or NULL. */
const softmma_instruction *instruction_anywhere(const char *name);

/* Both calls choose among the arithmetics with the operands' formats and scales: one that is
 * called as the instruction is, or else the first. */

/* Gives the product its arithmetic in place of an architecture and an instruction. It looks at the
 * formats, the accumulator, the instruction's name, and whether there is an index. Unless asked
 * otherwise, it prefers a d of 32 or 64 bits. `scale_block` counts only if there are scales. A
 * GPU's instruction that the set does not name lends its length, in a copy that the session holds.
 */
softmma_status choose_for_product(session *s, softmma_gemm_desc *product, const arithmetic_set *set,
                                  int scale_block);

/* Makes x's instruction this long. A step that is longer keeps the parts that it fills. */
void resize_arithmetic(softmma_arithmetic *x, int products);

/* Gives the op its arithmetic. Either encoding of an 8-bit float will do. */
softmma_status choose_for_op(session *s, softmma_op_desc *op, const arithmetic_set *set);

#endif
