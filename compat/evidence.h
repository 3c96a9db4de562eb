/* Telling the user of a drop-in library when its low bits are a guess. */
#ifndef SMM_COMPAT_EVIDENCE_H
#define SMM_COMPAT_EVIDENCE_H

#include <softmma/instruction.h>
#include <stdbool.h>

/* Whether arithmetic with this evidence may run. If it is assumed, this warns, once for each
 * instruction; or, under SOFTMMA_STRICT, says why not. */
bool smm_compat_admits(const char *library, const softmma_instruction *instruction,
                       softmma_evidence evidence);

#endif
