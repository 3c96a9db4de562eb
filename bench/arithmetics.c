/* Every arithmetic on square matrices: of normal values, and of awkward ones. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>

#define F16 SOFTMMA_F16
#define BF16 SOFTMMA_BF16
#define F32 SOFTMMA_F32

/* docs/performance.md derives the limits. */
// clang-format off
static const arithmetic arithmetics[] = {
    {"int8",                      "gfx942",  SOFTMMA_I8,        SOFTMMA_I32,  0.5, 0.8},
    {"f32 chain",                 "gfx942",  F32,               F32,          1.0, 1.2},
    {"f64 chain",                 "gfx942",  SOFTMMA_F64,       SOFTMMA_F64,  2.0, 2.3},
    {"gfx908 f16",                "gfx908",  F16,               F32,          2.0, 4.0},
    {"gfx908 bf16",               "gfx908",  BF16,              F32,          2.5, 4.0},
    {"gfx90a f16",                "gfx90a",  F16,               F32,          1.0, 1.2},
    {"gfx90a bf16",               "gfx90a",  BF16,              F32,          1.0, 1.2},
    {"gfx942 f16",                "gfx942",  F16,               F32,          3.6, 4.8},
    {"gfx942 bf16",               "gfx942",  BF16,              F32,          3.6, 4.8},
    {"gfx942 xf32",               "gfx942",  SOFTMMA_XF32,      F32,          5.0},
    {"gfx942 fp8",                "gfx942",  SOFTMMA_E4M3_FNUZ, F32,          1.7, 3.0},
    {"gfx942 f16 into f16",       "gfx942",  F16,               F16,          4.1},
    {"gfx950 f16",                "gfx950",  F16,               F32,          3.6},
    {"gfx950 fp4, scaled",        "gfx950",  SOFTMMA_E2M1,      F32,          1.7, 0, SCALED},
    {"gfx950 fp8",                "gfx950",  SOFTMMA_E4M3,      F32,          3.1},
    {"gfx1100 f16",               "gfx1100", F16,               F32,          6.3, 8.0},
    {"gfx1100 bf16",              "gfx1100", BF16,              F32,          6.3, 8.0},
    {"gfx1100 f16 into f16",      "gfx1100", F16,               F16,          8.8},
    {"gfx1100 bf16 into bf16",    "gfx1100", BF16,              BF16,         6.7},
    {"gfx1201 f16",               "gfx1201", F16,               F32,          5.8},
    {"gfx1201 bf16",              "gfx1201", BF16,              F32,          5.8},
    {"gfx1201 fp8",               "gfx1201", SOFTMMA_E4M3,      F32,          4.3},
    {"gfx1201 f16 into f16",      "gfx1201", F16,               F16,          7.3},
    {"sm_80 f16",                 "sm_80",   F16,               F32,          2.9, 3.3},
    {"sm_80 bf16",                "sm_80",   BF16,              F32,          2.9, 3.3},
    {"sm_80 tf32",                "sm_80",   SOFTMMA_TF32,      F32,          3.5},
    {"sm_89 fp8",                 "sm_89",   SOFTMMA_E4M3,      F32,          2.6},
    {"sm_90 f16",                 "sm_90",   F16,               F32,          2.6, 3.3},
    {"sm_90 bf16",                "sm_90",   BF16,              F32,          2.6, 3.3},
    {"sm_90 tf32",                "sm_90",   SOFTMMA_TF32,      F32,          2.9},
    {"sm_90 fp8, wgmma",          "sm_90",   SOFTMMA_E4M3,      F32,          2.4, 4.0},
    {"sm_90 fp8, mma.sync",       "sm_90",   SOFTMMA_E4M3,      F32,          2.7, .instruction = "mma.m16n8k32.f32.e4m3.e4m3.f32"},
    {"sm_90 f16 into f16",        "sm_90",   F16,               F16,          3.0},
    {"sm_100 fp8",                "sm_100",  SOFTMMA_E4M3,      F32,          2.5},
    {"sm_100 NVFP4",              "sm_100",  SOFTMMA_E2M1,      F32,          4.9, 0, NVFP4},
    {"sparse int8",               "gfx942",  SOFTMMA_I8,        SOFTMMA_I32,  0.31, 0, SPARSE},
    {"sparse gfx942 f16",         "gfx942",  F16,               F32,          1.8, 0, SPARSE},
    {"sparse gfx1201 f16",        "gfx1201", F16,               F32,          2.9, 0, SPARSE},
    {"sparse sm_90 f16",          "sm_90",   F16,               F32,          1.3, 0, SPARSE},
};
// clang-format on

enum { ARITHMETICS = sizeof arithmetics / sizeof *arithmetics, NAIVE_ROWS = 16 };

/* What a test harness would write. It is not exact. */
static void run_naive(const void *argument) {
    const softmma_gemm_desc *desc = argument;
    const float *a = desc->a.data, *b = desc->b.data;
    for (int64_t i = 0; i < desc->m; i++)
        for (int64_t j = 0; j < desc->n; j++) {
            double sum = 0;
            for (int64_t k = 0; k < desc->k; k++)
                sum += (double)a[i * desc->k + k] * b[j * desc->k + k];
            ((float *)desc->d.data)[i * desc->n + j] = (float)sum;
        }
}

static void bench_naive(const settings *s, timed sgemm) {
    const char *name = "naive loop, inexact";
    if (!is_wanted(s, name)) return;
    softmma_gemm_desc desc = make_workload(&(arithmetic){.input = F32, .accumulator = F32},
                                           DATA_NORMAL, 1, NAIVE_ROWS, s->size, s->size);
    timed pair[] = {{run_naive, &desc}, sgemm};
    time_in_turn(pair, 2, s->repeats, false);
    double seconds = pair[0].best * (double)s->size / NAIVE_ROWS;
    add_row(name, (double[]){seconds / pair[1].best, NAN, NAN, seconds * 1e3, pair[1].best * 1e3});
    free_workload(&desc);
}

static gemm_call square(const settings *s, const arithmetic *x, data_kind kind) {
    return (gemm_call){s->context, make_workload(x, kind, 1, s->size, s->size, s->size)};
}

void bench_arithmetics(const settings *s) {
    begin_table("arithmetics", "Time over sgemm's, on N(0,1) and one thread",
                (const char *const[]){"ratio", "limit", "target", "ms", "sgemm_ms", NULL});
    softmma_gemm_desc shape = {.batch = 1, .m = s->size, .n = s->size, .k = s->size};
    timed sgemm = sgemm_like(&shape);
    for (const arithmetic *x = arithmetics; x < arithmetics + ARITHMETICS; x++) {
        if (!is_wanted(s, x->name)) continue;
        gemm_call call = square(s, x, DATA_NORMAL);
        timed pair[] = {checked_gemm(&call), sgemm};
        time_in_turn(pair, 2, s->repeats, false);
        double ratio = pair[0].best / pair[1].best, target = x->target ? x->target : 1.4 * x->limit;
        add_row(x->name,
                (double[]){ratio, x->limit, target, pair[0].best * 1e3, pair[1].best * 1e3});
        add_bar(x->name, ratio, x->limit);
        free_workload(&call.desc);
    }
    bench_naive(s, sgemm);
    end_table();
}

void bench_inputs(const settings *s) {
    begin_table("inputs", "Time on awkward inputs over the same arithmetic's on N(0,1)",
                (const char *const[]){"wide", "zeros", "specials", "extremes", NULL});
    for (const arithmetic *x = arithmetics; x < arithmetics + ARITHMETICS; x++) {
        if (!is_wanted(s, x->name) || x->accumulator == SOFTMMA_I32) continue;
        gemm_call calls[DATA_KINDS];
        timed times[DATA_KINDS];
        for (int kind = 0; kind < DATA_KINDS; kind++) {
            calls[kind] = square(s, x, kind);
            times[kind] = checked_gemm(&calls[kind]);
        }
        time_in_turn(times, DATA_KINDS, (s->repeats + 2) / 3, false);
        double ratios[DATA_KINDS];
        for (int kind = 0; kind < DATA_KINDS; kind++) {
            ratios[kind] = times[kind].best / times[DATA_NORMAL].best;
            free_workload(&calls[kind].desc);
        }
        add_row(x->name, ratios + 1);
    }
    end_table();
}
