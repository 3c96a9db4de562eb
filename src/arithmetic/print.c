/* Writing arithmetic files: every constant of the rule, each with a few words on what it means. */
#include "../convert.h"
#include "../status.h"
#include "check.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { VALUE_BYTES = 160 };

typedef struct writer {
    char *text;
    size_t bytes, length;
} writer;

__attribute__((format(printf, 2, 3))) static void append(writer *w, const char *format, ...) {
    bool has_room = w->length < w->bytes;
    va_list arguments;
    va_start(arguments, format);
    w->length += vsnprintf(has_room ? w->text + w->length : NULL,
                           has_room ? w->bytes - w->length : 0, format, arguments);
    va_end(arguments);
}

/* Input formats, a bit for each. */
typedef struct inputs {
    uint32_t a, b;
} inputs;

static bool has_default(const smm_key *key, const softmma_arithmetic *x) {
    softmma_arithmetic unset = *x;
    smm_key_set(key, &unset, 0);
    smm_arithmetic_complete(&unset);
    return smm_key_get(key, &unset) == smm_key_get(key, x);
}

static void append_formats(writer *w, uint32_t formats) {
    for (; formats; formats &= formats - 1)
        append(w, "%s%s", w->length ? " " : "", smm_format_name(__builtin_ctz(formats)));
}

static void append_value(writer *w, const smm_key *key, const softmma_arithmetic *x,
                         inputs formats) {
    int64_t value = smm_key_get(key, x);
    if (key->zero && has_default(key, x))
        append(w, "%s", key->zero);
    else if (key->offset == SMM_FIELD(a) || key->offset == SMM_FIELD(b))
        append_formats(w, key->offset == SMM_FIELD(a) ? formats.a : formats.b);
    else if (key->kind == SMM_KEY_FORMAT)
        append_formats(w, 1U << value);
    else if (key->kind == SMM_KEY_CHOICE)
        append(w, "%s", key->choices[value]);
    else
        append(w, key->kind == SMM_KEY_BITS ? "%" PRIx64 : "%" PRId64, value);
}

static void append_section(writer *w, const softmma_arithmetic *x, inputs formats) {
    append(w, "%sarithmetic %s\n", w->length ? "\n" : "", *x->name ? x->name : "unnamed");
    for (const smm_key *key = smm_keys; key < smm_keys + SMM_KEYS; key++) {
        bool of_scales = key->offset == SMM_FIELD(scale) || key->offset == SMM_FIELD(scale_block);
        if (!smm_key_applies(key, x->rule) || (of_scales && !x->scale)) continue;
        char value[VALUE_BYTES];
        append_value(&(writer){value, sizeof value}, key, x, formats);
        append(w, "%-17s %-15s # %s\n", key->word, value, key->meaning);
    }
}

/* The caller's, all of which have been checked. */
typedef struct list {
    const char *first;
    size_t stride, count;
    bool printed[SMM_FILE_ARITHMETICS];
} list;

static softmma_status read_item(softmma_arithmetic *x, const list *all, size_t i) {
    return smm_arithmetic_read(x, (const softmma_arithmetic *)(all->first + i * all->stride));
}

static bool differ_in_inputs_alone(const softmma_arithmetic *x, softmma_arithmetic y) {
    y.a = x->a;
    y.b = x->b;
    return smm_same_arithmetic(x, &y) && strcmp(x->name, y.name) == 0;
}

/* A section stands for every pair of its formats. So it takes the formats of B that go with this
 * A, and every A that has just those. */
static void append_with_its_like(writer *w, list *all, size_t first) {
    softmma_arithmetic x, other;
    read_item(&x, all, first);
    uint32_t b_with[SMM_FORMAT_END] = {0};
    for (size_t i = first; i < all->count; i++)
        if (!all->printed[i] && read_item(&other, all, i) == SOFTMMA_OK &&
            differ_in_inputs_alone(&x, other))
            b_with[other.a] |= 1U << other.b;

    inputs formats = {.b = b_with[x.a]};
    for (int a = 0; a < SMM_FORMAT_END; a++)
        formats.a |= (uint32_t)(b_with[a] == formats.b) << a;
    for (size_t i = first; i < all->count; i++)
        if (!all->printed[i] && read_item(&other, all, i) == SOFTMMA_OK)
            all->printed[i] = formats.a >> other.a & 1 && differ_in_inputs_alone(&x, other);
    append_section(w, &x, formats);
}

softmma_status softmma_arithmetic_print(char *text, size_t bytes, size_t *length,
                                        const softmma_arithmetic *arithmetics, size_t count) {
    if (bytes) SMM_REQUIRE(text);
    SMM_REQUIRE(length);
    SMM_REQUIRE(arithmetics);
    if (count < 1 || count > SMM_FILE_ARITHMETICS)
        return SMM_INVALID("%zu arithmetics is not from 1 to %d", count, SMM_FILE_ARITHMETICS);
    list all = {.first = (const char *)arithmetics, .stride = arithmetics->size, .count = count};
    for (size_t i = 0; i < count; i++)
        SMM_TRY(read_item(&(softmma_arithmetic){0}, &all, i));

    writer w = {text, bytes};
    for (size_t i = 0; i < count; i++)
        if (!all.printed[i]) append_with_its_like(&w, &all, i);
    *length = w.length;
    return SOFTMMA_OK;
}
