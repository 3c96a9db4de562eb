/* Text that comes from users. */
#ifndef SOFTMMA_TEXT_H
#define SOFTMMA_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Whether all of `text` is a decimal number, or a hexadecimal one after 0x. */
bool parse_integer(const char *text, int64_t *value);

/* The bytes of the UTF-8 character at the start of `text`, or 0 if none begins there. */
int utf8_length(const char *text);

/* A space, and then one word of a POSIX shell, in UTF-8 even if the word is not. */
void write_shell_word(FILE *file, const char *word);

#endif
