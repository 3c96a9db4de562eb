/* Reading arithmetic files. Each line is a word and its value, and "arithmetic NAME" begins a
 * section. */
#include "../convert.h"
#include "../status.h"
#include "check.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LINE_BYTES = 256, MAX_TEXT_BYTES = 1 << 20 };

#define BLANKS " \t\r\f\v"

typedef struct entry {
    softmma_arithmetic x;
    int line; /* on which its section begins */
} entry;

typedef struct reader {
    int line;
    entry *entries; /* room for SMM_FILE_ARITHMETICS */
    size_t count;

    /* The section in hand. */
    int first_line; /* 0 before the first */
    softmma_arithmetic section;
    uint32_t a_formats, b_formats; /* a bit for each */
    int key_lines[SMM_KEYS];
} reader;

static softmma_status at_line(int line, softmma_status status) {
    return status == SOFTMMA_OK ? status : SMM_INVALID("line %d: %s", line, softmma_last_error());
}

/* ---- Values ---- */

static softmma_status read_choice(const smm_key *key, const char *word, int64_t *value) {
    for (*value = key->least; *value <= key->most; ++*value)
        if (strcasecmp(word, key->choices[*value]) == 0) return SOFTMMA_OK;
    char choices[SMM_CHOICES_BYTES];
    return SMM_INVALID("%s must be %s, not '%.40s'", key->word, smm_key_choices(choices, key),
                       word);
}

static softmma_status read_number(const smm_key *key, const char *word, int64_t *value) {
    bool is_bits = key->kind == SMM_KEY_BITS;
    char *end;
    errno = 0;
    *value = is_bits ? (int64_t)strtoull(word, &end, 16) : strtoll(word, &end, 10);
    if (*end || errno || (is_bits ? *word == '-' : *value != (int32_t)*value))
        return SMM_INVALID("%s must be %s%s%s, not '%.40s'", key->word,
                           is_bits ? "hexadecimal bits" : "a whole number", key->zero ? " or " : "",
                           key->zero ? key->zero : "", word);
    /* In C that would ask for the default. */
    if (*value == 0) return SMM_INVALID("%s cannot be 0", key->word);
    return SOFTMMA_OK;
}

static softmma_status read_value(const smm_key *key, const char *word, int64_t *value) {
    *value = 0;
    if (key->zero && strcasecmp(word, key->zero) == 0) return SOFTMMA_OK;
    if (key->kind == SMM_KEY_CHOICE) return read_choice(key, word, value);
    if (key->kind != SMM_KEY_FORMAT) return read_number(key, word, value);
    softmma_format format;
    SMM_TRY(softmma_format_find(word, NULL, &format));
    *value = format;
    return SOFTMMA_OK;
}

/* ---- Sections ---- */

/* Nothing could choose the later of two that have the same name and formats. */
static softmma_status check_is_reachable(const reader *r, const softmma_arithmetic *x) {
    for (const entry *e = r->entries; e < r->entries + r->count; e++)
        if (e->x.a == x->a && e->x.b == x->b && e->x.d == x->d && e->x.scale == x->scale &&
            e->x.scale_block == x->scale_block && strcasecmp(e->x.name, x->name) == 0 &&
            !smm_same_arithmetic(&e->x, x))
            return SMM_INVALID("line %d has another %s for %s by %s; rename or remove one", e->line,
                               x->name, smm_format_name(x->a), smm_format_name(x->b));
    return SOFTMMA_OK;
}

static softmma_status add_arithmetic(reader *r, softmma_format a, softmma_format b) {
    softmma_arithmetic x = r->section;
    x.a = a;
    x.b = b;
    const smm_key *blamed;
    softmma_status status = smm_arithmetic_check(&x, &blamed);
    int line = blamed ? r->key_lines[blamed - smm_keys] : 0;
    SMM_TRY(at_line(line ? line : r->first_line, status));
    SMM_TRY(at_line(r->first_line, check_is_reachable(r, &x)));
    if (r->count == SMM_FILE_ARITHMETICS)
        return at_line(r->first_line,
                       SMM_INVALID("a file holds at most %d arithmetics, counting each pair of "
                                   "formats",
                                   SMM_FILE_ARITHMETICS));
    r->entries[r->count++] = (entry){x, r->first_line};
    return SOFTMMA_OK;
}

static softmma_status end_section(reader *r) {
    for (const smm_key *key = smm_keys; key < smm_keys + SMM_KEYS; key++) {
        bool is_needed =
            key == smm_keys || (key->required && smm_key_applies(key, r->section.rule));
        if (is_needed && !r->key_lines[key - smm_keys])
            return at_line(r->first_line,
                           SMM_INVALID("this arithmetic has no line for '%s'", key->word));
    }
    for (uint32_t a = r->a_formats; a; a &= a - 1)
        for (uint32_t b = r->b_formats; b; b &= b - 1)
            SMM_TRY(add_arithmetic(r, __builtin_ctz(a), __builtin_ctz(b)));
    return SOFTMMA_OK;
}

static softmma_status begin_section(reader *r, char **rest) {
    const char *name = strtok_r(NULL, BLANKS, rest);
    if (!name || strtok_r(NULL, BLANKS, rest) || strlen(name) >= SOFTMMA_NAME_BYTES)
        return SMM_INVALID("'arithmetic' takes one name, of at most %d characters",
                           SOFTMMA_NAME_BYTES - 1);
    r->first_line = r->line;
    r->section = (softmma_arithmetic){0};
    memcpy(r->section.name, name, strlen(name) + 1);
    r->a_formats = r->b_formats = 0;
    memset(r->key_lines, 0, sizeof r->key_lines);
    return SOFTMMA_OK;
}

/* ---- Lines ---- */

static softmma_status read_constant(reader *r, const char *word, char **rest) {
    const smm_key *key = smm_keys;
    while (key < smm_keys + SMM_KEYS && strcasecmp(word, key->word) != 0)
        key++;
    if (!r->first_line)
        return SMM_INVALID("an arithmetic file begins with 'arithmetic NAME', not '%.40s'", word);
    if (key == smm_keys + SMM_KEYS)
        return SMM_INVALID("an arithmetic has no constant '%.40s'", word);
    int *line = &r->key_lines[key - smm_keys];
    if (*line) return SMM_INVALID("%s was given on line %d already", key->word, *line);
    *line = r->line;

    uint32_t *formats = key->offset == SMM_FIELD(a)   ? &r->a_formats
                        : key->offset == SMM_FIELD(b) ? &r->b_formats
                                                      : NULL;
    int values = 0;
    for (; (word = strtok_r(NULL, BLANKS, rest)); values++) {
        int64_t value;
        if (values && !formats)
            return SMM_INVALID("%s takes one value; a comment begins with #", key->word);
        SMM_TRY(read_value(key, word, &value));
        smm_key_set(key, &r->section, value);
        if (formats) *formats |= 1U << value;
    }
    return values ? SOFTMMA_OK : SMM_INVALID("%s has no value", key->word);
}

static softmma_status read_line(reader *r, const char *text) {
    char line[LINE_BYTES] = "", *rest;
    size_t length = strcspn(text, "#\n");
    if (length >= sizeof line)
        return at_line(r->line, SMM_INVALID("it is over %d bytes long", LINE_BYTES - 1));
    const char *word = strtok_r(memcpy(line, text, length), BLANKS, &rest);
    if (!word) return SOFTMMA_OK;
    if (strcasecmp(word, "arithmetic") != 0) return at_line(r->line, read_constant(r, word, &rest));
    if (r->first_line) SMM_TRY(end_section(r));
    return at_line(r->line, begin_section(r, &rest));
}

static softmma_status read_text(reader *r, const char *text) {
    for (r->line = 1;; r->line++, text++) {
        /* Files that were joined have a byte-order mark each. */
        if (strncmp(text, "\xef\xbb\xbf", 3) == 0) text += 3;
        SMM_TRY(read_line(r, text));
        if (!(text = strchr(text, '\n'))) break;
    }
    return r->first_line ? end_section(r) : at_line(1, SMM_INVALID("there is no arithmetic"));
}

static void write_list(softmma_arithmetic *list, size_t capacity, const reader *r) {
    size_t stride = list->size;
    for (size_t i = 0; i < r->count && i < capacity; i++) {
        softmma_arithmetic *to = memset((char *)list + i * stride, 0, stride);
        to->size = stride;
        smm_arithmetic_write(to, &r->entries[i].x);
    }
}

softmma_status softmma_arithmetic_parse(softmma_arithmetic *list, size_t capacity, size_t *count,
                                        const char *text) {
    SMM_REQUIRE(count);
    SMM_REQUIRE(text);
    if (capacity) SMM_TRY(smm_arithmetic_has_room(list));
    if (strnlen(text, MAX_TEXT_BYTES + 1) > MAX_TEXT_BYTES)
        return SMM_INVALID("an arithmetic file is at most 1 MiB");

    reader r = {.entries = malloc(SMM_FILE_ARITHMETICS * sizeof *r.entries)};
    if (!r.entries) return SMM_NO_MEMORY("the arithmetics");
    softmma_status status = read_text(&r, text);
    if (status == SOFTMMA_OK) {
        *count = r.count;
        if (capacity) write_list(list, capacity, &r);
    }
    free(r.entries);
    return status;
}
