/* What instruction.h promises of any words at all. The seeded test and the fuzzer share it. */
#ifndef SOFTMMA_TEST_DECODER_PROMISES_H
#define SOFTMMA_TEST_DECODER_PROMISES_H

#include "executor/isa/instruction.h"

/* The name of the first field in which they differ, or NULL. Opcodes' numbers are not compared. */
const char *first_difference(const smx_instruction *a, const smx_instruction *b);

/* Decodes and prints a copy of exactly `count` words. Returns what went wrong, or NULL. */
const char *broken_promise(smx_family family, int lanes, const void *words, size_t count);

#endif
