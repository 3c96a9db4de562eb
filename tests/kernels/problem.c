#include "problem.h"

#include "drawn.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ARITHMETICS = 1024, GUARD = 3 };

uint64_t test_seed(int test) {
    const char *seed = getenv("SOFTMMA_SEED");
    return (seed ? strtoull(seed, NULL, 0) : 0) * 1000 + test;
}

static bool same_arithmetic(const arithmetic *x, const arithmetic *y) {
    const softmma_instruction *p = x->instruction, *q = y->instruction;
    uint32_t features = SOFTMMA_HAS_INDEX | SOFTMMA_HAS_SCALES;
    return strcmp(p->arithmetic, q->arithmetic) == 0 && p->k == q->k && p->d == q->d &&
           (p->modifiers & features) == (q->modifiers & features) && x->a == y->a && x->b == y->b &&
           x->accumulator == y->accumulator && x->flags == y->flags;
}

static arithmetic all[MAX_ARITHMETICS];
static int listed;

static void add(arithmetic x) {
    for (int i = 0; i < listed; i++)
        if (same_arithmetic(&all[i], &x)) return;
    EXPECT(listed < MAX_ARITHMETICS, "too many arithmetics");
    all[listed++] = x;
}

static void add_variants(const softmma_instruction *in) {
    bool is_mfma = strstr(in->name, "mfma"),
         is_16_bit = in->a == SOFTMMA_F16 || in->a == SOFTMMA_BF16;
    add((arithmetic){in, in->a, in->b, in->d});
    if (is_mfma && is_16_bit) add((arithmetic){in, in->a, in->b, in->a});
    if (in->modifiers & SOFTMMA_HAS_CLAMP)
        add((arithmetic){in, in->a, in->b, in->d, SOFTMMA_CLAMP});
    if (in->modifiers & SOFTMMA_HAS_FP16_OVFL)
        add((arithmetic){in, in->a, in->b, in->d, SOFTMMA_FP16_OVFL});
    if (in->modifiers & SOFTMMA_HAS_SIGNEDNESS) {
        softmma_format is_signed = in->a == SOFTMMA_U8 ? SOFTMMA_I8 : SOFTMMA_I4;
        add((arithmetic){in, is_signed, in->b, in->d});
        add((arithmetic){in, is_signed, is_signed, in->d, SOFTMMA_CLAMP});
    }
    if (in->modifiers & SOFTMMA_HAS_FORMATS) {
        add((arithmetic){in, SOFTMMA_E5M2, SOFTMMA_E2M3, in->d});
        add((arithmetic){in, SOFTMMA_E3M2, SOFTMMA_E5M2, in->d});
        add((arithmetic){in, SOFTMMA_E2M1, SOFTMMA_E2M1, in->d});
    }
}

int list_arithmetics(const arithmetic **list) {
    const softmma_arch *arch;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++)
        for (size_t j = 0; j < arch->instruction_count; j++)
            if (arch->instructions[j]->m > 1) add_variants(arch->instructions[j]);
    *list = all;
    return listed;
}

arithmetic arithmetic_of(const char *arch, const char *instruction) {
    const softmma_instruction *in = test_instruction(arch, instruction);
    return (arithmetic){in, in->a, in->b, in->d};
}

static int size_of(softmma_format format) {
    return softmma_format_describe(format)->bytes;
}

static softmma_matrix make_matrix(rng *r, softmma_format format, int64_t rows, int64_t cols) {
    void *data = test_alloc(rows * cols * size_of(format));
    input_fill(r, data, rows * cols, format, INPUT_NORMAL);
    return softmma_matrix_view(data, format, cols, SOFTMMA_ROW_MAJOR);
}

/* E4M3 scales have no sign. */
static void clear_signs(const softmma_matrix *scales, int64_t rows) {
    for (int64_t i = 0; scales->format == SOFTMMA_E4M3 && i < rows * scales->row_stride; i++)
        ((uint8_t *)scales->data)[i] &= 0x7f;
}

softmma_gemm_desc make_problem_of(rng *r, const softmma_arithmetic *x, bool sparse, int64_t m,
                                  int64_t n, int64_t k) {
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arithmetic = x;
    desc.flags = SOFTMMA_ACCUMULATE;
    desc.m = m;
    desc.n = n;
    desc.k = k;

    int64_t stored = sparse ? (k + 3) / 4 * 2 : k;
    desc.a = make_matrix(r, x->a, m, stored);
    desc.b = make_matrix(r, x->b, k, n);
    desc.c = make_matrix(r, x->d, m, n);
    desc.d = softmma_matrix_view(NULL, x->d, n + GUARD, SOFTMMA_ROW_MAJOR);
    if (sparse) {
        desc.a_index = make_matrix(r, SOFTMMA_U8, m, stored);
        for (uint8_t *pair = desc.a_index.data, *end = pair + m * stored; pair < end; pair += 2) {
            pair[0] = (uint8_t)rng_between(r, 0, 2);
            pair[1] = (uint8_t)rng_between(r, pair[0] + 1, 3);
        }
    }
    if (x->scale) {
        int64_t blocks = (k + x->scale_block - 1) / x->scale_block;
        desc.a_scale = make_matrix(r, x->scale, m, blocks);
        desc.b_scale = make_matrix(r, x->scale, blocks, n);
        clear_signs(&desc.a_scale, m);
        clear_signs(&desc.b_scale, blocks);
    }
    return desc;
}

softmma_gemm_desc make_problem(rng *r, const arithmetic *x, int64_t m, int64_t n, int64_t k) {
    const softmma_instruction *in = x->instruction;
    softmma_arithmetic formats = {.a = x->a,
                                  .b = x->b,
                                  .d = x->accumulator,
                                  .scale = in->scale,
                                  .scale_block = in->scale_block};
    softmma_gemm_desc desc =
        make_problem_of(r, &formats, in->modifiers & SOFTMMA_HAS_INDEX, m, n, k);
    desc.arithmetic = NULL;
    desc.arch = in->arch->name;
    desc.instruction = in->name;
    desc.accumulator = x->accumulator;
    desc.flags |= x->flags;
    return desc;
}

static void sprinkle_matrix(rng *r, const softmma_matrix *x, int64_t rows, input_class kind,
                            int rarity) {
    for (int64_t i = 0; x->data && i < rows * x->row_stride; i++)
        if (rng_between(r, 1, rarity) == 1)
            input_fill(r, (char *)x->data + i * size_of(x->format), 1, x->format, kind);
}

void sprinkle(rng *r, const softmma_gemm_desc *desc, softmma_operand operand, input_class kind,
              int rarity) {
    if (operand == SOFTMMA_A) {
        sprinkle_matrix(r, &desc->a, desc->m, kind, rarity);
        sprinkle_matrix(r, &desc->a_scale, desc->m, kind, rarity / 4 + 2);
        clear_signs(&desc->a_scale, desc->m);
    } else if (operand == SOFTMMA_B) {
        sprinkle_matrix(r, &desc->b, desc->k, kind, rarity);
        sprinkle_matrix(r, &desc->b_scale, desc->a_scale.row_stride, kind, rarity / 4 + 2);
        clear_signs(&desc->b_scale, desc->a_scale.row_stride);
    } else {
        sprinkle_matrix(r, &desc->c, desc->m, kind, rarity);
    }
}

void set_value(const softmma_matrix *x, int64_t i, int64_t j, double value) {
    uint64_t bits = softmma_encode(x->format, value, 0);
    int size = size_of(x->format);
    memcpy((char *)x->data + (i * x->row_stride + j * x->col_stride) * size, &bits, size);
}

static int64_t d_elements(const softmma_gemm_desc *desc) {
    return desc->d.col_stride == 1 ? desc->m * desc->d.row_stride : desc->n * desc->d.col_stride;
}

void *guarded_d(const softmma_gemm_desc *desc) {
    size_t bytes = d_elements(desc) * size_of(desc->d.format);
    return memset(test_alloc(bytes), 0xa5, bytes);
}

const void *run_problem(const softmma_context *context, softmma_gemm_desc desc,
                        softmma_gemm_report *report) {
    desc.d.data = guarded_d(&desc);
    desc.report = report;
    OK(softmma_gemm(context, &desc));
    return desc.d.data;
}

static const char *name_of(const softmma_gemm_desc *desc) {
    return desc->arithmetic ? arithmetic_text(desc->arithmetic) : desc->instruction;
}

void expect_same(const softmma_gemm_desc *desc, const void *expected, const void *actual,
                 const char *label) {
    int size = size_of(desc->d.format);
    for (int64_t i = 0; i < d_elements(desc); i++) {
        uint64_t want = 0, got = 0;
        memcpy(&want, (const char *)expected + i * size, size);
        memcpy(&got, (const char *)actual + i * size, size);
        EXPECT(want == got,
               "%s: %s %s, %s x %s into %s, flags %u, %" PRId64 " x %" PRId64 " x %" PRId64
               ": element %" PRId64 " of D is %" PRIx64 ", not %" PRIx64,
               label, desc->arch ? desc->arch : "given", name_of(desc),
               softmma_format_describe(desc->a.format)->name,
               softmma_format_describe(desc->b.format)->name,
               softmma_format_describe(desc->d.format)->name, desc->flags, desc->m, desc->n,
               desc->k, i, got, want);
    }
}

step_counts check_kernels(const softmma_gemm_desc *desc, const char *label) {
    const void *expected =
        run_problem(test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 1), *desc, NULL);
    step_counts general = {INT64_MAX, 0};
    const char *kernel;
    for (size_t i = 0; (kernel = softmma_cpu_kernel(i)); i++) {
        softmma_gemm_report report = {sizeof report};
        const void *actual =
            run_problem(test_context(SOFTMMA_BACKEND_CPU, kernel, 1), *desc, &report);
        /* AVX-512 leaves outputs of up to 32 columns to AVX2. */
        bool narrow = strstr(kernel, "avx512") && (desc->m <= 32 || desc->n <= 32);
        EXPECT(strcmp(report.kernel, kernel) == 0 || (narrow && strcmp(report.kernel, "avx2") == 0),
               "%s: %s ran in place of %s", name_of(desc), report.kernel, kernel);

        char both[200];
        (void)snprintf(both, sizeof both, "%s on %s", label, kernel);
        expect_same(desc, expected, actual, both);
        if (report.general_steps < general.fewest) general.fewest = report.general_steps;
        if (report.general_steps > general.most) general.most = report.general_steps;
    }
    return general;
}
