/* Reading what users type. */
#ifndef SOFTMMA_TEXT_H
#define SOFTMMA_TEXT_H

#include <stdbool.h>
#include <stdint.h>

/* Whether all of `text` is a decimal number, or a hexadecimal one after 0x. */
bool parse_integer(const char *text, int64_t *value);

#endif
