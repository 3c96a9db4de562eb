#include "cases.h"

#include "analysis/values.h"

#include <math.h>
#include <string.h>

enum { A_AND_B = SOFTMMA_NEG_A | SOFTMMA_NEG_B, LEAST_F16_EXPONENT = -14 };

/* ---- Kinds ---- */

static bool has_two_encodings(const softmma_instruction *x) {
    const softmma_arch *arch;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++)
        for (size_t j = 0; j < arch->instruction_count; j++)
            if (arch->instructions[j]->a != x->a && !strcmp(arch->instructions[j]->name, x->name))
                return true;
    return false;
}

static bool is_sparse(const softmma_instruction *x) {
    return x->modifiers & SOFTMMA_HAS_INDEX;
}

/* Refuses what cannot be run as single outputs. */
static softmma_status find_shape(const softmma_op_desc *desc, softmma_arithmetic *shape) {
    const softmma_instruction *x = desc->instruction;
    softmma_op *op;
    ATTEMPT(softmma_op_create(&op, NULL, desc));
    *shape = (softmma_arithmetic){.size = sizeof *shape,
                                  .a = softmma_op_layout(op, SOFTMMA_A)->format,
                                  .b = softmma_op_layout(op, SOFTMMA_B)->format,
                                  .d = x->d,
                                  .scale = x->scale,
                                  .scale_block = x->scale_block,
                                  .products = is_sparse(x) ? x->k / 2 : x->k};
    softmma_status status = softmma_op_dots(op, &(softmma_dots){.size = sizeof(softmma_dots)});
    softmma_op_destroy(op);
    return status;
}

static softmma_status find_kind(session *s, fit_input *input, const softmma_op_desc *op,
                                fit_kind **found) {
    softmma_arithmetic shape;
    ATTEMPT(find_shape(op, &shape));
    fit_kind **at = &input->kinds;
    while (*at && (strcmp((*at)->instruction->name, op->instruction->name) != 0 ||
                   (*at)->shape.a != shape.a || (*at)->shape.b != shape.b))
        at = &(*at)->next;
    if (!*at) {
        ALLOCATE(s, *at, 1);
        **at = (fit_kind){.instruction = op->instruction,
                          .shape = shape,
                          .has_two_encodings = has_two_encodings(op->instruction)};
        input->kind_count++;
    }
    *found = *at;
    return SOFTMMA_OK;
}

softmma_status fit_input_begin(session *s, fit_input *input, const softmma_op_desc *op,
                               const char *path) {
    fit_source *source;
    char *kept;
    ALLOCATE(s, source, 1);
    ALLOCATE(s, kept, (int64_t)strlen(path) + 1);
    *source = (fit_source){.op = *op, .path = memcpy(kept, path, strlen(path) + 1)};
    input->source = source;
    return find_kind(s, input, op, &source->kind);
}

static softmma_arithmetic shape_of(const softmma_arithmetic *x) {
    return (softmma_arithmetic){.size = sizeof *x,
                                .a = x->a,
                                .b = x->b,
                                .d = x->d,
                                .scale = x->scale,
                                .scale_block = x->scale_block,
                                .products = x->products};
}

softmma_status fit_input_begin_shape(session *s, fit_input *input,
                                     const softmma_arithmetic *shape) {
    struct {
        softmma_instruction instruction;
        fit_kind kind;
        fit_source source;
    } *made;
    ALLOCATE(s, made, 1);
    made->instruction = (softmma_instruction){.name = "unnamed",
                                              .k = shape->products,
                                              .scale = shape->scale,
                                              .scale_block = shape->scale_block};
    made->kind = (fit_kind){
        .next = input->kinds, .instruction = &made->instruction, .shape = shape_of(shape)};
    made->source =
        (fit_source){.op.instruction = &made->instruction, .path = "", .kind = &made->kind};
    input->kinds = &made->kind;
    input->kind_count++;
    input->source = &made->source;
    return SOFTMMA_OK;
}

/* ---- Records ---- */

typedef struct field {
    size_t offset; /* in a vector_case */
    int count, bytes;
} field;

enum { FIELDS = 5 };

/* Returns the bytes of them all. */
static int list_fields(field fields[FIELDS], const fit_kind *kind) {
    const softmma_instruction *x = kind->instruction;
    int all = 0;
    fields[0] =
        (field){offsetof(vector_case, a), x->k, softmma_format_describe(kind->shape.a)->bytes};
    fields[1] =
        (field){offsetof(vector_case, b), x->k, softmma_format_describe(kind->shape.b)->bytes};
    fields[2] = (field){offsetof(vector_case, index), is_sparse(x) ? x->k / 2 : 0, 1};
    fields[3] = (field){offsetof(vector_case, scale_a), scales_of(x), 1};
    fields[4] = (field){offsetof(vector_case, scale_b), scales_of(x), 1};
    for (int i = 0; i < FIELDS; i++)
        all += fields[i].count * fields[i].bytes;
    return all;
}

void fit_record_read(const fit_record *record, vector_case *one) {
    one->c = record->c;
    one->d = record->d;
    one->any_nan = record->any_nan;
    one->has_index = record->has_index;
    field fields[FIELDS];
    list_fields(fields, record->source->kind);
    const uint8_t *from = record->values;
    for (const field *f = fields; f < fields + FIELDS; f++)
        for (int i = 0; i < f->count; i++) {
            uint64_t value = 0;
            for (int byte = 0; byte < f->bytes; byte++)
                value |= (uint64_t)*from++ << 8 * byte;
            ((uint64_t *)((char *)one + f->offset))[i] = value;
        }
}

/* The places of the four from k that are stored, or that must be if they are more than two. */
static unsigned stored_places(const vector_case *one, int k) {
    unsigned stored = one->has_index ? 1U << one->index[k / 2] | 1U << one->index[k / 2 + 1] : 0;
    for (int place = 0; place < 4; place++)
        stored |= (unsigned)(one->a[k + place] != 0) << place;
    for (unsigned filler = 1U << 3; __builtin_popcount(stored) < 2; filler >>= 1)
        stored |= filler;
    return stored;
}

static softmma_status check_sparse(session *s, const vector_case *one, int depth) {
    for (int k = 0; k < depth; k += 4) {
        if (one->has_index && one->index[k / 2] >= one->index[k / 2 + 1])
            return REFUSE(s, SOFTMMA_INVALID, "the indices for k = %d to %d must rise", k, k + 3);
        if (__builtin_popcount(stored_places(one, k)) > 2)
            return REFUSE(s, SOFTMMA_INVALID, "A is not 2:4 sparse at k = %d to %d", k, k + 3);
    }
    return SOFTMMA_OK;
}

softmma_status fit_input_add(session *s, fit_input *input, const vector_case *one, int64_t line) {
    fit_kind *kind = input->source->kind;
    if (is_sparse(kind->instruction)) ATTEMPT(check_sparse(s, one, kind->instruction->k));
    input->products += kind->shape.products;
    if (++input->cases > FIT_MAX_CASES || input->products > FIT_MAX_PRODUCTS)
        return REFUSE(s, SOFTMMA_INVALID,
                      "a fit takes at most 2^21 cases, and 2^26 products in all");

    field fields[FIELDS];
    fit_record *record = session_allocate(s, 1, sizeof *record + list_fields(fields, kind));
    if (!record) return SOFTMMA_NO_MEMORY;
    *record = (fit_record){.source = input->source,
                           .line = line,
                           .c = one->c,
                           .d = one->d,
                           .any_nan = one->any_nan,
                           .has_index = one->has_index};
    uint8_t *to = record->values;
    for (const field *f = fields; f < fields + FIELDS; f++)
        for (int i = 0; i < f->count; i++)
            for (int byte = 0; byte < f->bytes; byte++)
                *to++ =
                    (uint8_t)(((const uint64_t *)((const char *)one + f->offset))[i] >> 8 * byte);
    *(kind->last ? &kind->last->next : &kind->first) = record;
    kind->last = record;
    kind->count++;
    return SOFTMMA_OK;
}

static void keep_stored(vector_case *one, int depth) {
    for (int k = 0, to = 0; k < depth; k += 4)
        for (unsigned stored = stored_places(one, k); stored; stored &= stored - 1, to++) {
            one->a[to] = one->a[k + __builtin_ctz(stored)];
            one->b[to] = one->b[k + __builtin_ctz(stored)];
        }
    one->has_index = false;
}

static uint64_t sign_bit(softmma_format format) {
    return (uint64_t)1 << (softmma_format_describe(format)->bits - 1);
}

/* NEG is for the even products and NEG_HI for the odd ones. For c, the latter drops the sign. */
static void apply_signs(vector_case *one, const softmma_op_desc *op,
                        const softmma_arithmetic *shape) {
    uint32_t blgp = op->instruction->modifiers & SOFTMMA_HAS_BLGP_NEGATION ? op->blgp : 0;
    uint32_t even = op->neg | blgp, odd = op->neg_hi | blgp;
    if (shape->d == SOFTMMA_I32 || !(even | odd)) return;
    for (int k = 0; k < shape->products; k++)
        if (__builtin_parity((k % 2 ? odd : even) & A_AND_B)) one->a[k] ^= sign_bit(shape->a);
    if (op->neg_hi & SOFTMMA_NEG_C) one->c &= ~sign_bit(shape->d);
    if (even & SOFTMMA_NEG_C) one->c ^= sign_bit(shape->d);
}

void fit_record_products(const fit_record *record, vector_case *one) {
    const fit_kind *kind = record->source->kind;
    fit_record_read(record, one);
    if (is_sparse(kind->instruction)) keep_stored(one, kind->instruction->k);
    apply_signs(one, &record->source->op, &kind->shape);
}

/* ---- Terms ---- */

typedef struct factor {
    int32_t size; /* in units of 2^unit */
    int unit, exponent, exponent_in_f16;
    bool negative, is_subnormal, is_finite;
} factor;

static factor factor_of(softmma_format format, uint64_t bits) {
    double value = softmma_decode(format, bits);
    factor x = {.negative = signbit(value), .is_finite = isfinite(value)};
    if (!x.is_finite || value == 0) return x;
    const softmma_format_info *info = softmma_format_describe(format);
    int leading = ilogb(value);
    x.is_subnormal = info->fraction_bits && leading < 1 - info->bias;
    x.exponent = x.is_subnormal ? 1 - info->bias : leading;
    x.exponent_in_f16 = leading < LEAST_F16_EXPONENT ? LEAST_F16_EXPONENT : leading;
    x.unit = x.exponent - info->fraction_bits;
    x.size = (int32_t)ldexp(fabs(value), -x.unit);
    return x;
}

static factor scales_at(const softmma_arithmetic *shape, const vector_case *one, int k) {
    if (!shape->scale) return (factor){.size = 1, .is_finite = true};
    factor a = factor_of(shape->scale, one->scale_a[k / shape->scale_block]);
    factor b = factor_of(shape->scale, one->scale_b[k / shape->scale_block]);
    return (factor){.size = a.size * b.size,
                    .unit = a.unit + b.unit,
                    .exponent = a.exponent + b.exponent,
                    .is_finite = a.is_finite && b.is_finite};
}

static bool is_negative_if_plus_zero(factor x) {
    return x.negative && x.size && !x.is_subnormal;
}

static void fill_term(fit_case *out, int k, factor a, factor b, factor scales) {
    int32_t size = a.size * b.size * scales.size;
    bool negative = a.negative != b.negative;
    out->terms[k] = (fit_term){
        .value = negative ? -size : size,
        .unit = (int16_t)(a.unit + b.unit + scales.unit),
        .exponents = {[SOFTMMA_EXPONENTS_STORED] =
                          (int16_t)(a.exponent + b.exponent + scales.exponent),
                      [SOFTMMA_EXPONENTS_F16] =
                          (int16_t)(a.exponent_in_f16 + b.exponent_in_f16 + scales.exponent),
                      [SOFTMMA_EXPONENTS_SCALES] = (int16_t)scales.exponent}};
    out->nonzero |= (places)(size != 0) << k;
    out->subnormal |= (places)(a.is_subnormal || b.is_subnormal) << k;
    out->negative |= (places)negative << k;
    out->negative_if_plus_zero |=
        (places)(is_negative_if_plus_zero(a) != is_negative_if_plus_zero(b)) << k;
    out->term_count += size != 0;
    out->is_finite &= a.is_finite && b.is_finite && scales.is_finite;
}

static void fill_case(fit_case *out, const fit_kind *kind, const vector_case *products) {
    const softmma_arithmetic *shape = &kind->shape;
    *out = (fit_case){.kind = kind,
                      .terms = out->terms,
                      .c = products->c,
                      .d = products->d,
                      .any_nan = products->any_nan};
    if (shape->d == SOFTMMA_I32 || softmma_format_describe(shape->a)->fraction_bits > 10) return;
    out->is_finite = isfinite(softmma_decode(shape->d, products->c));
    factor scales = {0};
    for (int k = 0; k < shape->products; k++) {
        if (k % 16 == 0) scales = scales_at(shape, products, k);
        fill_term(out, k, factor_of(shape->a, products->a[k]), factor_of(shape->b, products->b[k]),
                  scales);
    }
}

static void fill_cases(fit_kind *kind) {
    fit_case *out = kind->cases;
    vector_case products = {0};
    for (const fit_record *record = kind->first; record; record = record->next, out++) {
        fit_record_products(record, &products);
        fill_case(out, kind, &products);
        out->record = record;
        out->saturates = record->source->op.flags & (SOFTMMA_CLAMP | SOFTMMA_FP16_OVFL);
    }
}

softmma_status fit_kind_prepare(session *s, fit_kind *kind) {
    fit_term *terms;
    ALLOCATE(s, kind->cases, kind->count);
    ALLOCATE(s, terms, kind->count * kind->shape.products);
    for (int64_t i = 0; i < kind->count; i++)
        kind->cases[i].terms = terms + i * kind->shape.products;
    fill_cases(kind);
    return SOFTMMA_OK;
}

void fit_kind_swap_encoding(fit_kind *kind) {
    kind->shape.a = other_encoding(kind->shape.a);
    kind->shape.b = other_encoding(kind->shape.b);
    fill_cases(kind);
}
