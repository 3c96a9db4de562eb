#include "product.h"

#include "support/npy.h"

#include <inttypes.h>
#include <softmma/sparse.h>
#include <strings.h>

/* The name for softmma_format_find, which knows no architecture "native". */
static const char *gpu_name(const product_options *o) {
    return strcasecmp(o->arch, "native") == 0 ? NULL : o->arch;
}

/* Takes what the options say before any file is read, so that a slip is reported at once. */
static exit_status apply_options(product *p, const product_options *o, bool has_c) {
    if (!o->arch) return BAD_INPUT("name an architecture with --arch; 'softmma list' shows them");
    if (!has_c && o->beta.value != 0) return BAD_INPUT("--beta needs a C");
    const softmma_arch *arch;
    if (gpu_name(o)) TRY(checked(softmma_arch_find(o->arch, &arch)));
    if (gpu_name(o) && o->instruction)
        TRY(checked(softmma_instruction_find(o->arch, o->instruction, &p->instruction)));

    softmma_gemm_desc *desc = &p->desc;
    desc->arch = o->arch;
    desc->instruction = o->instruction;
    desc->k_order = (softmma_k_order)o->k_order;
    desc->tile_m = (int32_t)o->tile_m;
    desc->tile_k = (int32_t)o->tile_k;
    desc->split_k = o->split_k;
    desc->slice_k = o->slice_k;
    desc->reduction = (softmma_reduction)o->reduction;
    desc->remainder_first = (int32_t)o->remainder_first;
    desc->flags = (o->clamp ? SOFTMMA_CLAMP : 0) | (o->fp16_ovfl ? SOFTMMA_FP16_OVFL : 0);
    if (o->alpha.given || o->beta.given) {
        desc->alpha = o->alpha.given ? o->alpha.value : 1;
        desc->beta = o->beta.given ? o->beta.value : has_c;
    } else if (has_c) {
        desc->flags |= SOFTMMA_ACCUMULATE;
    }
    TRY(find_format(o->accumulator, gpu_name(o), &desc->accumulator));
    return find_format(o->output_type, gpu_name(o), &desc->d.format);
}

static exit_status read_operands(product *p, const product_options *o, const char *a,
                                 const char *b) {
    TRY(operand_read(&p->a, a, SOFTMMA_A, &o->operands, gpu_name(o), p->instruction));
    TRY(operand_read(&p->b, b, SOFTMMA_B, &o->operands, gpu_name(o), p->instruction));
    TRY(operands_check_shapes(&p->a, &p->b, &p->batch));
    p->desc.a = array_view(&p->a);
    p->desc.b = array_view(&p->b);
    p->desc.m = p->a.rows;
    p->desc.n = p->b.cols;
    p->desc.k = p->a.cols;
    p->desc.batch = p->batch == ARRAY_NO_BATCH ? 1 : p->batch;
    return EXIT_OK;
}

/* ---- Block scales ---- */

static exit_status read_scale(array *x, const char *path, const product_options *o,
                              const char *role, int64_t batch, int64_t rows, int64_t cols) {
    TRY(npy_read(x, path));
    TRY(operand_check_shape(x, role, batch, rows, cols));
    return settle_scales(x, o->operands.bits, o->operands.values);
}

static exit_status read_scales(product *p, const product_options *o) {
    softmma_gemm_desc *desc = &p->desc;
    int64_t blocks = (desc->k + SOFTMMA_SCALE_BLOCK - 1) / SOFTMMA_SCALE_BLOCK;
    if (o->scale_a) {
        TRY(read_scale(&p->a_scale, o->scale_a, o, "A's scales", p->batch, desc->m, blocks));
        desc->a_scale = array_view(&p->a_scale);
    }
    if (o->scale_b) {
        TRY(read_scale(&p->b_scale, o->scale_b, o, "B's scales", p->batch, blocks, desc->n));
        desc->b_scale = array_view(&p->b_scale);
    }
    return EXIT_OK;
}

/* ---- 2:4 sparsity ---- */

static exit_status make_sparse(const array *a, int prune) {
    softmma_matrix dense = array_view(a);
    if (prune != NO_PRUNING)
        return checked(softmma_sparse_prune(&dense, &dense, a->rows, a->cols, a->batch, prune));
    int64_t violations;
    TRY(checked(softmma_sparse_check(&dense, a->rows, a->cols, a->batch, &violations)));
    if (!violations) return EXIT_OK;
    return BAD_INPUT("%s is not 2:4 sparse: %" PRId64 " groups of four hold more than two "
                     "nonzero values; --prune would zero the smallest",
                     a->name, violations);
}

/* Replaces A by its stored values and their indices. */
static exit_status compress(product *p, int prune) {
    array *a = &p->a, values;
    TRY(make_sparse(a, prune));
    int64_t cols = (a->cols + 3) / 4 * 2;
    TRY(array_create(&p->a_index, "A's indices", SOFTMMA_U8, a->batch, a->rows, cols));
    TRY(array_create(&values, a->name, a->format, a->batch, a->rows, cols));
    softmma_matrix dense = array_view(a);
    p->desc.a = array_view(&values);
    p->desc.a_index = array_view(&p->a_index);
    softmma_status status =
        softmma_sparse_compress(&p->desc.a, &p->desc.a_index, &dense, a->rows, a->cols, a->batch);
    array_free(a);
    *a = values;
    return checked(status);
}

/* ---- The accumulator, C and D ---- */

/* For a product that the architecture lacks. */
static void suggest_types(const array *x, const product_options *o) {
    const operand_options *given = &o->operands;
    bool has_type = given->type || given->type_a || given->type_b;
    bool is_byte = x->bytes == 1;
    if (has_type && is_byte && x->kind == 'f' && (x->from_ml_dtypes || given->bits))
        report("to convert the files' values, say what they hold and what it is to become, as in "
               "--stored %s --type fp8",
               format_name(x->format));
    if (has_type) return;
    report("--type rounds A and B to another type; 'softmma list --arch %s' shows which", o->arch);
    if (is_byte && x->kind != 'f')
        report("if their integers are bit patterns, also say of what with --stored");
}

static exit_status choose_instruction(product *p, const product_options *o) {
    if (o->sparse || o->prune != NO_PRUNING) p->desc.a_index.format = SOFTMMA_U8;
    exit_status status = checked(softmma_gemm_instruction(&p->desc, &p->instruction));
    if (status != EXIT_OK) suggest_types(&p->a, o);
    return status;
}

static softmma_format accumulator_of(const product *p) {
    if (p->desc.accumulator) return p->desc.accumulator;
    if (p->instruction) return p->instruction->d;
    if (softmma_format_describe(p->a.format)->kind != SOFTMMA_FLOATING) return SOFTMMA_I32;
    return p->a.format == SOFTMMA_F64 || p->b.format == SOFTMMA_F64 ? SOFTMMA_F64 : SOFTMMA_F32;
}

static exit_status read_c(product *p, const product_options *o, const char *path) {
    TRY(addend_read(&p->c, path, accumulator_of(p), &o->operands));
    TRY(operand_check_shape(&p->c, "C", p->batch, p->desc.m, p->desc.n));
    TRY(array_convert(&p->c, accumulator_of(p), 0));
    p->desc.c = array_view(&p->c);
    return EXIT_OK;
}

exit_status product_read(product *p, const product_options *o, const char *a, const char *b,
                         const char *c) {
    *p = (product){.desc = SOFTMMA_GEMM_DESC_INIT};
    TRY(apply_options(p, o, c != NULL));
    TRY(read_operands(p, o, a, b));
    TRY(read_scales(p, o));
    TRY(choose_instruction(p, o));
    if (p->instruction && p->instruction->modifiers & SOFTMMA_HAS_INDEX) TRY(compress(p, o->prune));
    if (!p->desc.d.format) p->desc.d.format = accumulator_of(p);
    return c ? read_c(p, o, c) : EXIT_OK;
}

void product_free(product *p) {
    array *arrays[] = {&p->a, &p->b, &p->c, &p->a_index, &p->a_scale, &p->b_scale};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        array_free(arrays[i]);
}
