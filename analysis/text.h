/* Text that comes from users. */
#ifndef SOFTMMA_TEXT_H
#define SOFTMMA_TEXT_H

#include <stdbool.h>
#include <stdint.h>

/* Whether all of `text` is a decimal number, or a hexadecimal one after 0x. */
bool parse_integer(const char *text, int64_t *value);

/* The bytes of the UTF-8 character at the start of `text`, or 0 if none begins there. */
int utf8_length(const char *text);

#endif
