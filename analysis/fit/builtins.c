#include "builtins.h"

#include <limits.h>
#include <string.h>

/* More than any difference in oddness. */
enum { OTHER_LENGTH = 1 << 16 };

bool builtin_reshaped(const builtin *known, const softmma_arithmetic *shape,
                      softmma_arithmetic *x) {
    *x = known->x;
    fit_reshape(x, shape);
    return x->d == shape->d && softmma_arithmetic_check(x) == SOFTMMA_OK;
}

static bool is_listed_as(const builtin *known, softmma_arithmetic x) {
    x.a = known->x.a;
    x.b = known->x.b;
    x.products = known->x.products;
    return same_constants(&x, &known->x) && strcmp(x.name, known->x.name) == 0;
}

static softmma_status add(builtins *all, const softmma_op_desc *desc) {
    softmma_op *op;
    softmma_arithmetic x = {.size = sizeof x};
    ATTEMPT(softmma_op_create(&op, NULL, desc));
    softmma_status status = softmma_op_arithmetic(op, &x);
    softmma_op_destroy(op);
    ATTEMPT(status);
    ATTEMPT(softmma_arithmetic_check(&x));

    builtin *known = all->at;
    while (known < all->at + all->count && !is_listed_as(known, x))
        known++;
    if (known == all->at + FIT_MAX_BUILTINS) return SOFTMMA_OK;
    if (known == all->at + all->count) all->at[all->count++] = (builtin){x};
    known->b_with[x.a] |= 1U << x.b;
    known->products |= (uint32_t)x.products;
    if (desc->instruction->evidence > known->evidence) {
        known->evidence = desc->instruction->evidence;
        known->arch = desc->instruction->arch;
    }
    return SOFTMMA_OK;
}

static softmma_status add_types(builtins *all, const softmma_instruction *x) {
    uint32_t formats = x->modifiers & SOFTMMA_HAS_FORMATS ? 5 : 1;
    uint32_t signs = x->modifiers & SOFTMMA_HAS_SIGNEDNESS ? 4 : 1;
    for (uint32_t i = 0; i < formats * formats * signs; i++)
        ATTEMPT(add(all, &(softmma_op_desc){.size = sizeof(softmma_op_desc),
                                            .instruction = x,
                                            .cbsz = i % formats,
                                            .blgp = i / formats % formats,
                                            .neg = i % signs}));
    return SOFTMMA_OK;
}

softmma_status builtins_list(builtins *all) {
    const softmma_arch *arch;
    all->count = 0;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++)
        for (size_t j = 0; j < arch->instruction_count; j++)
            ATTEMPT(add_types(all, arch->instructions[j]));
    return SOFTMMA_OK;
}

bool builtin_takes(const builtin *known, const softmma_arithmetic *shape) {
    return known->x.d == shape->d && known->x.scale == shape->scale &&
           known->b_with[shape->a] >> shape->b & 1;
}

const builtin *builtins_explaining(const builtins *all, fit_kind *const *kinds, int count,
                                   fit_set *set) {
    const builtin *best = NULL;
    int lowest = INT_MAX;
    for (const builtin *known = all->at; known < all->at + all->count; known++) {
        softmma_arithmetic x;
        int taken = 0;
        while (taken < count && builtin_takes(known, &kinds[taken]->shape))
            taken++;
        if (taken < count || !builtin_reshaped(known, &set->shape, &x)) continue;
        int rank = oddness(&x) + (known->products & x.products ? 0 : OTHER_LENGTH);
        if (rank >= lowest || !fit_explains(&x, set)) continue;
        best = known;
        lowest = rank;
    }
    return best;
}

const builtin *builtins_equal_to(const builtins *all, const softmma_arithmetic *x) {
    for (const builtin *known = all->at; known < all->at + all->count; known++) {
        softmma_arithmetic reshaped;
        if (builtin_reshaped(known, x, &reshaped) && same_constants(&reshaped, x)) return known;
    }
    return NULL;
}
