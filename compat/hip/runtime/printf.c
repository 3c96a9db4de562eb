#include "printf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD = 8 };

typedef struct reader {
    const char *at, *end;
} reader;

static bool take(reader *from, void *to, size_t size) {
    if ((size_t)(from->end - from->at) < size) return false;
    memcpy(to, from->at, size);
    from->at += size;
    return true;
}

/* NULL if it has no end. */
static const char *take_string(reader *from) {
    const char *text = from->at;
    size_t left = from->end - text, padded = strnlen(text, left) / WORD * WORD + WORD;
    if (padded > left) return NULL;
    from->at += padded;
    return text;
}

/* One conversion, rewritten so that its width and precision are arguments and its type is known. */
typedef struct conversion {
    char flags[8];
    int width, precision; /* a negative precision is none */
    int bits;             /* of an integer */
    char letter;
} conversion;

/* A number in the format, or a star for one in the arguments. */
static bool take_number(int *number, const char **format, reader *arguments) {
    if (**format != '*') {
        size_t digits = strspn(*format, "0123456789");
        *number = digits ? (int)strtol(*format, NULL, 10) : 0;
        *format += digits;
        return digits < 10;
    }
    ++*format;
    uint64_t word;
    if (!take(arguments, &word, WORD)) return false;
    *number = (int)word;
    return true;
}

static bool parse(conversion *c, const char **format, reader *arguments) {
    *c = (conversion){.precision = -1, .bits = 32};
    for (size_t count = 0; **format && strchr("-+ #0", **format); ++*format)
        if (!strchr(c->flags, **format)) c->flags[count++] = **format;
    if (!take_number(&c->width, format, arguments)) return false;
    if (**format == '.') {
        ++*format;
        if (!take_number(&c->precision, format, arguments)) return false;
    }
    for (; **format && strchr("hljztL", **format); ++*format)
        c->bits = **format != 'h' ? 64 : c->bits == 32 ? 16 : 8;
    c->letter = **format;
    if (c->letter) ++*format;
    return c->letter;
}

/* Returns the number of characters, or -1 if the format and the arguments do not agree. */
static int convert(FILE *out, const conversion *c, reader *arguments) {
    bool is_integer = strchr("diouxX", c->letter);
    char spec[sizeof c->flags + 8];
    snprintf(spec, sizeof spec, "%%%s*.*%s%c", c->flags, is_integer ? "ll" : "", c->letter);
    if (c->letter == 's') {
        const char *text = take_string(arguments);
        return text ? fprintf(out, spec, c->width, c->precision, text) : -1;
    }

    union {
        uint64_t bits;
        double real;
        void *pointer;
    } word;
    if (!take(arguments, &word, WORD)) return -1;
    if (is_integer) {
        int unused = 64 - c->bits;
        uint64_t high = word.bits << unused;
        if (strchr("di", c->letter))
            return fprintf(out, spec, c->width, c->precision, (long long)high >> unused);
        return fprintf(out, spec, c->width, c->precision, (unsigned long long)high >> unused);
    }
    if (strchr("aAeEfFgG", c->letter)) return fprintf(out, spec, c->width, c->precision, word.real);
    if (c->letter == 'c') return fprintf(out, spec, c->width, -1, (int)word.bits);
    if (c->letter == 'p') return fprintf(out, spec, c->width, -1, word.pointer);
    return c->letter == 'n' ? 0 : -1;
}

/* As on a card, the output ends at the first conversion that cannot be made. */
static int print(bool to_stderr, const char *format, reader arguments) {
    FILE *out = to_stderr ? stderr : stdout;
    int64_t total = 0;
    flockfile(out);
    while (*format) {
        size_t plain = strcspn(format, "%");
        total += (int64_t)fwrite(format, 1, plain, out);
        format += plain;
        if (!*format++) break;
        if (*format == '%') {
            total += fputc(*format++, out) != EOF;
            continue;
        }
        conversion c;
        int written = parse(&c, &format, &arguments) ? convert(out, &c, &arguments) : -1;
        if (written < 0) break;
        total += written;
    }
    funlockfile(out);
    return (int)total;
}

int smm_print_message(bool to_stderr, const char *bytes, size_t size) {
    reader arguments = {bytes, bytes + size};
    const char *format = take_string(&arguments);
    return format ? print(to_stderr, format, arguments) : -1;
}

/* The metadata has each as "0:0:HASH,FORMAT". */
static const char *format_of(uint64_t hash, const smx_object *object) {
    const char *entry;
    for (size_t i = 0; (entry = smx_object_printf_format(object, i)); i++) {
        char *rest;
        if (strncmp(entry, "0:0:", 4) != 0) continue;
        if (strtoull(entry + 4, &rest, 16) == hash && *rest == ',') return rest + 1;
    }
    return NULL;
}

/* A record begins with 32 bits: these two flags, and above them its whole size. */
enum { TO_STDERR = 1, HAS_HASH = 2, SIZE_SHIFT = 2 };

void smm_print_records(const char *bytes, size_t size, const smx_object *object) {
    reader records = {bytes, bytes + size};
    for (uint32_t control; take(&records, &control, sizeof control);) {
        size_t rest = (control >> SIZE_SHIFT) - sizeof control;
        if (rest > (size_t)(records.end - records.at)) return;
        reader record = {records.at, records.at + rest};
        records.at = record.end;

        uint64_t hash;
        const char *format = NULL;
        if (!(control & HAS_HASH))
            format = take_string(&record);
        else if (take(&record, &hash, sizeof hash))
            format = format_of(hash, object);
        if (format) print(control & TO_STDERR, format, record);
    }
}
