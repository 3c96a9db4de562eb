/* C's arithmetic on values. A real narrower than a float is widened to one. */
#include "values.h"

static bool is_pointer(const smx_value *value) {
    return value->type->kind == SMX_POINTER;
}

static const smx_data_type *promoted(const smx_data_type *type) {
    if (type->kind == SMX_REAL) return type->size == 8 ? &smx_double : &smx_float;
    if (type->size < 4) return &smx_int;
    if (type->kind == SMX_SIGNED) return type->size == 4 ? &smx_int : &smx_long;
    return type->size == 4 && type->kind != SMX_POINTER ? &smx_unsigned : &smx_unsigned_long;
}

static const smx_data_type *common_type(const smx_value *a, const smx_value *b) {
    static const smx_data_type *const ranks[] = {&smx_double, &smx_float,    &smx_unsigned_long,
                                                 &smx_long,   &smx_unsigned, &smx_int};
    const smx_data_type *const *rank = ranks;
    while (*rank != promoted(a->type) && *rank != promoted(b->type))
        rank++;
    return *rank;
}

bool smx_is_true(smx_debugger *d, const smx_value *value) {
    return smx_real_of(d, value) != 0;
}

smx_value smx_convert(smx_debugger *d, const smx_value *value, const smx_data_type *type) {
    if (type->kind == SMX_REAL) return smx_value_of_real(type, smx_real_of(d, value));
    if (type->kind == SMX_BOOLEAN) return smx_value_of_bits(type, smx_is_true(d, value));
    if (value->type->kind != SMX_REAL) return smx_value_of_bits(type, smx_bits_of(d, value));
    double real = smx_real_of(d, value);
    if (!(real >= -0x1p63 && real < 0x1p63)) smx_refuse(d, "%g is no integer", real);
    return smx_value_of_bits(type, (int64_t)real);
}

static bool is(const char *sign, const char *other) {
    return strcmp(sign, other) == 0;
}

/* `order` is below, at or above 0, or else NaN. False if the sign is no comparison's. */
static bool compare(const char *sign, double order, smx_value *result) {
    static const char *const signs[] = {"==", "!=", "<", ">", "<=", ">="};
    const bool truths[] = {order == 0,  order != 0, (order < 0),
                           (order > 0), order <= 0, order >= 0};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (!is(sign, signs[i])) continue;
        *result = smx_value_of_bits(&smx_bool, truths[i]);
        return true;
    }
    return false;
}

static smx_value combine_reals(smx_debugger *d, const char *sign, const smx_data_type *type,
                               double x, double y) {
    smx_value result;
    if (compare(sign, x == y ? 0 : x - y, &result)) return result;
    if (!strchr("+-*/", *sign)) smx_refuse(d, "%s takes integers", sign);
    return smx_value_of_real(type, *sign == '+'   ? x + y
                                   : *sign == '-' ? x - y
                                   : *sign == '*' ? x * y
                                                  : x / y);
}

static uint64_t divide(smx_debugger *d, char sign, bool is_signed, uint64_t x, uint64_t y) {
    if (!y) smx_refuse(d, "it divides by zero");
    if (!is_signed) return sign == '/' ? x / y : x % y;
    if (y == UINT64_MAX) return sign == '/' ? -x : 0; /* which may overflow */
    return sign == '/' ? (int64_t)x / (int64_t)y : (int64_t)x % (int64_t)y;
}

static smx_value combine_integers(smx_debugger *d, const char *sign, const smx_data_type *type,
                                  uint64_t x, uint64_t y) {
    bool is_signed = type->kind == SMX_SIGNED,
         is_less = is_signed ? (int64_t)x < (int64_t)y : x < y;
    smx_value result;
    if (compare(sign, is_less ? -1 : x != y, &result)) return result;
    switch (*sign) {
    case '+': return smx_value_of_bits(type, x + y);
    case '-': return smx_value_of_bits(type, x - y);
    case '*': return smx_value_of_bits(type, x * y);
    case '&': return smx_value_of_bits(type, x & y);
    case '|': return smx_value_of_bits(type, x | y);
    case '^': return smx_value_of_bits(type, x ^ y);
    default: return smx_value_of_bits(type, divide(d, *sign, is_signed, x, y));
    }
}

static smx_value shift(smx_debugger *d, char sign, const smx_value *a, const smx_value *b) {
    if (!smx_is_integer(a->type) || !smx_is_integer(b->type))
        smx_refuse(d, "a shift takes integers");
    const smx_data_type *type = promoted(a->type);
    uint64_t x = smx_bits_of(d, a), count = smx_bits_of(d, b);
    if (count >= 8 * type->size) smx_refuse(d, "it shifts by more bits than there are");
    if (sign == '<') return smx_value_of_bits(type, x << count);
    return smx_value_of_bits(type, type->kind == SMX_SIGNED ? (uint64_t)((int64_t)x >> count)
                                                            : x >> count);
}

/* A pointer to void counts bytes. */
static smx_value move_pointer(smx_debugger *d, char sign, const smx_value *a, const smx_value *b) {
    if (!is_pointer(a) && sign == '+') return move_pointer(d, sign, b, a);
    if (!is_pointer(a) || (!smx_is_integer(b->type) && (!is_pointer(b) || sign == '+')))
        smx_refuse(d, "a pointer moves by an integer");
    uint64_t x = smx_bits_of(d, a), y = smx_bits_of(d, b);
    uint64_t size = a->type->target->size ? a->type->target->size : 1;
    if (is_pointer(b)) return smx_value_of_bits(&smx_long, divide(d, '/', true, x - y, size));
    return smx_value_of_bits(a->type, sign == '+' ? x + y * size : x - y * size);
}

smx_value smx_combine(smx_debugger *d, const char *sign, const smx_value *a, const smx_value *b) {
    if (is(sign, "<<") || is(sign, ">>")) return shift(d, *sign, a, b);
    if ((is_pointer(a) || is_pointer(b)) && strchr("+-", *sign))
        return move_pointer(d, *sign, a, b);
    const smx_data_type *type = common_type(a, b);
    smx_value x = smx_convert(d, a, type), y = smx_convert(d, b, type);
    if (type->kind == SMX_REAL)
        return combine_reals(d, sign, type, smx_real_of(d, &x), smx_real_of(d, &y));
    return combine_integers(d, sign, type, smx_bits_of(d, &x), smx_bits_of(d, &y));
}

smx_value smx_apply(smx_debugger *d, char sign, const smx_value *value) {
    if (sign == '!') return smx_value_of_bits(&smx_bool, !smx_is_true(d, value));
    smx_value operand = smx_value_of_bits(&smx_int, sign == '+' ? 1 : UINT64_MAX);
    return smx_combine(d, sign == '~' ? "^" : "*", value, &operand);
}
