/* Says where a wave is, for faults and reports. */
#ifndef SMX_FAULT_H
#define SMX_FAULT_H

#include "../instructions/step.h"

#include <stdarg.h>

typedef struct smx_words {
    char text[640];
} smx_words;

/* An instruction that the compiler has merged from several lines has none of its own. It takes that
 * of one shortly before it, and its place ends in these words. */
#define SMX_OR_NEAR " (or near)"
smx_source_line smx_nearest_line(const smx_object *object, const char *instruction);

/* An instruction's file and line, or else its distance from the kernel's entry. */
smx_words smx_place_of(const smx_launch *launch, const char *instruction);

/* The wave's instruction; or if that is in a header's function, the user's call to it. */
const char *smx_users_instruction(const smx_wave *wave);

/* Writes a message that opens with the place in the source and in the grid. */
__attribute__((format(printf, 4, 0))) void
smx_describe(smx_error *error, const smx_wave *wave, int lane, const char *format, va_list cause);

void smx_tell_observers(const smx_wave *wave, int lane, const char *message);

#endif
