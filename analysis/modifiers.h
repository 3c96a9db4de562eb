/* An op's wave size and modifiers as words, such as "wave=64 signed_a clamp". */
#ifndef SOFTMMA_MODIFIERS_H
#define SOFTMMA_MODIFIERS_H

#include <softmma/op.h>
#include <stdbool.h>

enum { MODIFIERS_TEXT_BYTES = 256 };

/* Applies one lower-case word to `op`. False if it is not a modifier. */
bool modifier_parse(softmma_op_desc *op, const char *word);

/* Writes the words for everything that is not the default, and returns `text`. */
const char *modifiers_format(char text[MODIFIERS_TEXT_BYTES], const softmma_op_desc *op);

#endif
