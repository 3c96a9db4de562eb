/* Reading vector files. */
#include "analysis/modifiers.h"
#include "files.h"
#include "vectors.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 128 };

static const char SPACE[] = " \t\v\f";
static const char UTF8_MARK[] = "\xef\xbb\xbf";

typedef struct reader {
    FILE *file;
    const char *path;
    bool ignores_arch;
    int64_t line;
    char text[VECTOR_MAX_LINE + 1];

    /* What the header lines have said so far. They are resolved at the next case. */
    const softmma_arch *arch;
    char instruction[NAME_BYTES];
    softmma_op_desc op;
    vector_origin origin;
    int64_t instruction_line, modifiers_line;
    bool modifiers_await_instruction; /* they came first in their header */
    bool header_names_instruction;
    bool in_header;

    vector_header header;
    vector_case one;
} reader;

__attribute__((format(printf, 2, 3))) static exit_status refuse(const reader *r, const char *format,
                                                                ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return BAD_INPUT("%s:%" PRId64 ": %s", r->path, r->line, cause);
}

/* ---- Lines and words ---- */

/* The next byte, with CR and CRLF read as LF. */
static int next_byte(FILE *file) {
    int byte = getc_unlocked(file);
    if (byte != '\r') return byte;
    byte = getc_unlocked(file);
    if (byte != '\n') ungetc(byte, file);
    return '\n';
}

/* Reads a line in lower case, without its comment. */
static exit_status read_line(reader *r) {
    r->line++;
    size_t length = 0;
    for (int byte; (byte = next_byte(r->file)) != '\n' && byte != EOF;) {
        if (byte == 0) return refuse(r, "this is binary or UTF-16 data, not UTF-8 text");
        if (length == VECTOR_MAX_LINE)
            return refuse(r, "the line is longer than the limit of %d bytes", VECTOR_MAX_LINE);
        r->text[length++] = (char)tolower(byte);
    }
    r->text[length] = 0;
    r->text[strcspn(r->text, "#")] = 0;
    if (strncmp(r->text, UTF8_MARK, strlen(UTF8_MARK)) == 0)
        memset(r->text, ' ', strlen(UTF8_MARK));
    return ferror(r->file) ? file_error("read", r->path) : EXIT_OK;
}

/* Cuts *text at the first of `ends`, returns what came before, and leaves the rest in *text. */
static char *cut(char **text, const char *ends) {
    char *start = *text, *end = start + strcspn(start, ends);
    *text = *end ? end + 1 : end;
    *end = 0;
    return start;
}

/* "" after the last. */
static char *next_word(char **text) {
    *text += strspn(*text, SPACE);
    return cut(text, SPACE);
}

static char *trimmed(char *text) {
    text += strspn(text, SPACE);
    for (size_t length = strlen(text); length && strchr(SPACE, text[length - 1]); length--)
        text[length - 1] = 0;
    return text;
}

/* ---- Headers ---- */

/* Modifiers belong to one instruction, so files can be joined end to end. */
static void set_instruction(reader *r, const char *name) {
    snprintf(r->instruction, sizeof r->instruction, "%s", name);
    r->instruction_line = r->line;
    if (!r->modifiers_await_instruction) r->op = (softmma_op_desc){0};
    r->modifiers_await_instruction = false;
    r->header_names_instruction = true;
}

static exit_status set_modifiers(reader *r, char *words) {
    r->op = (softmma_op_desc){0};
    r->modifiers_line = r->line;
    r->modifiers_await_instruction = !r->header_names_instruction;
    for (const char *word; *(word = next_word(&words));)
        if (!modifier_parse(&r->op, word)) return refuse(r, "unknown modifier '%.40s'", word);
    return EXIT_OK;
}

static exit_status set_origin(reader *r, const char *name) {
    if (strcmp(name, "silicon") == 0)
        r->origin = ORIGIN_SILICON;
    else if (strcmp(name, "model") == 0)
        r->origin = ORIGIN_MODEL;
    else
        return refuse(r, "the origin is silicon or model, not '%.40s'", name);
    return EXIT_OK;
}

static exit_status read_header_line(reader *r, char *text) {
    const char *key = next_word(&text);
    if (!*key) return EXIT_OK;
    r->in_header = true;
    char *value = trimmed(text);
    if (strcmp(key, "arch") == 0)
        return r->ignores_arch ? EXIT_OK
                               : checked_at(r->path, r->line, softmma_arch_find(value, &r->arch));
    if (strcmp(key, "modifiers") == 0) return set_modifiers(r, value);
    if (strcmp(key, "origin") == 0) return set_origin(r, value);
    if (strcmp(key, "instruction") != 0)
        return refuse(r,
                      "'%.40s' begins neither a header line (arch, instruction, modifiers, "
                      "origin) nor a case (A | B | c | d)",
                      key);
    set_instruction(r, value);
    return EXIT_OK;
}

/* The first architecture that has the instruction and takes its modifiers, or else the last that
 * has the instruction, which then says what is wrong with them. */
static const softmma_arch *arch_by_mnemonic(const reader *r) {
    const softmma_arch *arch, *found = NULL;
    softmma_op_desc op = r->op;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++) {
        if (softmma_instruction_find(arch->name, r->instruction, &op.instruction) != SOFTMMA_OK)
            continue;
        found = arch;
        if (vector_header_init(&(vector_header){0}, &op, r->origin) == SOFTMMA_OK) break;
    }
    return found;
}

static exit_status resolve_header(reader *r) {
    bool lacks_arch = !r->arch && !r->ignores_arch;
    if (lacks_arch || !r->instruction_line)
        return refuse(r, "a case needs an '%s' line above it", lacks_arch ? "arch" : "instruction");
    r->in_header = r->header_names_instruction = r->modifiers_await_instruction = false;
    r->op.size = sizeof r->op;
    if (r->ignores_arch && !(r->arch = arch_by_mnemonic(r)))
        return BAD_INPUT("%s:%" PRId64
                         ": no architecture has an instruction '%s'; name one with the "
                         "same formats and k",
                         r->path, r->instruction_line, r->instruction);
    TRY(checked_at(r->path, r->instruction_line,
                   softmma_instruction_find(r->arch->name, r->instruction, &r->op.instruction)));
    return checked_at(r->path, r->modifiers_line,
                      vector_header_init(&r->header, &r->op, r->origin));
}

/* ---- Cases ---- */

static exit_status read_pattern(const reader *r, const char *word, const char *name, int bits,
                                uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(word, &end, 16);
    if (!isxdigit((unsigned char)*word) || *end)
        return refuse(r, "'%.40s' in %s is not a hexadecimal bit pattern", word, name);
    if (errno || (bits < 64 && *value >> bits))
        return refuse(r, "%.40s does not fit the %d bits of %s", word, bits, name);
    return EXIT_OK;
}

static exit_status read_field(const reader *r, char *text, const char *name, int bits,
                              uint64_t *values, int count) {
    int found = 0;
    for (const char *word; *(word = next_word(&text)); found++)
        if (found < count) TRY(read_pattern(r, word, name, bits, &values[found]));
    if (found != count)
        return refuse(r, "%s has %d value%s, but %s takes %d", name, found, found == 1 ? "" : "s",
                      r->op.instruction->name, count);
    return EXIT_OK;
}

static int bits_of(softmma_format format) {
    return softmma_format_describe(format)->bits;
}

static exit_status read_result(reader *r, char *text) {
    r->one.d = 0;
    r->one.any_nan = strcmp(trimmed(text), "nan") == 0;
    if (!r->one.any_nan) return read_field(r, text, "d", bits_of(r->header.d), &r->one.d, 1);
    if (softmma_format_describe(r->header.d)->kind == SOFTMMA_FLOATING) return EXIT_OK;
    return refuse(r, "d is nan, but %s gives integers", r->op.instruction->name);
}

static exit_status read_named_field(reader *r, char *text) {
    const softmma_instruction *instruction = r->op.instruction;
    const char *name = next_word(&text);
    int scales = scales_of(instruction);
    if (instruction->modifiers & SOFTMMA_HAS_INDEX && strcmp(name, "index") == 0) {
        r->one.has_index = true;
        return read_field(r, text, name, 2, r->one.index, instruction->k / 2);
    }
    if (instruction->modifiers & SOFTMMA_HAS_SCALES) {
        if (strcmp(name, "scale_a") == 0)
            return read_field(r, text, name, 8, r->one.scale_a, scales);
        if (strcmp(name, "scale_b") == 0)
            return read_field(r, text, name, 8, r->one.scale_b, scales);
    }
    return refuse(r, "%s takes no field '%.40s' after d", instruction->name, name);
}

static exit_status read_case(reader *r, char *text) {
    vector_case *one = &r->one;
    int k = r->op.instruction->k;
    TRY(read_field(r, cut(&text, "|"), "A", bits_of(r->header.a), one->a, k));
    TRY(read_field(r, cut(&text, "|"), "B", bits_of(r->header.b), one->b, k));
    TRY(read_field(r, cut(&text, "|"), "c", bits_of(r->header.d), &one->c, 1));
    TRY(read_result(r, cut(&text, "|")));

    one->has_index = false;
    for (int s = 0; s < scales_of(r->op.instruction); s++)
        one->scale_a[s] = one->scale_b[s] = scale_one_of(r->op.instruction);
    while (*(text = trimmed(text)))
        TRY(read_named_field(r, cut(&text, "|")));
    return EXIT_OK;
}

static exit_status read_all(reader *r, vector_visitor *visit, void *user) {
    r->in_header = true;
    while (!feof(r->file)) {
        TRY(read_line(r));
        if (!strchr(r->text, '|')) {
            TRY(read_header_line(r, r->text));
            continue;
        }
        bool new_header = r->in_header;
        if (new_header) TRY(resolve_header(r));
        TRY(read_case(r, r->text));
        TRY(visit(user, &r->header, new_header, &r->one, r->line));
    }
    return EXIT_OK;
}

static exit_status open_and_read(reader *r, vector_visitor *visit, void *user) {
    TRY(input_open(&r->file, r->path));
    exit_status status = read_all(r, visit, user);
    input_close(r->file);
    return status;
}

exit_status vectors_read_file(FILE *file, const char *path, vector_visitor *visit, void *user) {
    return read_all(&(reader){.file = file, .path = path}, visit, user);
}

exit_status vectors_read(const char *path, vector_visitor *visit, void *user) {
    return open_and_read(&(reader){.path = path}, visit, user);
}

exit_status vectors_read_any_arch(const char *path, vector_visitor *visit, void *user) {
    return open_and_read(&(reader){.path = path, .ignores_arch = true}, visit, user);
}
