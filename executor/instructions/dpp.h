/* DPP: a vector instruction's first source comes from another lane. */
#ifndef SMX_DPP_H
#define SMX_DPP_H

#include "tables.h"

/* Does nothing to an instruction without DPP. */
smx_binder smx_bind_dpp;

/* Returns the lanes that take the instruction's result. `to` may be `from`. */
uint64_t smx_permute_source(uint32_t *to, const uint32_t *from, const smx_wave *wave,
                            const smx_step *step);

#endif
