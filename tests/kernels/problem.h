/* Seeded GEMMs, to run on the reference and on each kernel. */
#ifndef SOFTMMA_TEST_PROBLEM_H
#define SOFTMMA_TEST_PROBLEM_H

#include "harness.h"

/* Set SOFTMMA_SEED for other inputs. */
uint64_t test_seed(int test);

/* An instruction with one choice of formats and flags. */
typedef struct arithmetic {
    const softmma_instruction *instruction;
    softmma_format a, b, accumulator;
    uint32_t flags;
} arithmetic;

/* One for each way that the kernels can be asked to compute. */
int list_arithmetics(const arithmetic **list);

/* The instruction's own formats. */
arithmetic arithmetic_of(const char *arch, const char *instruction);

/* Row-major matrices of normal inputs, with C to accumulate from. D has a guard after each row. */
softmma_gemm_desc make_problem(rng *r, const arithmetic *x, int64_t m, int64_t n, int64_t k);

/* The same for an arithmetic as a value, which must last. */
softmma_gemm_desc make_problem_of(rng *r, const softmma_arithmetic *x, bool sparse, int64_t m,
                                  int64_t n, int64_t k);

/* Replaces one in `rarity` of A's, B's or C's elements, and of their scales. */
void sprinkle(rng *r, const softmma_gemm_desc *desc, softmma_operand operand, input_class kind,
              int rarity);

void set_value(const softmma_matrix *x, int64_t i, int64_t j, double value);

/* Memory for D, full of guard bytes. */
void *guarded_d(const softmma_gemm_desc *desc);

/* Runs into a fresh D, and returns that. */
const void *run_problem(const softmma_context *context, softmma_gemm_desc desc,
                        softmma_gemm_report *report);

void expect_same(const softmma_gemm_desc *desc, const void *expected, const void *actual,
                 const char *label);

/* The general steps that the kernels took. */
typedef struct step_counts {
    int64_t fewest, most;
} step_counts;

/* Every kernel of this CPU must run and give the reference's bytes. */
step_counts check_kernels(const softmma_gemm_desc *desc, const char *label);

#endif
