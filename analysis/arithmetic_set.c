/* Reading and writing the arithmetics of a file, and their formats. */
#include "arithmetic_set.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* ---- Reading ---- */

static softmma_status refuse_at(session *s, const char *source, long line, const char *cause) {
    return REFUSE(s, SOFTMMA_INVALID, "%.700s:%ld: %s", source, line, cause);
}

static long line_of(const char *bytes, const char *at) {
    long line = 1;
    for (; bytes < at; bytes++)
        line += *bytes == '\n';
    return line;
}

/* The library takes a C string, so it would stop at a NUL and say nothing. */
static softmma_status check_is_text(session *s, const char *source, const char *bytes,
                                    size_t length) {
    if (length >= 6 && memcmp(bytes, "\x93NUMPY", 6) == 0)
        return refuse_at(s, source, 1, "this is a .npy file, not an arithmetic file");
    const char *nul = memchr(bytes, 0, length);
    if (nul)
        return refuse_at(s, source, line_of(bytes, nul),
                         "this is binary or UTF-16 data, not UTF-8 text");
    if (length <= ARITHMETIC_FILE_BYTES) return SOFTMMA_OK;
    return refuse_at(s, source, line_of(bytes, bytes + ARITHMETIC_FILE_BYTES),
                     "an arithmetic file is at most 1 MiB");
}

/* The library's message begins "line N: ". */
static softmma_status refuse_as_parser_did(session *s, const char *source) {
    char *cause;
    long line = strtol(softmma_last_error() + strlen("line "), &cause, 10);
    return refuse_at(s, source, line, cause + strlen(": "));
}

softmma_status arithmetic_set_parse(session *s, arithmetic_set *set, const char *source,
                                    const char *bytes, size_t length) {
    *set = (arithmetic_set){.source = source};
    ATTEMPT(check_is_text(s, source, bytes, length));
    char *text;
    ALLOCATE(s, text, (int64_t)length + 1);
    memcpy(text, bytes, length);

    size_t count;
    softmma_status status = softmma_arithmetic_parse(NULL, 0, &count, text);
    if (status == SOFTMMA_INVALID) return refuse_as_parser_did(s, source);
    ATTEMPT(status);
    ALLOCATE(s, set->at, (int64_t)count);
    set->at->size = sizeof *set->at;
    ATTEMPT(softmma_arithmetic_parse(set->at, count, &set->count, text));
    for (size_t i = 0; i < count; i++)
        ATTEMPT(softmma_arithmetic_check(&set->at[i]));
    return SOFTMMA_OK;
}

/* ---- Writing ---- */

static bool differ_in_inputs_alone(const softmma_arithmetic *x, softmma_arithmetic y) {
    y.a = x->a;
    y.b = x->b;
    return memcmp((const char *)x, (const char *)&y, sizeof y) == 0;
}

static softmma_status write_run(session *s, FILE *file, const softmma_arithmetic *first,
                                size_t count) {
    size_t length;
    char *text;
    ATTEMPT(softmma_arithmetic_print(NULL, 0, &length, first, count));
    ALLOCATE(s, text, (int64_t)length + 1);
    ATTEMPT(softmma_arithmetic_print(text, length + 1, &length, first, count));
    fputs(text, file);
    return SOFTMMA_OK;
}

/* Only neighbours share a section, because order decides which arithmetic is chosen. */
softmma_status arithmetic_set_write(session *s, FILE *file, const arithmetic_set *set) {
    for (size_t first = 0, end = 0; first < set->count; first = end) {
        while (end < set->count && differ_in_inputs_alone(&set->at[first], set->at[end]))
            end++;
        if (first) fputc('\n', file);
        ATTEMPT(write_run(s, file, &set->at[first], end - first));
    }
    return SOFTMMA_OK;
}

/* ---- Names and formats ---- */

bool is_called(const softmma_arithmetic *x, const char *name) {
    return name && strcasecmp(x->name, name) == 0;
}

bool arithmetic_set_has(const arithmetic_set *set, const char *name) {
    for (size_t i = 0; i < set->count; i++)
        if (is_called(&set->at[i], name)) return true;
    return false;
}

static bool takes(const arithmetic_set *set, softmma_format format) {
    for (size_t i = 0; i < set->count; i++)
        if (set->at[i].a == format || set->at[i].b == format) return true;
    return false;
}

/* None, unless the name is one whose encoding depends on the target. */
static softmma_format ocp_meaning(const char *name) {
    if (strcasecmp(name, "fp8") == 0) return SOFTMMA_E4M3;
    return strcasecmp(name, "bf8") == 0 ? SOFTMMA_E5M2 : SOFTMMA_NO_FORMAT;
}

softmma_status target_find_format(session *s, target where, const char *name,
                                  softmma_format *format) {
    softmma_format ocp = ocp_meaning(name), fnuz = other_encoding(ocp);
    if (!ocp || !(where.set || where.is_any)) return softmma_format_find(name, where.arch, format);
    if (where.is_any) return *format = ocp, SOFTMMA_OK;
    bool has_ocp = takes(where.set, ocp), has_fnuz = takes(where.set, fnuz);
    if (!has_ocp && !has_fnuz)
        return REFUSE(s, SOFTMMA_UNSUPPORTED, "%s has no arithmetic for %s", where.set->source,
                      name);
    if (has_ocp && has_fnuz)
        return REFUSE(s, SOFTMMA_INVALID, "%s has both encodings of %s; say %s or %s",
                      where.set->source, name, name_of(ocp), name_of(fnuz));
    *format = has_ocp ? ocp : fnuz;
    return SOFTMMA_OK;
}

softmma_format arithmetic_set_sole_format(const arithmetic_set *set, const char *name,
                                          softmma_operand operand) {
    bool by_name = arithmetic_set_has(set, name);
    softmma_format sole = SOFTMMA_NO_FORMAT;
    for (const softmma_arithmetic *x = set->at; x < set->at + set->count; x++) {
        if (by_name && !is_called(x, name)) continue;
        softmma_format format = operand == SOFTMMA_A ? x->a : x->b;
        if (sole && sole != format) return SOFTMMA_NO_FORMAT;
        sole = format;
    }
    return sole;
}
