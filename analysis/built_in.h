/* The catalogue's arithmetics, written as an arithmetic file. */
#ifndef SOFTMMA_BUILT_IN_H
#define SOFTMMA_BUILT_IN_H

#include "arithmetic_set.h"

/* Zero in a field after `arch` is any. */
typedef struct built_in_request {
    const softmma_arch *arch;
    const char *instruction;
    softmma_format a, b; /* both or neither */
    softmma_format accumulator, scale;
} built_in_request;

/* Given A and B, it writes the one arithmetic that a GEMM would take. Otherwise it writes every
 * instruction's that fits the request, in an order that makes the file choose as the architecture
 * does. Each is called as its instruction is, under a comment with its source and evidence. */
softmma_status built_in_write(session *s, FILE *file, const built_in_request *wanted);

#endif
