#include "product.h"

#include "analysis/range.h"

#include <inttypes.h>
#include <softmma/sparse.h>
#include <string.h>
#include <strings.h>

/* "native" is no target, and has no fp8 of its own. */
static target target_of(const product *p, const product_options *o) {
    if (o->arithmetic) return (target){.set = &p->arithmetics};
    return (target){.arch = strcasecmp(o->arch, "native") == 0 ? NULL : o->arch};
}

static exit_status find_target(product *p, const product_options *o) {
    if (o->arch && o->arithmetic) return BAD_INPUT("give --arch or --arithmetic, not both");
    if (o->arithmetic && (o->k_order || o->tile_m))
        return BAD_INPUT("--k-order and --tile-m follow an instruction's registers, so they need "
                         "--arch, not --arithmetic");
    if (o->arithmetic) return arithmetic_file_read(&p->session, &p->arithmetics, o->arithmetic);
    if (!o->arch)
        return BAD_INPUT("name an architecture with --arch; 'softmma list' shows them. Or give "
                         "--arithmetic FILE");
    const softmma_arch *arch;
    if (!target_of(p, o).arch) return EXIT_OK;
    TRY(checked(softmma_arch_find(o->arch, &arch)));
    if (!o->instruction) return EXIT_OK;
    return checked(softmma_instruction_find(o->arch, o->instruction, &p->instruction));
}

/* Takes what the options say before any matrix is read, so that a slip is reported at once. */
static exit_status apply_options(product *p, const product_options *o, bool has_c) {
    TRY(find_target(p, o));
    if (o->bias && o->beta.given) return BAD_INPUT("--beta is for a C, not for --bias");
    if (!has_c && o->beta.value != 0) return BAD_INPUT("--beta needs a C");
    softmma_gemm_desc *desc = &p->desc;
    desc->arch = o->arch;
    desc->instruction = o->instruction;
    desc->tensile = o->tensile;
    desc->k_order = (softmma_k_order)o->k_order;
    desc->tile_m = (int32_t)o->tile_m;
    desc->tile_k = (int32_t)o->tile_k;
    desc->split_k = o->split_k;
    desc->slice_k = o->slice_k;
    desc->reduction = (softmma_reduction)o->reduction;
    desc->remainder_first = (int32_t)o->remainder_first;
    desc->flags = (o->clamp ? SOFTMMA_CLAMP : 0) | (o->fp16_ovfl ? SOFTMMA_FP16_OVFL : 0);
    if (o->alpha.given || o->beta.given || o->tensile || o->bias) {
        desc->alpha = o->alpha.given ? o->alpha.value : 1;
        desc->beta = o->beta.given ? o->beta.value : has_c;
    } else if (has_c) {
        desc->flags |= SOFTMMA_ACCUMULATE;
    }
    if (o->tensile)
        TRY(checked(softmma_tensile_formats(o->tensile, &desc->accumulator, &desc->d.format)));
    TRY(find_format_on(target_of(p, o), o->accumulator, &desc->accumulator));
    return find_format_on(target_of(p, o), o->output_type, &desc->d.format);
}

static exit_status read_operands(product *p, const product_options *o, const char *a,
                                 const char *b) {
    operand_use use = {
        .where = target_of(p, o), .instruction = p->instruction, .arithmetic = o->instruction};
    TRY(operand_read(&p->a, a, SOFTMMA_A, &o->operands, &use));
    TRY(operand_read(&p->b, b, SOFTMMA_B, &o->operands, &use));
    TRY(operands_set(&p->desc, &p->shape, &p->a, &p->b));
    return scale_files_read(&p->scales, &p->desc, p->shape.batch,
                            scalings_of(use.where, o->instruction, p->a.format), &o->scales,
                            &o->operands);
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
    axes shape = {3, {a->batch, a->rows, (a->cols + 3) / 4 * 2}};
    TRY(array_create(&p->a_index, "A's indices", SOFTMMA_U8, shape));
    TRY(array_create(&values, a->name, a->format, shape));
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
    if (other_encoding(x->format) != x->format)
        report("--type fp8 or bf8 converts the values to the encoding that it has, if any");
    if (o->arch)
        report("--type rounds A and B to another type; 'softmma list --arch %s' shows which",
               o->arch);
    else
        report("--type rounds A and B to another type");
    if (is_byte && x->kind != 'f')
        report("if their integers are bit patterns, also say of what with --stored");
}

static exit_status choose_instruction(product *p, const product_options *o) {
    const softmma_instruction *named =
        o->arithmetic ? instruction_anywhere(o->instruction) : p->instruction;
    if (o->sparse || o->prune != NO_PRUNING || (named && named->modifiers & SOFTMMA_HAS_INDEX))
        p->desc.a_index.format = SOFTMMA_U8;
    softmma_status status =
        o->arithmetic
            ? choose_for_product(&p->session, &p->desc, &p->arithmetics, p->scales.kind.block)
            : softmma_gemm_instruction(&p->desc, &p->instruction);
    exit_status outcome = checked_in(&p->session, status);
    bool may_be_types = !o->tensile || strstr(softmma_last_error(), "multiplies");
    if (outcome != EXIT_OK && may_be_types) suggest_types(&p->a, o);
    return outcome;
}

softmma_format chain_format(const product *p) {
    bool is_native = !p->desc.accumulator && !p->desc.arithmetic && !p->instruction;
    if (is_native && p->b.format == SOFTMMA_F64) return SOFTMMA_F64;
    return accumulator_of(&p->desc, p->instruction);
}

/* The library would round it to infinity or zero. For integers, it has its own check. */
static exit_status check_scalar(const char *option, double value, softmma_format accumulator) {
    range limits = range_of(accumulator, 0);
    if (!is_floating(accumulator) || !(is_beyond(&limits, value) || vanishes(&limits, value)))
        return EXIT_OK;
    return BAD_INPUT("%s is %g, which is beyond %s's range", option, value, name_of(accumulator));
}

static exit_status read_c(product *p, const product_options *o, const char *path) {
    TRY(addend_read(&p->c, path, chain_format(p), &o->operands));
    TRY(array_convert(&p->c, chain_format(p), 0));
    TRY(fit_addend(&p->c, &p->shape));
    p->desc.c = array_broadcast_view(&p->c);
    return EXIT_OK;
}

exit_status product_read(product *p, const product_options *o, const char *a, const char *b,
                         const char *c) {
    *p = (product){.desc = SOFTMMA_GEMM_DESC_INIT};
    TRY(choose_addend(&c, o->bias));
    TRY(apply_options(p, o, c != NULL));
    TRY(read_operands(p, o, a, b));
    TRY(choose_instruction(p, o));
    TRY(check_scalar("--alpha", p->desc.alpha, chain_format(p)));
    TRY(check_scalar("--beta", p->desc.beta, chain_format(p)));
    if (p->desc.a_index.format && (p->instruction || p->desc.arithmetic))
        TRY(compress(p, o->prune));
    if (!p->desc.d.format) p->desc.d.format = chain_format(p);
    return c ? read_c(p, o, c) : EXIT_OK;
}

void product_free(product *p) {
    array *arrays[] = {&p->a, &p->b, &p->c, &p->a_index};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        array_free(arrays[i]);
    scale_files_free(&p->scales);
    session_end(&p->session);
}
