#include "scales.h"

#include <inttypes.h>
#include <strings.h>

enum { MX, NVFP4, KINDS = 4 };

/* The last two exist only in arithmetic files. */
static const scaling kinds[KINDS] = {[MX] = {SOFTMMA_E8M0, 32},
                                     [NVFP4] = {SOFTMMA_E4M3, 16},
                                     {SOFTMMA_E8M0, 16},
                                     {SOFTMMA_E4M3, 32}};

/* ---- What there is ---- */

/* A block of 0 is any. */
static scalings those_with(softmma_format format, int block) {
    scalings found = 0;
    for (int i = 0; i < KINDS; i++)
        found |= (scalings)(kinds[i].format == format && (!block || kinds[i].block == block)) << i;
    return found;
}

static scalings scalings_of_set(const arithmetic_set *set, const char *name, softmma_format a) {
    bool by_name = arithmetic_set_has(set, name);
    scalings found = 0;
    for (const softmma_arithmetic *x = set->at; x < set->at + set->count; x++)
        if ((!a || x->a == a) && (!by_name || is_called(x, name)))
            found |= those_with(x->scale, x->scale_block);
    return found;
}

static scalings scalings_of_arch(const softmma_arch *arch, const char *name, softmma_format a) {
    scalings found = 0;
    for (size_t i = 0; i < arch->instruction_count; i++) {
        const softmma_instruction *x = arch->instructions[i];
        bool takes_a = !a || x->a == a || x->modifiers & SOFTMMA_HAS_FORMATS;
        if (name ? strcasecmp(x->name, name) == 0 : takes_a)
            found |= those_with(x->scale, x->scale_block);
    }
    return found;
}

scalings scalings_of(target where, const char *name, softmma_format a) {
    if (where.set) return scalings_of_set(where.set, name, a);
    const softmma_arch *arch;
    if (where.arch)
        return softmma_arch_find(where.arch, &arch) == SOFTMMA_OK ? scalings_of_arch(arch, name, a)
                                                                  : 0;
    scalings found = 0;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++)
        found |= scalings_of_arch(arch, name, a);
    return found;
}

/* ---- Which is meant ---- */

static scalings those_shaped_as(const given_scales *given) {
    scalings found = 0;
    for (int i = 0; i < KINDS; i++)
        found |= (scalings)(ceil_div(given->k, kinds[i].block) == given->blocks) << i;
    return found;
}

static scalings narrowed(scalings all, scalings preferred) {
    return all & preferred ? all & preferred : all;
}

softmma_status find_scaling(session *s, scaling *found, scalings offered,
                            const given_scales *given) {
    if (given->stated && !those_with(given->stated, 0))
        return REFUSE(s, SOFTMMA_INVALID, "%s is e8m0 or e4m3, not %s", given->option,
                      name_of(given->stated));
    /* With none on offer, choosing an instruction will fail, and say what is missing. */
    scalings of_any_gpu = 1 << MX | 1 << NVFP4;
    if (!offered) offered = of_any_gpu;
    if (given->stated) {
        scalings stated = those_with(given->stated, 0);
        offered = offered & stated ? offered & stated : of_any_gpu & stated;
    }

    scalings fitting = offered & those_shaped_as(given);
    bool has_both = offered & those_with(SOFTMMA_E8M0, 0) && offered & those_with(SOFTMMA_E4M3, 0);
    if (!given->held && has_both && fitting && fitting != 1 << MX)
        return REFUSE(s, SOFTMMA_INVALID,
                      "the scales are bytes, %" PRId64 " for a k of %" PRId64
                      ", and do not say of which type; give %s e4m3 for NVFP4, or e8m0 for MX",
                      given->blocks, given->k, given->option);
    scalings best = narrowed(narrowed(offered, fitting), those_with(given->held, 0));
    *found = kinds[__builtin_ctz(best)];
    return SOFTMMA_OK;
}

int scale_block_of(const softmma_gemm_desc *product, softmma_format scale) {
    if (product->arithmetic && product->arithmetic->scale) return product->arithmetic->scale_block;
    return kinds[scale == SOFTMMA_E4M3 ? NVFP4 : MX].block;
}

/* ---- Values ---- */

/* `x` and `scales` have k along their rows. */
static softmma_status scale_rows(session *s, softmma_matrix *x, softmma_matrix scales, int64_t rows,
                                 int64_t k, int block) {
    if (!scales.data) return SOFTMMA_OK;
    ATTEMPT(copy_matrix(s, x, *x, rows, k, SOFTMMA_F64, SOFTMMA_ROW_MAJOR));
    double *values = x->data;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t first = 0; first < k; first += block) {
            double scale = value_at(&scales, i, first / block);
            for (int64_t j = first; j < least(first + block, k); j++)
                values[i * k + j] *= scale;
        }
    return SOFTMMA_OK;
}

softmma_status apply_scales(session *s, softmma_gemm_desc *p, int block) {
    softmma_matrix columns = transposed(p->b);
    ATTEMPT(scale_rows(s, &p->a, p->a_scale, p->m, p->k, block));
    ATTEMPT(scale_rows(s, &columns, transposed(p->b_scale), p->n, p->k, block));
    p->b = transposed(columns);
    p->a_scale = p->b_scale = (softmma_matrix){0};
    return SOFTMMA_OK;
}
