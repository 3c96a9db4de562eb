/* C's expressions, with gdb's @. Each is worked out as it is read. */
#include "values.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct reader {
    smx_debugger *d;
    const char *text;
    smx_made_types *types;
    bool skips; /* it only reads, as after a false && */
    int depth;
} reader;

static smx_value read_expression(reader *r);
static smx_value read_unary(reader *r);

static smx_value placeholder(void) {
    return smx_value_of_bits(&smx_int, 0);
}

static bool take(reader *r, const char *word) {
    return smx_take_word(&r->text, word);
}

_Noreturn static void refuse_text(reader *r, const char *wanted) {
    if (!*r->text) smx_refuse(r->d, "%s is wanted at the end", wanted);
    smx_refuse(r->d, "%s is wanted at \"%s\"", wanted, r->text);
}

static void expect(reader *r, const char *word) {
    if (!take(r, word)) refuse_text(r, word);
}

/* ---- Types ---- */

static smx_data_type *make_type(reader *r, smx_data_type type) {
    smx_made_types *types = r->types;
    if (types->count == sizeof types->items / sizeof *types->items)
        smx_refuse(r->d, "the expression is too long");
    types->items[types->count] = type;
    return &types->items[types->count++];
}

static const smx_data_type *pointer_to(reader *r, const smx_data_type *target) {
    return make_type(r, (smx_data_type){SMX_POINTER, .size = 8, .target = target});
}

static smx_value address_of(reader *r, const smx_value *value, const smx_data_type *target) {
    smx_need(r->d, value);
    if (!value->is_in_memory) smx_refuse(r->d, "that value is not in memory");
    return smx_value_of_bits(pointer_to(r, target), value->address);
}

static smx_value decayed(reader *r, smx_value value) {
    return value.type->kind == SMX_ARRAY ? address_of(r, &value, value.type->target) : value;
}

/* Takes "(TYPE)", or else nothing. */
static const smx_data_type *take_cast(reader *r) {
    const char *start = r->text;
    const smx_data_type *type = NULL;
    if (take(r, "(")) take(r, "const"), type = smx_take_type(&r->text);
    while (type && take(r, "*"))
        type = pointer_to(r, type);
    if (type && take(r, ")")) return type;
    r->text = start;
    return NULL;
}

/* ---- Operands ---- */

typedef struct name {
    char text[256];
} name;

static name read_name(reader *r) {
    size_t length = 0;
    for (const char *at; *(at = r->text + length); length += 1 + (*at == ':'))
        if (!isalnum((unsigned char)*at) && *at != '_' && strncmp(at, "::", 2) != 0) break;
    name n;
    if (!length || length >= sizeof n.text) refuse_text(r, "a name or a number");
    snprintf(n.text, sizeof n.text, "%.*s", (int)length, r->text);
    r->text += length + strspn(r->text + length, " \t");
    if (*r->text == '(') smx_refuse(r->d, "functions cannot be called");
    return n;
}

static smx_value read_integer(reader *r, const char **end) {
    char *digits_end;
    errno = 0;
    uint64_t bits = strtoull(r->text, &digits_end, 0);
    if (errno) smx_refuse(r->d, "a number has more than 64 bits");
    *end = digits_end + strspn(digits_end, "uUlL");
    size_t suffix = *end - digits_end;
    bool is_unsigned = strcspn(digits_end, "uU") < suffix, is_decimal = *r->text != '0';
    bool is_long = strcspn(digits_end, "lL") < suffix ||
                   bits > (is_unsigned || !is_decimal ? UINT32_MAX : INT32_MAX);
    is_unsigned |= bits > (is_long ? INT64_MAX : INT32_MAX);
    return smx_value_of_bits(is_long ? (is_unsigned ? &smx_unsigned_long : &smx_long)
                                     : (is_unsigned ? &smx_unsigned : &smx_int),
                             bits);
}

static smx_value read_number(reader *r) {
    char *real_end;
    double real = strtod(r->text, &real_end);
    const char *end = real_end;
    bool is_hexadecimal = tolower((unsigned char)r->text[1]) == 'x';
    smx_value value;
    if (strcspn(r->text, is_hexadecimal ? ".pP" : ".eE") < (size_t)(end - r->text)) {
        bool is_float = tolower((unsigned char)*end) == 'f';
        value = smx_value_of_real(is_float ? &smx_float : &smx_double, real);
        end += is_float;
    } else {
        value = read_integer(r, &end);
    }
    if (isalnum((unsigned char)*end)) refuse_text(r, "a number");
    r->text = end + strspn(end, " \t");
    return value;
}

static smx_value read_variable(reader *r) {
    name n = read_name(r);
    bool is_at_entry = take(r, "@entry");
    if (r->skips) return placeholder();
    smx_value value = smx_value_named(r->d, n.text);
    if (is_at_entry && !smx_value_at_entry(r->d, value.variable, &value))
        smx_refuse(r->d, "only a kernel's parameter has a value at the entry");
    return smx_referent_of(r->d, value);
}

static smx_value read_primary(reader *r) {
    const char *text = r->text;
    if (take(r, "(")) {
        smx_value value = read_expression(r);
        expect(r, ")");
        return value;
    }
    if (isdigit((unsigned char)text[*text == '.'])) return read_number(r);
    if (text[0] == '\'' && text[1] && text[2] == '\'') {
        r->text += 2, take(r, "'");
        return smx_value_of_bits(&smx_int, text[1]);
    }
    if (take(r, "true") || take(r, "false")) return smx_value_of_bits(&smx_bool, *text == 't');
    if (take(r, "nullptr") || take(r, "NULL")) return smx_value_of_bits(&smx_long, 0);
    if (!take(r, "$")) return read_variable(r);
    return smx_read_dollar_name(r->d, &r->text, r->skips ? NULL : make_type(r, (smx_data_type){0}));
}

/* ---- Parts of operands ---- */

static smx_value target_of(reader *r, smx_value pointer) {
    smx_need(r->d, &pointer);
    if (pointer.type->kind == SMX_ARRAY) return smx_element_of(r->d, &pointer, 0);
    if (pointer.type->kind != SMX_POINTER) smx_refuse(r->d, "that is no pointer");
    return smx_value_at(pointer.type->target, smx_bits_of(r->d, &pointer));
}

/* A class that is nothing but an array, as a fragment and std::array are, stands for it. */
static smx_value unwrapped(reader *r, smx_value value) {
    const smx_member *only = NULL;
    for (const smx_member *m = value.type->members; m; m = m->next) {
        if (m->is_constant) continue;
        if (only) return value;
        only = m;
    }
    return only && only->type->kind == SMX_ARRAY ? smx_member_of(r->d, &value, only) : value;
}

static smx_value element_of(reader *r, smx_value base, smx_value index) {
    smx_need(r->d, &base);
    smx_need(r->d, &index);
    if (!smx_is_integer(index.type)) smx_refuse(r->d, "an index is an integer");
    base = unwrapped(r, base);
    if (base.type->kind == SMX_ARRAY)
        return smx_element_of(r->d, &base, (int64_t)smx_bits_of(r->d, &index));
    if (base.type->kind != SMX_POINTER) smx_refuse(r->d, "that is no array or pointer");
    return target_of(r, smx_combine(r->d, "+", &base, &index));
}

/* As in gdb, a dot does for an arrow. A vector's first elements have names. */
static smx_value member_of(reader *r, smx_value value, const char *member) {
    static const char lanes[] = "xyzw";
    smx_need(r->d, &value);
    if (value.type->kind == SMX_POINTER) value = target_of(r, value);
    const char *lane = member[1] ? NULL : strchr(lanes, *member);
    if (value.type->kind == SMX_ARRAY && lane && (uint64_t)(lane - lanes) < value.type->count)
        return smx_element_of(r->d, &value, lane - lanes);
    smx_value found;
    if (!smx_find_member(r->d, &value, member, &found))
        smx_refuse(r->d, "there is no member %s", member);
    return smx_referent_of(r->d, found);
}

static smx_value read_postfix(reader *r) {
    for (smx_value value = read_primary(r);;) {
        if (take(r, "[")) {
            smx_value index = read_expression(r);
            expect(r, "]");
            if (!r->skips) value = element_of(r, value, index);
        } else if (take(r, ".") || take(r, "->")) {
            name member = read_name(r);
            if (!r->skips) value = member_of(r, value, member.text);
        } else {
            return value;
        }
    }
}

/* ---- Operators ---- */

static smx_value read_prefixed(reader *r) {
    const smx_data_type *type = take_cast(r);
    char sign = *r->text;
    if (!type && take(r, "sizeof")) {
        if (!(type = take_cast(r))) type = read_unary(r).type;
        return smx_value_of_bits(&smx_unsigned_long, type->size);
    }
    if (!type && (!sign || !strchr("+-~!*&", sign))) return read_postfix(r);
    if (!type) take(r, (char[]){sign, '\0'});

    smx_value value = read_unary(r);
    if (r->skips) return value;
    if (!type && sign == '*') return target_of(r, value);
    if (!type && sign == '&') return address_of(r, &value, value.type);
    value = decayed(r, value);
    return type ? smx_convert(r->d, &value, type) : smx_apply(r->d, sign, &value);
}

static smx_value read_unary(reader *r) {
    enum { DEEPEST = 32 };
    if (r->depth++ == DEEPEST) smx_refuse(r->d, "the expression is too deep");
    smx_value value = read_prefixed(r);
    r->depth--;
    return value;
}

static smx_value repeat(reader *r, smx_value first, smx_value count) {
    smx_need(r->d, &first);
    int64_t number = smx_is_integer(count.type) ? (int64_t)smx_bits_of(r->d, &count) : 0;
    if (number < 1) smx_refuse(r->d, "the count after @ starts at 1");
    if (!first.is_in_memory) smx_refuse(r->d, "the value before @ is not in memory");
    smx_data_type array = {SMX_ARRAY, .size = number * first.type->size, .target = first.type,
                           .count = number};
    return smx_value_at(make_type(r, array), first.address);
}

/* Each sign comes before those that it begins with. */
static const struct binary {
    const char *sign;
    int precedence;
} binaries[] = {{"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6}, {"!=", 6},
                {"<<", 8}, {">>", 8}, {"<=", 7}, {">=", 7}, {"<", 7},  {">", 7},  {"@", 9},
                {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}, {0}};

static bool is_true(reader *r, smx_value value) {
    if (r->skips) return false;
    value = decayed(r, value);
    return smx_is_true(r->d, &value);
}

static smx_value read_binary(reader *r, int least) {
    for (smx_value left = read_unary(r);;) {
        const struct binary *b = binaries;
        while (b->sign && strncmp(r->text, b->sign, strlen(b->sign)) != 0)
            b++;
        if (!b->sign || b->precedence < least) return left;
        take(r, b->sign);

        bool skipped = r->skips, is_logical = b->precedence <= 2;
        bool is_settled = is_logical && is_true(r, left) == (*b->sign == '|');
        r->skips |= is_settled;
        smx_value right = read_binary(r, b->precedence + 1);
        if ((r->skips = skipped)) continue;
        if (is_logical) {
            left = smx_value_of_bits(&smx_bool, is_true(r, is_settled ? left : right));
        } else if (*b->sign == '@') {
            left = repeat(r, left, right);
        } else {
            left = decayed(r, left), right = decayed(r, right);
            left = smx_combine(r->d, b->sign, &left, &right);
        }
    }
}

static smx_value read_unless(reader *r, bool skips) {
    bool skipped = r->skips;
    r->skips |= skips;
    r->depth++;
    smx_value value = read_expression(r);
    r->depth--;
    r->skips = skipped;
    return value;
}

static smx_value read_expression(reader *r) {
    smx_value value = read_binary(r, 1);
    if (*r->text == '=') smx_refuse(r->d, "the debugger changes nothing; == compares");
    if (!take(r, "?")) return value;
    bool holds = is_true(r, value);
    smx_value yes = read_unless(r, !holds);
    expect(r, ":");
    smx_value no = read_unless(r, holds);
    return holds ? yes : no;
}

static smx_value read_all(reader *r) {
    smx_value value = read_expression(r);
    if (*r->text) refuse_text(r, "an operator");
    return value;
}

smx_value smx_evaluate(smx_debugger *d, const char *text, smx_made_types *types) {
    types->count = 0;
    return read_all(&(reader){d, text, types});
}

bool smx_holds(smx_debugger *d, const char *condition) {
    smx_made_types types;
    return is_true(&(reader){d, "", &types}, smx_evaluate(d, condition, &types));
}

void smx_check_syntax(smx_debugger *d, const char *text) {
    read_all(&(reader){d, text, &(smx_made_types){.count = 0}, .skips = true});
}
