/* The range of arithmetics that the API accepts. Within it, every sum fits the reference's 64 bits
 * and the general kernel's 51. */
#include "check.h"

#include "../convert.h"
#include "../status.h"

#include <softmma/op.h>

/* Returns from the calling function, which has `blamed`, unless the condition holds. */
#define NEED(condition, field, ...)                                                                \
    do {                                                                                           \
        if (!(condition)) return *blamed = smm_key_at(SMM_FIELD(field)), SMM_INVALID(__VA_ARGS__); \
    } while (0)

static const char *rule_name(const softmma_arithmetic *x) {
    return smm_key_at(SMM_FIELD(rule))->choices[x->rule];
}

static softmma_status check_name(const softmma_arithmetic *x) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:+";
    if (memchr(x->name, 0, sizeof x->name) && !x->name[strspn(x->name, allowed)]) return SOFTMMA_OK;
    return SMM_INVALID("a name is at most %d letters, digits and . _ - : +",
                       SOFTMMA_NAME_BYTES - 1);
}

static softmma_status check_range(const smm_key *key, int64_t value) {
    char choices[SMM_CHOICES_BYTES];
    bool in_range = value >= key->least && value <= key->most;
    if (key->kind == SMM_KEY_CHOICE && !in_range)
        return SMM_INVALID("%s must be %s", key->word, smm_key_choices(choices, key));
    if (!value) return SOFTMMA_OK;
    if (key->kind == SMM_KEY_FORMAT && !smm_format_exists((softmma_format)value))
        return SMM_INVALID("%s has no known format", key->word);
    if (key->kind == SMM_KEY_NUMBER && !in_range)
        return SMM_INVALID("%s is %lld, which is not from %d to %d", key->word, (long long)value,
                           key->least, key->most);
    if (key->kind == SMM_KEY_POWER_OF_TWO && (!in_range || value & (value - 1)))
        return SMM_INVALID("%s is %lld, which is not a power of two from %d to %d", key->word,
                           (long long)value, key->least, key->most);
    return SOFTMMA_OK;
}

/* The rule is the first key. */
static softmma_status check_each_key(const softmma_arithmetic *x, const smm_key **blamed) {
    for (const smm_key *key = smm_keys; key < smm_keys + SMM_KEYS; key++) {
        int64_t value = smm_key_get(key, x);
        bool is_default =
            !value || (key->offset == SMM_FIELD(factor_nan) && x->factor_nan == x->nan);
        *blamed = key;
        SMM_TRY(check_range(key, value));
        if (!is_default && !smm_key_applies(key, x->rule))
            return SMM_INVALID("the %s rule has no %s", rule_name(x), key->word);
    }
    return SOFTMMA_OK;
}

static bool takes_input(const softmma_arithmetic *x, softmma_format format) {
    if (!format) return false;
    if (x->rule == SOFTMMA_RULE_INTEGER) return !smm_is_floating(format) && smm_bits(format) <= 8;
    if (x->rule == SOFTMMA_RULE_FMA) return format == SOFTMMA_F32 || format == SOFTMMA_F64;
    return smm_is_floating(format) && format != SOFTMMA_E8M0 &&
           smm_formats[format].info.fraction_bits <= 10;
}

static bool gives_result(const softmma_arithmetic *x) {
    if (x->rule == SOFTMMA_RULE_INTEGER) return x->d == SOFTMMA_I32;
    if (x->rule == SOFTMMA_RULE_FMA) return x->d == x->a && x->d == x->b;
    return x->d == SOFTMMA_F32 || (x->rule != SOFTMMA_RULE_TREE && smm_is_16_bit(x->d));
}

static softmma_status check_formats(const softmma_arithmetic *x, const smm_key **blamed) {
    const char *rule = rule_name(x), *a = smm_format_name(x->a), *b = smm_format_name(x->b);
    NEED(takes_input(x, x->a), a, "the %s rule takes no A of %s", rule, a);
    NEED(takes_input(x, x->b), b, "the %s rule takes no B of %s", rule, b);
    NEED(gives_result(x), d, "the %s rule does not multiply %s and %s into %s", rule, a, b,
         smm_format_name(x->d));
    return SOFTMMA_OK;
}

static softmma_status check_sizes(const softmma_arithmetic *x, const smm_key **blamed) {
    bool takes_one = x->rule != SOFTMMA_RULE_ALIGNED && x->rule != SOFTMMA_RULE_INTEGER;
    NEED(x->group, group, "group, the number of products in a step, is not set");
    NEED(x->group > 1 || takes_one, group, "the %s rule needs a group of 2 or more", rule_name(x));
    NEED(x->group == 1 || x->rule != SOFTMMA_RULE_FMA, group, "the fma rule has a group of 1");
    NEED(
        x->products >= x->group, products,
        "an instruction of %d products holds no group of %d; raise products, or make it 'same' (0)",
        x->products, x->group);
    NEED(x->deal <= x->group, deal, "deal is more than the group of %d", x->group);
    NEED(x->parts * 2 <= x->group, parts, "%d parts need a group of %d or more", x->parts,
         2 * x->parts);
    return SOFTMMA_OK;
}

static softmma_status check_scales(const softmma_arithmetic *x, const smm_key **blamed) {
    bool is_narrow = smm_bits(x->a) <= 8 && smm_bits(x->b) <= 8;
    NEED(x->exponents != SOFTMMA_EXPONENTS_F16 || is_narrow, exponents,
         "only inputs of 8 bits or fewer are widened to f16");
    NEED(x->exponents != SOFTMMA_EXPONENTS_SCALES ||
             (x->scale && x->a == SOFTMMA_E2M1 && x->b == SOFTMMA_E2M1 &&
              smm_max(x->product_bits, x->part_bits) <= 36),
         exponents, "aligning by scales needs a scale, inputs of e2m1, and at most 36 bits kept");
    if (!x->scale) return SOFTMMA_OK;
    NEED(x->scale == SOFTMMA_E8M0 || x->scale == SOFTMMA_E4M3, scale, "a scale is e8m0 or e4m3");
    NEED(is_narrow, scale, "only inputs of 8 bits or fewer have scales");
    NEED(x->products >= x->scale_block, scale,
         "an instruction of %d products holds no scale block of %d", x->products, x->scale_block);
    return SOFTMMA_OK;
}

static softmma_status check_roundings(const softmma_arithmetic *x, const smm_key **blamed) {
    NEED(x->rule != SOFTMMA_RULE_TREE || x->rounding != SOFTMMA_ROUND_FLOOR, rounding,
         "the tree rule does not floor");
    NEED(!x->saturate || x->d != SOFTMMA_F64, saturate, "f64 does not saturate");
    if (x->rule != SOFTMMA_RULE_ALIGNED) return SOFTMMA_OK;
    bool has_parts = x->c_joins != SOFTMMA_JOIN_PRODUCTS;
    NEED(x->product_bits, product_bits, "the aligned rule needs product-bits");
    NEED(has_parts || x->parts == 1, parts, "there are no parts where c joins the products");
    NEED(has_parts || x->part_bits == x->product_bits, part_bits,
         "there are no parts where c joins the products, so part-bits must be 'same' (0)");
    NEED(!has_parts || x->product_rounding != SOFTMMA_ROUND_COMPLEMENT, product_rounding,
         "ones-complement needs c to join the products");
    return SOFTMMA_OK;
}

static bool is_quiet_nan(softmma_format format, uint64_t bits) {
    smm_number x = smm_decode(format, bits);
    return x.kind == SOFTMMA_NAN && smm_encode(format, x, 0) == bits;
}

static softmma_status check_nans(const softmma_arithmetic *x, const smm_key **blamed) {
    if (x->rule == SOFTMMA_RULE_INTEGER) return SOFTMMA_OK;
    const char *d = smm_format_name(x->d);
    NEED(is_quiet_nan(x->d, x->nan), nan, "nan is not a quiet NaN of %s", d);
    NEED(is_quiet_nan(x->d, x->factor_nan), factor_nan, "factor-nan is not a quiet NaN of %s", d);
    NEED(x->payloads != SOFTMMA_PAYLOADS_ALL || x->d == SOFTMMA_F64, payloads,
         "only f64 passes on all payloads");
    NEED(x->payloads != SOFTMMA_PAYLOADS_C || x->rule != SOFTMMA_RULE_FMA, payloads,
         "the fma rule passes on all payloads or none");
    return SOFTMMA_OK;
}

/* So that equal arithmetics have equal fields. */
static void clear_idle_constants(softmma_arithmetic *x) {
    if (!x->scale) x->scale_block = 0;
    if (x->parts == 1) x->interleaved = false;
    if (x->c_joins == SOFTMMA_JOIN_PRODUCTS) x->part_rounding = SOFTMMA_ROUND_CUT;
    if (!x->sum_bits) x->sum_rounding = SOFTMMA_ROUND_CUT;
}

softmma_status smm_arithmetic_check(softmma_arithmetic *x, const smm_key **blamed) {
    *blamed = NULL;
    SMM_TRY(check_name(x));
    SMM_TRY(check_each_key(x, blamed));
    SMM_TRY(check_formats(x, blamed));
    smm_arithmetic_complete(x);
    clear_idle_constants(x);
    SMM_TRY(check_sizes(x, blamed));
    SMM_TRY(check_scales(x, blamed));
    SMM_TRY(check_roundings(x, blamed));
    return check_nans(x, blamed);
}

softmma_status smm_arithmetic_read(softmma_arithmetic *x, const softmma_arithmetic *given) {
    const smm_key *blamed;
    SMM_TRY(SMM_READ(softmma_arithmetic, x, given, factor_nan));
    return smm_arithmetic_check(x, &blamed);
}

softmma_status smm_arithmetic_has_room(const softmma_arithmetic *to) {
    if (to && to->size >= sizeof *to && to->size % _Alignof(softmma_arithmetic) == 0)
        return SOFTMMA_OK;
    return SMM_INVALID(
        "the arithmetic is NULL, or its size field is not sizeof(softmma_arithmetic)");
}

static void write_whole(softmma_arithmetic *to, const softmma_arithmetic *x) {
    size_t size = to->size;
    *to = *x;
    to->size = size;
}

void smm_arithmetic_write(softmma_arithmetic *to, const softmma_arithmetic *x) {
    write_whole(to, x);
    if (x->products == x->group) to->products = 0;
    if (x->part_bits == x->product_bits) to->part_bits = 0;
    if (x->c_bits == x->part_bits) to->c_bits = 0;
    if (x->factor_nan == x->nan) to->factor_nan = 0;
}

softmma_status softmma_arithmetic_check(softmma_arithmetic *arithmetic) {
    softmma_arithmetic x;
    SMM_TRY(smm_arithmetic_has_room(arithmetic));
    SMM_TRY(smm_arithmetic_read(&x, arithmetic));
    write_whole(arithmetic, &x);
    return SOFTMMA_OK;
}

softmma_status smm_arithmetic_saturate(softmma_arithmetic *x, uint32_t flags) {
    if (flags & SOFTMMA_CLAMP && x->d != SOFTMMA_I32)
        return SMM_INVALID("only integers take CLAMP");
    if (flags & SOFTMMA_FP16_OVFL && x->d == SOFTMMA_F64)
        return SMM_INVALID("FP16_OVFL does not apply to f64");
    x->saturate |= (flags & (SOFTMMA_CLAMP | SOFTMMA_FP16_OVFL)) != 0;
    return SOFTMMA_OK;
}

bool smm_arithmetic_plain(softmma_arithmetic *x, softmma_format a, softmma_format b) {
    static const softmma_arithmetic fma = {.name = "fma", .rule = SOFTMMA_RULE_FMA};
    static const softmma_arithmetic integer = {
        .name = "integer", .rule = SOFTMMA_RULE_INTEGER, .group = 16};
    if (!smm_format_exists(a) || !smm_format_exists(b)) return false;
    *x = smm_is_floating(a) ? fma : integer;
    x->a = a;
    x->b = b;
    x->d = smm_is_floating(a) ? a : SOFTMMA_I32;
    smm_arithmetic_complete(x);
    return takes_input(x, a) && takes_input(x, b) && gives_result(x);
}

softmma_status softmma_arithmetic_plain(softmma_arithmetic *arithmetic, softmma_format a,
                                        softmma_format b) {
    softmma_arithmetic x;
    SMM_TRY(smm_arithmetic_has_room(arithmetic));
    if (!smm_arithmetic_plain(&x, a, b))
        return SMM_UNSUPPORTED("there is no plain product of %s and %s", smm_format_name(a),
                               smm_format_name(b));
    smm_arithmetic_write(arithmetic, &x);
    return SOFTMMA_OK;
}
