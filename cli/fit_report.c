#include "fit_report.h"

#include "analysis/json.h"
#include "analysis/modifiers.h"
#include "support/vectors.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *name_of(softmma_format format) {
    return softmma_format_describe(format)->name;
}

static exit_status write_case(FILE *file, const fit_record *record) {
    vector_header header;
    vector_case one;
    TRY(checked(vector_header_init(&header, &record->source->op, ORIGIN_UNSTATED)));
    fit_record_read(record, &one);
    vector_write_case(file, &header, &one);
    return EXIT_OK;
}

/* ---- Text ---- */

static void print_constants(FILE *file, const softmma_arithmetic *x) {
    char text[FIT_WORD_BYTES];
    fputs("  Its constants are:", file);
    for (int which = 0, listed = 0; which < FIT_CONSTANTS; which++) {
        if (!*constant_text(text, x, which)) continue;
        fprintf(file, "%s%s %s",
                listed % 3 ? ", "
                : listed   ? ",\n    "
                           : "\n    ",
                constant_word(which), text);
        listed++;
    }
    fputc('\n', file);
}

static exit_status print_counterexample(FILE *file, const fit_pool *pool) {
    const fit_record *record = pool->counterexample->record;
    const softmma_op_desc *op = &record->source->op;
    if (pool->saturating_misses == pool->misses)
        fputs("  Every miss is under clamp or fp16_ovfl, which may not saturate as we assume.\n",
              file);
    fprintf(file,
            "  The shortest counterexample is %s:%" PRId64 ", for which it gives %0*" PRIx64 ":\n",
            record->source->path, record->line, hex_digits(pool->x.d), pool->counterexample_result);
    fprintf(file, "instruction %s\n", op->instruction->name);
    char modifiers[MODIFIERS_TEXT_BYTES];
    if (*modifiers_format(modifiers, op)) fprintf(file, "modifiers %s\n", modifiers);
    return write_case(file, record);
}

static exit_status print_pool(FILE *file, const fit_pool *pool, int number) {
    if (pool->misses)
        fprintf(file,
                "Nothing was found that fits. Arithmetic %d is the nearest, and misses %" PRId64
                " of %" PRId64 " cases of:\n",
                number, pool->misses, pool->cases);
    else
        fprintf(file, "Arithmetic %d gives all %" PRId64 " cases of:\n", number, pool->cases);
    fit_print_kinds(file, "    ", pool);
    fit_print_words(file, "  ", pool);
    fit_print_open(file, "  ", pool);
    if (!pool->misses) return EXIT_OK;
    print_constants(file, &pool->x);
    return print_counterexample(file, pool);
}

exit_status fit_report_text(FILE *file, const fit_result *result, const char *written) {
    for (int i = 0; i < result->pool_count; i++) {
        TRY(print_pool(file, &result->pools[i], i + 1));
        fputc('\n', file);
    }
    fprintf(file, "%" PRId64 " cases explained, %" PRId64 " not", result->cases - result->misses,
            result->misses);
    if (written)
        fprintf(file, "; wrote %s%s", written, result->misses ? ", which is not a fit" : "");
    if (!written && result->misses) fputs("; wrote no file (--nearest writes one)", file);
    fputc('\n', file);
    return EXIT_OK;
}

/* ---- JSON ---- */

static void json_kinds(json *out, const fit_pool *pool) {
    json_begin_array(out, "instructions");
    for (int i = 0; i < pool->kind_count; i++) {
        const fit_kind *kind = pool->kinds[i];
        json_begin_object(out, NULL);
        json_string(out, "instruction", kind->instruction->name);
        json_string(out, "a", name_of(kind->shape.a));
        json_string(out, "b", name_of(kind->shape.b));
        json_string(out, "d", name_of(kind->shape.d));
        json_integer(out, "cases", kind->count);
        json_end_object(out);
    }
    json_end_array(out);
}

static void json_constants(json *out, const fit_pool *pool) {
    char text[FIT_WORD_BYTES];
    json_begin_object(out, "constants");
    for (int which = 0; which < FIT_CONSTANTS; which++)
        if (*constant_text(text, &pool->x, which)) json_string(out, constant_word(which), text);
    json_end_object(out);
    json_begin_array(out, "open");
    for (const open_constant *open = pool->open; open < pool->open + pool->open_count; open++) {
        json_begin_object(out, NULL);
        json_string(out, "constant", constant_word(open->which));
        json_string(out, "values", open->values);
        json_bool(out, "matters", open->matters);
        json_end_object(out);
    }
    json_end_array(out);
}

static exit_status json_counterexample(json *out, const fit_pool *pool) {
    const fit_record *record = pool->counterexample->record;
    char *line = NULL, modifiers[MODIFIERS_TEXT_BYTES];
    size_t length = 0;
    FILE *text = open_memstream(&line, &length);
    if (!text) return NO_MEMORY("a counterexample");
    exit_status status = write_case(text, record);
    if (fclose(text) != 0 || !line) status = NO_MEMORY("a counterexample");
    if (status == EXIT_OK) {
        line[length - 1] = 0;
        json_begin_object(out, "counterexample");
        json_string(out, "file", record->source->path);
        json_integer(out, "line", record->line);
        json_string(out, "instruction", record->source->op.instruction->name);
        json_string(out, "modifiers", modifiers_format(modifiers, &record->source->op));
        json_string(out, "case", line);
        json_bits(out, "got", pool->counterexample_result, hex_digits(pool->x.d));
        json_end_object(out);
    }
    free(line);
    return status;
}

exit_status fit_report_json(FILE *file, const fit_result *result, const char *written) {
    json out = {file};
    json_begin_object(&out, NULL);
    json_bool(&out, "fits", !result->misses);
    json_integer(&out, "cases", result->cases);
    json_integer(&out, "misses", result->misses);
    json_string(&out, "file", written);
    json_begin_array(&out, "arithmetics");
    for (const fit_pool *pool = result->pools; pool < result->pools + result->pool_count; pool++) {
        json_begin_object(&out, NULL);
        json_integer(&out, "cases", pool->cases);
        json_integer(&out, "misses", pool->misses);
        json_string(&out, "built_in", pool->known ? pool->known->x.name : NULL);
        json_kinds(&out, pool);
        json_constants(&out, pool);
        if (pool->misses)
            TRY(json_counterexample(&out, pool));
        else
            json_string(&out, "counterexample", NULL);
        json_end_object(&out);
    }
    json_end_array(&out);
    json_end_object(&out);
    return EXIT_OK;
}
