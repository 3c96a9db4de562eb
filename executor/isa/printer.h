/* What the printers of all formats share. They follow LLVM 22, oddities included, since agreeing
 * with it is how the decoder is tested. */
#ifndef SMX_PRINTER_H
#define SMX_PRINTER_H

#include "opcodes.h"

#define SMX_COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct smx_printer {
    smx_family family;
    const smx_instruction *instruction;
    const smx_form *form;
    int operands; /* so far */
    size_t length;
    smx_text text;
} smx_printer;

void smx_put(smx_printer *p, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The space or the comma before an operand. */
void smx_put_separator(smx_printer *p);

/* An operand without its separator. `half` is ".l", ".h" or "". */
void smx_put_value(smx_printer *p, smx_operand operand, smx_slot slot, const char *half);

/* With its separator; nothing if it is absent. */
void smx_put_operand(smx_printer *p, smx_operand operand, smx_slot slot);

/* Such a literal is written as lit(0x1). */
bool smx_could_be_inline(smx_notation notation, uint32_t bits);

/* Decimal if it could be an inline constant, and otherwise hexadecimal. */
void smx_put_number(smx_printer *p, uint32_t number);

void smx_print_scalar(smx_printer *p);
void smx_print_vector(smx_printer *p);
void smx_print_memory(smx_printer *p);

#endif
