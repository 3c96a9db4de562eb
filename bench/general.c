/* Arithmetics that no tuned kernel takes: the kinds, and the dearest of each rule. */
#include "bench.h"

#define ALIGNED .rule = SOFTMMA_RULE_ALIGNED
#define EVEN .rounding = SOFTMMA_ROUND_EVEN
#define AWAY SOFTMMA_ROUND_AWAY
#define FLUSHES                                                                                    \
    .subnormal_inputs = SOFTMMA_SUBNORMALS_ZERO, .subnormal_c = SOFTMMA_SUBNORMALS_ZERO,           \
    .flush_results = true
#define EVERY_OPTION                                                                               \
    .c_joins = SOFTMMA_JOIN_SUM, .product_bits = 28, .product_rounding = AWAY,                     \
    .part_rounding = AWAY, .c_rounding = AWAY, .c_dropped = 1, .sum_bits = 20,                     \
    .sum_rounding = AWAY, .rounding = AWAY, FLUSHES

static const struct {
    const char *name;
    softmma_arithmetic constants;
} rows[] = {
    {"aligned 32, 28 bits", {ALIGNED, .group = 32, .product_bits = 28}},
    {"aligned 8, to nearest", {ALIGNED, .group = 8, .product_bits = 24, EVEN}},
    {"aligned 4, floored halves",
     {ALIGNED, .group = 4, .c_joins = SOFTMMA_JOIN_PARTS, .parts = 2, .product_bits = 26,
      .product_rounding = SOFTMMA_ROUND_FLOOR, EVEN}},
    {"aligned 2", {ALIGNED, .group = 2, .product_bits = 24, EVEN}},
    {"aligned 2, complemented",
     {ALIGNED, .group = 2, .product_bits = 26, .product_rounding = SOFTMMA_ROUND_COMPLEMENT, EVEN,
      FLUSHES}},
    {"aligned 4, every option", {ALIGNED, .group = 4, .parts = 2, EVERY_OPTION}},
    {"aligned 2, every option", {ALIGNED, .group = 2, EVERY_OPTION}},
    {"exact 16", {.rule = SOFTMMA_RULE_EXACT, .group = 16, EVEN}},
    {"exact 1, cut", {.rule = SOFTMMA_RULE_EXACT, .group = 1, FLUSHES}},
    {"tree 8", {.rule = SOFTMMA_RULE_TREE, .group = 8, EVEN}},
    {"tree 1, cut", {.rule = SOFTMMA_RULE_TREE, .group = 1, FLUSHES}},
};

void bench_general(const settings *s) {
    begin_table("general", "Time over sgemm's on the general kernel, for f16 into f32",
                (const char *const[]){"ratio", "ms", "sgemm_ms", NULL});
    softmma_gemm_desc shape = {.batch = 1, .m = s->size, .n = s->size, .k = s->size};
    timed sgemm = sgemm_like(&shape);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (!is_wanted(s, rows[i].name)) continue;
        softmma_arithmetic given = rows[i].constants;
        given.size = sizeof given;
        given.a = given.b = SOFTMMA_F16;
        given.d = SOFTMMA_F32;
        arithmetic x = {.input = given.a, .accumulator = given.d, .given = &given};
        gemm_call call = {s->context, make_workload(&x, DATA_NORMAL, 1, s->size, s->size, s->size)};
        timed pair[] = {checked_gemm(&call), sgemm};
        time_in_turn(pair, 2, (s->repeats + 2) / 3, false);
        add_row(rows[i].name,
                (double[]){pair[0].best / pair[1].best, pair[0].best * 1e3, pair[1].best * 1e3});
        free_workload(&call.desc);
    }
    end_table();
}
