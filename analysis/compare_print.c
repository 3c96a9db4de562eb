/* A comparison as text and as JSON. */
#include "assumption.h"
#include "compare.h"
#include "json.h"

#include <inttypes.h>

const char *evidence_of_result(const arch_result *r) {
    return r->instruction ? softmma_evidence_name(r->instruction->evidence) : "none";
}

static void print_origin(FILE *file, const arch_result *r, text_writer *write) {
    if (r->instruction) {
        assumption basis = assumption_of(r->instruction, "");
        if (*basis.words) fprintf(file, "%s is assumed: %s.\n", r->label, basis.words);
    } else if (r->where.set->is_file) {
        fprintf(file, "%s is the arithmetic in ", r->label);
        write(r->where.set->source, file);
        fputs(".\n", file);
    }
}

void comparison_print_notes(FILE *file, const comparison *c, const arch_result *r,
                            text_writer *write) {
    const char *arch = r->label;
    print_origin(file, r, write);
    if (r->inputs.recoded)
        fprintf(file, "%s has the other fp8 encoding, which changes %" PRId64 " inputs.\n", arch,
                r->inputs.recoded);
    if (r->inputs.out_of_range)
        fprintf(file, "On %s, %" PRId64 " inputs are beyond their format's range, and %s.\n", arch,
                r->inputs.out_of_range, c->saturates ? "saturate" : "are lost");
    if (r->inputs.vanished)
        fprintf(file, "On %s, %" PRId64 " inputs are too small for their format, and are lost.\n",
                arch, r->inputs.vanished);
    if (r->inputs.zero_signs)
        fprintf(file,
                "%s has no -0 in fp8, so %" PRId64 " inputs become +0; -0's byte is its NaN.\n",
                arch, r->inputs.zero_signs);
}

/* Where the architectures have different encodings, the name of both. */
static const char *shared_name(softmma_format format, bool differs) {
    if (!differs || other_encoding(format) == format) return name_of(format);
    return softmma_format_describe(format)->exponent_bits == 4 ? "fp8" : "bf8";
}

void comparison_print_title(FILE *file, const comparison *c, const char *times) {
    const softmma_gemm_desc *p = &c->product;
    bool a_differs = false, b_differs = false, d_differs = false;
    for (const arch_result *r = c->archs; r < c->archs + c->count; r++) {
        a_differs |= r->a != c->archs->a;
        b_differs |= r->b != c->archs->b;
        d_differs |= r->d.format != c->archs->d.format;
    }
    if (c->batch.count) fprintf(file, "%" PRId64 " of ", p->batch);
    fprintf(file, "%" PRId64 " %s %" PRId64 " %s %" PRId64 ", %s by %s into %s", p->m, times, p->n,
            times, p->k, shared_name(p->a.format, a_differs), shared_name(p->b.format, b_differs),
            shared_name(p->d.format, d_differs));
}

static int width_of(const arch_result *r) {
    return strlen(r->label) > 8 ? (int)strlen(r->label) : 8;
}

static int widest_label(const comparison *c) {
    int widest = 0;
    for (const arch_result *r = c->archs; r < c->archs + c->count; r++)
        if (width_of(r) > widest) widest = width_of(r);
    return widest;
}

static void print_errors(FILE *file, const comparison *c) {
    int width = widest_label(c);
    fprintf(file, "%-*s %9s %36s %15s\n", width + 11, "", "correctly", "error in ULPs", "flushed");
    fprintf(file, "%-*s %-10s %9s %8s %8s %8s %9s %7s %7s %9s\n", width, "arch", "evidence",
            "rounded", "median", "99%", "worst", "bias", "inputs", "outputs", "overflows");
    for (const arch_result *r = c->archs; r < c->archs + c->count; r++)
        fprintf(file,
                "%-*s %-10s %8.1f%% %8.3g %8.3g %8.3g %+9.3g %7" PRId64 " %7" PRId64 " %9" PRId64
                "\n",
                width, r->label, evidence_of_result(r), comparison_share(c, r->correctly_rounded),
                r->median_error, r->p99_error, fabs(r->worst_error), r->bias, r->flushed_inputs,
                r->flushed_outputs, r->overflows);
    for (const arch_result *r = c->archs; r < c->archs + c->count; r++)
        comparison_print_notes(file, c, r, fputs);
}

static void print_equal_bits(FILE *file, const comparison *c) {
    int width = widest_label(c) + 2;
    fprintf(file, "\n%-*s", width, "equal bits");
    for (int j = 0; j < c->count - 1; j++)
        fprintf(file, " %8s", c->archs[j].label);
    for (int i = 1; i < c->count; i++) {
        fprintf(file, "\n%-*s", width, c->archs[i].label);
        for (int j = 0; j < i; j++)
            fprintf(file, " %*.1f%%", width_of(&c->archs[j]) - 1,
                    comparison_share(c, c->archs[i].equal[j]));
    }
    fputc('\n', file);
}

void comparison_print(FILE *file, const comparison *c) {
    comparison_print_title(file, c, "x");
    fputs(", against the exact product\n\n", file);
    print_errors(file, c);
    if (c->count > 1) print_equal_bits(file, c);
    const arch_result *r = comparison_worst(c);
    fprintf(file, "\nThe worst element is D[%s] on %s.\n",
            spell_index(index_of_element(c->batch, r->worst)).text, r->label);
    if (r->worst_command) fprintf(file, "  %s\n", r->worst_command);
}

static void write_worst(json *out, const comparison *c, const arch_result *r) {
    json_begin_object(out, "worst");
    json_string(out, "name", r->label);
    json_string(out, "arch", r->where.arch);
    json_axes(out, "batch", index_in(c->batch, r->worst.batch));
    json_integer(out, "row", r->worst.row);
    json_integer(out, "col", r->worst.col);
    json_number(out, "error_ulps", r->worst_error);
    json_string(out, "command", r->worst_command);
    json_end_object(out);
}

static void write_origin(json *out, const arch_result *r) {
    const softmma_instruction *x = r->instruction;
    json_string(out, "name", r->label);
    json_string(out, "arch", r->where.arch);
    json_string(out, "instruction", x ? x->name : NULL);
    json_string(out, "arithmetic", x ? x->arithmetic : r->arithmetic->name);
    json_string(out, "file", !x && r->where.set->is_file ? r->where.set->source : NULL);
    json_string(out, "evidence", x ? softmma_evidence_name(x->evidence) : NULL);
    json_string(out, "borrowed_from", x && x->borrowed_from ? x->borrowed_from->name : NULL);
}

static void write_arch(json *out, const comparison *c, const arch_result *r) {
    double outputs = (double)comparison_outputs(c);
    json_begin_object(out, NULL);
    write_origin(out, r);
    json_string(out, "a", name_of(r->a));
    json_string(out, "b", name_of(r->b));
    json_string(out, "d", name_of(r->d.format));
    json_number(out, "correctly_rounded", (double)r->correctly_rounded / outputs);
    json_number(out, "median_ulps", r->median_error);
    json_number(out, "p99_ulps", r->p99_error);
    json_number(out, "max_ulps", fabs(r->worst_error));
    json_number(out, "bias_ulps", r->bias);
    json_integer(out, "flushed_inputs", r->flushed_inputs);
    json_integer(out, "flushed_outputs", r->flushed_outputs);
    json_integer(out, "overflows", r->overflows);
    json_integer(out, "recoded_inputs", r->inputs.recoded);
    json_integer(out, "overflowed_inputs", r->inputs.out_of_range);
    json_integer(out, "vanished_inputs", r->inputs.vanished);
    json_integer(out, "unsigned_zeros", r->inputs.zero_signs);
    json_begin_object(out, "equal_bits");
    for (int j = 0; j < c->count; j++)
        json_number(out, c->archs[j].label, (double)r->equal[j] / outputs);
    json_end_object(out);
    write_worst(out, c, r);
    json_end_object(out);
}

void comparison_write_json(FILE *file, const comparison *c) {
    json out = {file};
    json_begin_object(&out, NULL);
    json_axes(&out, "batch_shape", c->batch);
    json_integer(&out, "m", c->product.m);
    json_integer(&out, "n", c->product.n);
    json_integer(&out, "k", c->product.k);
    json_string(&out, "a", name_of(c->product.a.format));
    json_string(&out, "b", name_of(c->product.b.format));
    json_string(&out, "d", name_of(c->product.d.format));
    json_begin_array(&out, "archs");
    for (int i = 0; i < c->count; i++)
        write_arch(&out, c, &c->archs[i]);
    json_end_array(&out);
    write_worst(&out, c, comparison_worst(c));
    json_end_object(&out);
}
