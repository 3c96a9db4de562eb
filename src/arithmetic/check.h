/* Taking an arithmetic from a caller, and giving one back. */
#ifndef SMM_ARITHMETIC_CHECK_H
#define SMM_ARITHMETIC_CHECK_H

#include "keys.h"

/* The most that a file holds. */
enum { SMM_FILE_ARITHMETICS = 4096 };

/* Checks it and fills in its defaults. On a failure, `blamed` gets the constant at fault, or NULL
 * for the name. */
softmma_status smm_arithmetic_check(softmma_arithmetic *x, const smm_key **blamed);

/* The same for a copy of the caller's. */
softmma_status smm_arithmetic_read(softmma_arithmetic *x, const softmma_arithmetic *given);

/* Checks that a caller's has room for one, and then writes it there, with zero for `same`. */
softmma_status smm_arithmetic_has_room(const softmma_arithmetic *to);
void smm_arithmetic_write(softmma_arithmetic *to, const softmma_arithmetic *x);

/* False unless the formats are both f32, both f64, or integers of 8 bits or fewer. */
bool smm_arithmetic_plain(softmma_arithmetic *x, softmma_format a, softmma_format b);

/* Applies SOFTMMA_CLAMP or SOFTMMA_FP16_OVFL to a caller's arithmetic. */
softmma_status smm_arithmetic_saturate(softmma_arithmetic *x, uint32_t flags);

#endif
