#include "case.h"

#include "modifiers.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

softmma_status vector_header_init(vector_header *header, const softmma_op_desc *op,
                                  vector_origin origin) {
    softmma_op *made;
    softmma_status status = softmma_op_create(&made, NULL, op);
    if (status != SOFTMMA_OK) return status;
    *header = (vector_header){*op,
                              origin,
                              softmma_op_layout(made, SOFTMMA_A)->format,
                              softmma_op_layout(made, SOFTMMA_B)->format,
                              softmma_op_layout(made, SOFTMMA_D)->format,
                              softmma_op_evidence(made)};
    softmma_op_destroy(made);
    return SOFTMMA_OK;
}

bool vector_case_accepts(const vector_case *one, const vector_header *header, uint64_t result) {
    return one->any_nan ? isnan(softmma_decode(header->d, result)) : result == one->d;
}

int hex_digits(softmma_format format) {
    return (softmma_format_describe(format)->bits + 3) / 4;
}

void vector_write_comment(FILE *file, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char *rest;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
        fprintf(file, "# %s\n", line);
}

void vector_write_header(FILE *file, const vector_header *header) {
    const softmma_instruction *instruction = header->op.instruction;
    fprintf(file, "arch %s\ninstruction %s\n", instruction->arch->name, instruction->name);
    char modifiers[MODIFIERS_TEXT_BYTES];
    if (*modifiers_format(modifiers, &header->op)) fprintf(file, "modifiers %s\n", modifiers);
    if (header->origin)
        fprintf(file, "origin %s\n", header->origin == ORIGIN_SILICON ? "silicon" : "model");
}

static void write_field(FILE *file, const char *lead, const uint64_t *values, int count,
                        int digits) {
    fputs(lead, file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%0*" PRIx64, i ? " " : "", digits, values[i]);
}

void vector_write_case(FILE *file, const vector_header *header, const vector_case *one) {
    int k = header->op.instruction->k;
    write_field(file, "", one->a, k, hex_digits(header->a));
    write_field(file, " | ", one->b, k, hex_digits(header->b));
    write_field(file, " | ", &one->c, 1, hex_digits(header->d));
    if (one->any_nan)
        fputs(" | nan", file);
    else
        write_field(file, " | ", &one->d, 1, hex_digits(header->d));

    if (one->has_index) write_field(file, " | index ", one->index, k / 2, 1);
    if (header->op.instruction->modifiers & SOFTMMA_HAS_SCALES) {
        write_field(file, " | scale_a ", one->scale_a, scales_of(header->op.instruction), 2);
        write_field(file, " | scale_b ", one->scale_b, scales_of(header->op.instruction), 2);
    }
    fputc('\n', file);
}
