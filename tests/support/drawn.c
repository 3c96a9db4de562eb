#include "drawn.h"

#include <stddef.h>

/* The constants of 32 bits lie side by side. */
enum {
    FIRST = offsetof(softmma_arithmetic, rule),
    CONSTANTS = (offsetof(softmma_arithmetic, nan) - FIRST) / sizeof(int32_t)
};

/* From `least` to `most`, but often one of the two. */
static int32_t draw_number(rng *r, int least, int most) {
    int end = (int)rng_between(r, 0, 9);
    return end == 0 ? least : end == 1 ? most : (int32_t)rng_between(r, least, most);
}

static int32_t seldom(rng *r, int32_t value) {
    return rng_between(r, 0, 2) ? 0 : value;
}

#define AT(field) offsetof(softmma_arithmetic, field)

static int32_t draw_constant(rng *r, size_t offset) {
    switch (offset) {
    case AT(a):
    case AT(b):
    case AT(d): return (int32_t)rng_between(r, SOFTMMA_F64, SOFTMMA_U4);
    case AT(scale): return seldom(r, rng_between(r, 0, 1) ? SOFTMMA_E8M0 : SOFTMMA_E4M3);
    case AT(scale_block): return 16 << rng_between(r, 0, 1);
    case AT(group):
    case AT(products): return 1 << rng_between(r, 0, 7);
    case AT(deal): return seldom(r, 1 << rng_between(r, 0, 5));
    case AT(parts): return 1 << rng_between(r, 0, 3);
    case AT(product_bits):
    case AT(part_bits): return draw_number(r, 4, 40);
    case AT(c_bits): return draw_number(r, 4, 48);
    case AT(sum_bits): return seldom(r, draw_number(r, 4, 48));
    case AT(least_unit): return -draw_number(r, 1, rng_between(r, 0, 1) ? 60 : 400);
    case AT(c_dropped): return seldom(r, draw_number(r, 1, rng_between(r, 0, 3) ? 4 : 64));
    case AT(c_last):
    case AT(saturate): return seldom(r, 1);
    default: return (int32_t)rng_between(r, 0, 4);
    }
}

/* Keeps the first value that the library accepts, if it finds one. */
static void redraw(rng *r, softmma_arithmetic *x, int constant) {
    size_t offset = FIRST + constant * sizeof(int32_t);
    for (int tries = 0; tries < 20; tries++) {
        softmma_arithmetic next = *x;
        int32_t value = draw_constant(r, offset);
        memcpy((char *)&next + offset, &value, sizeof value);
        if (offset == AT(d)) next.nan = next.factor_nan = 0;
        if (offset == AT(group) && next.products < value) next.products = value;
        if (offset == AT(product_bits) && next.part_bits == x->product_bits) next.part_bits = 0;
        if (offset == AT(product_bits) && next.c_bits == x->product_bits) next.c_bits = 0;
        if (softmma_arithmetic_check(&next) != SOFTMMA_OK) continue;
        *x = next;
        return;
    }
}

static void redraw_nans(rng *r, softmma_arithmetic *x) {
    if (x->rule == SOFTMMA_RULE_INTEGER) return;
    uint64_t quiet = softmma_encode(x->d, __builtin_nan(""), 0);
    int unused = 64 - softmma_format_describe(x->d)->bits;
    bool has_two = x->rule <= SOFTMMA_RULE_EXACT && rng_between(r, 0, 1);
    x->nan = quiet | rng_bits(r) >> unused;
    x->factor_nan = has_two ? quiet | rng_bits(r) >> unused : x->nan;
}

static softmma_arithmetic plainest(rng *r) {
    softmma_arithmetic x = {
        .size = sizeof x, .a = SOFTMMA_E2M1, .b = SOFTMMA_E2M1, .d = SOFTMMA_F32, .group = 32};
    int kind = (int)rng_between(r, 0, 15);
    if (kind < 2) {
        softmma_format format = kind                   ? SOFTMMA_I8
                                : rng_between(r, 0, 1) ? SOFTMMA_F32
                                                       : SOFTMMA_F64;
        OK(softmma_arithmetic_plain(&x, format, format));
        return x;
    }
    x.rule = kind < 4 ? SOFTMMA_RULE_TREE : kind < 7 ? SOFTMMA_RULE_EXACT : SOFTMMA_RULE_ALIGNED;
    if (x.rule == SOFTMMA_RULE_ALIGNED) x.product_bits = 24;
    if (kind == 15) { /* which drawing the formats first would seldom leave possible */
        x.scale = rng_between(r, 0, 1) ? SOFTMMA_E8M0 : SOFTMMA_E4M3;
        x.exponents = SOFTMMA_EXPONENTS_SCALES;
    } else if (kind % 2) {
        x.a = x.b = SOFTMMA_BF16;
    }
    OK(softmma_arithmetic_check(&x));
    return x;
}

softmma_arithmetic draw_arithmetic(rng *r) {
    softmma_arithmetic x = plainest(r);
    bool keeps_inputs = x.a == SOFTMMA_BF16 && rng_between(r, 0, 1); /* the widest range */
    for (int constant = keeps_inputs ? 3 : 1; constant < CONSTANTS; constant++)
        redraw(r, &x, constant);
    redraw_nans(r, &x);
    return x;
}

static softmma_arithmetic draw_built_in(rng *r) {
    const softmma_arch *arch = NULL;
    while (!arch)
        arch = softmma_arch_at(rng_between(r, 0, 63));
    softmma_op_desc desc = {
        .size = sizeof desc,
        .instruction = arch->instructions[rng_between(r, 0, (int64_t)arch->instruction_count - 1)]};
    softmma_op *op;
    softmma_arithmetic x = {.size = sizeof x};
    OK(softmma_op_create(&op, NULL, &desc));
    OK(softmma_op_arithmetic(op, &x));
    softmma_op_destroy(op);
    OK(softmma_arithmetic_check(&x));
    return x;
}

softmma_arithmetic draw_neighbour(rng *r) {
    softmma_arithmetic x = draw_built_in(r);
    for (int changes = (int)rng_between(r, 1, 3); changes > 0; changes--) {
        /* Tuned kernels take many values of these. */
        static const size_t free_ones[] = {
            AT(a),         AT(b), AT(d), AT(scale), AT(group), AT(products), AT(product_bits),
            AT(least_unit)};
        size_t offset = free_ones[rng_between(r, 0, COUNT(free_ones) - 1)];
        redraw(r, &x,
               rng_between(r, 0, 1) ? (int)((offset - FIRST) / sizeof(int32_t))
                                    : (int)rng_between(r, 1, CONSTANTS - 1));
    }
    if (rng_between(r, 0, 3) == 0) redraw_nans(r, &x);
    return x;
}

const char *arithmetic_text(const softmma_arithmetic *x) {
    static char text[4096];
    size_t length;
    OK(softmma_arithmetic_print(text, sizeof text, &length, x, 1));
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '#') from = strchr(from, '\n');
        if (*from != ' ' || from[1] != ' ') *to++ = (char)(*from == '\n' ? ';' : *from);
    }
    *to = 0;
    return text;
}
