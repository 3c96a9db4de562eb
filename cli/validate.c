/* softmma validate: runs the test matrix over two backends, and reports where they differ. */
#include "analysis/json.h"
#include "analysis/validation/matrix.h"
#include "commands.h"
#include "findings.h"
#include "probes/survey.h"
#include "support/options.h"
#include "support/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_CASES = 50000, MAX_CASES = 1000000000, NAME_WIDTH = 34 };

static const char *const backend_names[] = {[SOFTMMA_BACKEND_CPU] = "cpu",
                                            [SOFTMMA_BACKEND_REFERENCE] = "reference",
                                            [SOFTMMA_BACKEND_HIP] = "hip"};

/* A row of the report. */
typedef struct tally {
    int64_t outputs[INPUT_CLASSES], mismatches[INPUT_CLASSES];
    int combinations, skipped;
} tally;

typedef struct result {
    const softmma_instruction *instruction;
    tally tallies[MODE_SETS];
    char *file;    /* that holds its mismatches, or NULL */
    char *refusal; /* why none of it ran, or NULL */
} result;

typedef struct validation {
    softmma_backend backends[SIDES];
    const softmma_arch *arch;
    const char *instruction, *folder;
    int64_t seed;
    session session;
    matrix_plan plan;
    const softmma_device *device; /* of the tested backend, or NULL */
    result *results;
    int count, done;
    probe_survey probes;
    int64_t outputs, mismatches;
} validation;

static int64_t sum_of(const int64_t by_class[INPUT_CLASSES]) {
    int64_t sum = 0;
    for (int kind = 0; kind < INPUT_CLASSES; kind++)
        sum += by_class[kind];
    return sum;
}

static bool has_row(const result *r, mode_set modes) {
    return sum_of(r->tallies[modes].outputs) || r->tallies[modes].skipped;
}

/* ---- Running ---- */

/* Counts the instructions that the options select, and lists them if there is a list. */
static int select_instructions(const validation *v) {
    int count = 0;
    const softmma_arch *arch;
    for (size_t a = 0; (arch = softmma_arch_at(a)); a++)
        for (size_t i = 0; (!v->arch || arch == v->arch) && i < arch->instruction_count; i++) {
            if (v->instruction && strcasecmp(v->instruction, arch->instructions[i]->name) != 0)
                continue;
            if (v->results) v->results[count].instruction = arch->instructions[i];
            count++;
        }
    return count;
}

static exit_status write_mismatch(findings *file, const validation *v, mode_set modes,
                                  input_class kind, const outcome *cell) {
    const mismatch *m = &cell->first;
    FILE *out = file->out.file;
    fputc('\n', out);
    vector_write_comment(out,
                         "Class %s%s: %" PRId64 " of %" PRId64 " outputs differ.\nThe first: %s.",
                         input_class_name(kind), modes == ASSUMED_MODES ? ", in assumed modes" : "",
                         cell->mismatches, cell->outputs, m->where);
    if (!m->shrunk)
        vector_write_comment(out, "It does not recur in a single output run alone, so the fault "
                                  "lies outside the arithmetic.");
    if (!m->has_case) return EXIT_OK;
    TRY(findings_begin(file, &m->op));
    vector_write_comment(out, "The %s backend gives %0*" PRIx64 ".",
                         backend_names[v->backends[TRUSTED]], hex_digits(file->header.d),
                         m->trusted_d);
    vector_write_case(out, &file->header, &m->one);
    return EXIT_OK;
}

static exit_status save_mismatches(const validation *v, const matrix_row *row, result *r) {
    findings file = {0};
    TRY(findings_open(&file, v->folder, v->plan.pair.contexts[TESTED], r->instruction, v->seed));
    exit_status status = EXIT_OK;
    for (mode_set modes = 0; modes < MODE_SETS; modes++)
        for (input_class kind = 0; kind < INPUT_CLASSES && status == EXIT_OK; kind++) {
            const outcome *cell = &row->parts[modes].cells[kind];
            if (cell->mismatches) status = write_mismatch(&file, v, modes, kind, cell);
        }
    TRY(output_close(&file.out, status));
    r->file = strdup(file.path);
    return r->file ? EXIT_OK : NO_MEMORY("a file's name");
}

static int show_progress(void *user, double done) {
    const validation *v = user;
    return progress_show(NULL, (v->done + done) / v->count);
}

static tally tally_of(const matrix_part *part) {
    tally t = {.combinations = part->combinations, .skipped = part->skipped};
    for (int kind = 0; kind < INPUT_CLASSES; kind++) {
        t.outputs[kind] = part->cells[kind].outputs;
        t.mismatches[kind] = part->cells[kind].mismatches;
    }
    return t;
}

static exit_status skip_instruction(result *r, const char *refusal) {
    if (!(r->refusal = strdup(refusal))) return NO_MEMORY("the results");
    softmma_op_desc desc = {sizeof desc, r->instruction};
    do
        r->tallies[KNOWN_MODES].skipped++;
    while (softmma_op_desc_next(&desc));
    return EXIT_OK;
}

static exit_status validate_instruction(validation *v, result *r) {
    const char *refusal = why_unsupported(&v->plan.pair, r->instruction);
    if (refusal) return skip_instruction(r, refusal);
    matrix_row row;
    TRY(checked_in(&v->session, matrix_run(&v->session, &v->plan, r->instruction, &row)));
    int64_t before = v->mismatches;
    for (mode_set modes = 0; modes < MODE_SETS; modes++) {
        r->tallies[modes] = tally_of(&row.parts[modes]);
        v->outputs += sum_of(r->tallies[modes].outputs);
        v->mismatches += sum_of(r->tallies[modes].mismatches);
    }
    return v->mismatches > before ? save_mismatches(v, &row, r) : EXIT_OK;
}

/* ---- Reporting ---- */

static int column_width(input_class kind) {
    int width = (int)strlen(input_class_name(kind));
    return width > 6 ? width : 6;
}

static void print_heading(const softmma_arch *arch) {
    printf("\n%-*s %-9s %10s", NAME_WIDTH + 2, arch->name, "evidence", "outputs");
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++)
        printf(" %*s", column_width(kind), input_class_name(kind));
    putchar('\n');
}

static void print_row(const validation *v, const result *r, mode_set modes) {
    const tally *t = &r->tallies[modes];
    printf("%-*s %c %-9s %10" PRId64, NAME_WIDTH, row_name(r->instruction, modes),
           nans_are_alike(&v->plan.pair, r->instruction) ? '*' : ' ',
           softmma_evidence_name(evidence_in(r->instruction, modes)), sum_of(t->outputs));
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++)
        if (t->mismatches[kind])
            printf(" %*" PRId64, column_width(kind), t->mismatches[kind]);
        else
            printf(" %*s", column_width(kind), t->outputs[kind] ? "ok" : "-");
    putchar('\n');
}

/* Of the instructions that are done. */
static void print_table(const validation *v) {
    char device[DEVICE_TEXT_BYTES];
    printf("%s%s%s against %s, seed %" PRId64 "\n", backend_names[v->backends[TESTED]],
           v->device ? " on " : "", v->device ? device_describe(device, v->device) : "",
           backend_names[v->backends[TRUSTED]], v->seed);
    bool starred = false;
    int skipped = 0, refused = 0;
    for (const result *r = v->results; r < v->results + v->done; r++) {
        if (r == v->results || r->instruction->arch != r[-1].instruction->arch)
            print_heading(r->instruction->arch);
        if (r->refusal) {
            printf("%-*s   skipped: %s\n", NAME_WIDTH, r->instruction->name, r->refusal);
            refused++;
            continue;
        }
        for (mode_set modes = 0; modes < MODE_SETS; modes++) {
            if (has_row(r, modes)) print_row(v, r, modes);
            skipped += r->tallies[modes].skipped;
        }
        starred |= nans_are_alike(&v->plan.pair, r->instruction);
    }
    putchar('\n');
    if (starred) puts("* Its NaN bits are not known, so any NaN was taken to match any other.");
    if (skipped)
        printf("Skipped %d combinations of modifiers that a backend cannot run.\n", skipped);
    if (refused) printf("Skipped %d of %d instructions, which stay unchecked.\n", refused, v->done);
    if (v->probes.count && (starred || skipped || refused)) putchar('\n');
    survey_print(&v->probes);
}

static void print_text(const validation *v) {
    print_table(v);
    if (v->mismatches) printf("The shrunk cases are in %s, for `softmma replay`.\n", v->folder);
    printf("%" PRId64 " outputs, %" PRId64 " mismatches%s\n", v->outputs, v->mismatches,
           v->device && v->device->simulated ? ", in a simulation" : "");
}

static void write_row(json *out, const validation *v, const result *r, mode_set modes) {
    const tally *t = &r->tallies[modes];
    json_begin_object(out, NULL);
    json_string(out, "arch", r->instruction->arch->name);
    json_string(out, "instruction", r->instruction->name);
    json_string(out, "evidence", softmma_evidence_name(evidence_in(r->instruction, modes)));
    json_bool(out, "assumed_modes", modes == ASSUMED_MODES);
    json_bool(out, "nan_bits_compared", !nans_are_alike(&v->plan.pair, r->instruction));
    json_integer(out, "combinations", t->combinations);
    json_integer(out, "skipped", t->skipped);
    json_integer(out, "outputs", sum_of(t->outputs));
    json_integer(out, "mismatches", sum_of(t->mismatches));
    json_string(out, "file", sum_of(t->mismatches) ? r->file : NULL);
    json_begin_object(out, "classes");
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++) {
        json_begin_object(out, input_class_name(kind));
        json_integer(out, "outputs", t->outputs[kind]);
        json_integer(out, "mismatches", t->mismatches[kind]);
        json_end_object(out);
    }
    json_end_object(out);
    json_end_object(out);
}

static void print_json(const validation *v) {
    json out = {stdout};
    json_begin_object(&out, NULL);
    json_string(&out, "backend", backend_names[v->backends[TESTED]]);
    json_string(&out, "against", backend_names[v->backends[TRUSTED]]);
    json_string(&out, "device", v->device ? v->device->name : NULL);
    json_string(&out, "driver", v->device ? v->device->driver : NULL);
    json_bool(&out, "simulated", v->device && v->device->simulated);
    json_integer(&out, "seed", v->seed);
    json_integer(&out, "outputs", v->outputs);
    json_integer(&out, "mismatches", v->mismatches);
    json_begin_array(&out, "instructions");
    for (int i = 0; i < v->count; i++)
        for (mode_set modes = 0; modes < MODE_SETS; modes++)
            if (has_row(&v->results[i], modes)) write_row(&out, v, &v->results[i], modes);
    json_end_array(&out);
    survey_write_json(&v->probes, &out);
    json_end_object(&out);
}

/* ---- The command ---- */

/* What was found before a failure is still worth having. No total is given, lest it read as a pass.
 */
static exit_status stop(const validation *v, exit_status status, bool as_json) {
    if (!v->done) return status;
    if (!as_json) print_table(v);
    const softmma_instruction *failed = v->results[v->done].instruction;
    report("stopped at %s of %s, after %d of %d instructions", failed->name, failed->arch->name,
           v->done, v->count);
    return status;
}

static exit_status validate_matrices(validation *v, bool as_json) {
    const softmma_instruction *named;
    if (v->arch && v->instruction)
        TRY(checked(softmma_instruction_find(v->arch->name, v->instruction, &named)));
    v->count = select_instructions(v);
    if (!v->count) return BAD_INPUT("no architecture has an instruction '%s'", v->instruction);
    if (!(v->results = calloc(v->count, sizeof *v->results))) return NO_MEMORY("the results");
    select_instructions(v);

    v->plan.seed = (uint64_t)v->seed;
    v->session.progress = show_progress;
    v->session.progress_user = v;
    progress_start("validating");
    for (; v->done < v->count; v->done++) {
        exit_status status = validate_instruction(v, &v->results[v->done]);
        if (status != EXIT_OK) return stop(v, status, as_json);
    }
    progress_clear();
    return v->outputs ? EXIT_OK
                      : UNSUPPORTED("nothing could be checked: %s", v->results[0].refusal);
}

static exit_status validate(validation *v, bool as_json) {
    const softmma_context *tested = v->plan.pair.contexts[TESTED];
    v->device = softmma_context_device(tested);
    if (!v->arch && v->device) v->arch = v->device->arch;
    bool is_probe =
        v->device && v->arch == v->device->arch && names_a_probe(tested, v->instruction);
    if (!is_probe) TRY(validate_matrices(v, as_json));

    v->probes = (probe_survey){tested, v->instruction, v->folder, v->seed, v->plan.cases};
    exit_status status = survey_run(&v->probes);
    if (status != EXIT_OK) {
        if (!as_json) print_table(v);
        return status;
    }
    v->outputs += v->probes.outputs;
    v->mismatches += v->probes.mismatches;
    (as_json ? print_json : print_text)(v);
    return v->mismatches ? EXIT_DIFFERENT : EXIT_OK;
}

static exit_status open_and_validate(validation *v, context_options where, bool as_json) {
    if (v->backends[TESTED] == v->backends[TRUSTED])
        return BAD_INPUT("%s would only agree with itself; --against names another backend",
                         backend_names[v->backends[TESTED]]);
    /* The saved results are the tested backend's, and a GPU's are those worth keeping. */
    if (v->backends[TRUSTED] == SOFTMMA_BACKEND_HIP) {
        v->backends[TRUSTED] = v->backends[TESTED];
        v->backends[TESTED] = SOFTMMA_BACKEND_HIP;
    }
    const char *kernel = where.kernel;
    bool has_cpu =
        v->backends[TESTED] == SOFTMMA_BACKEND_CPU || v->backends[TRUSTED] == SOFTMMA_BACKEND_CPU;
    if (kernel && !has_cpu) return BAD_INPUT("--kernel is for the cpu backend");

    v->session.threads = (int)where.threads;
    where.threads = 1; /* for each of the trials, which run side by side */
    softmma_context *contexts[SIDES] = {0};
    exit_status status = EXIT_OK;
    for (int side = 0; side < SIDES && status == EXIT_OK; side++) {
        where.backend = v->backends[side];
        if (side == TRUSTED) where.device = 0;
        where.kernel = where.backend == SOFTMMA_BACKEND_CPU ? kernel : NULL;
        status = context_open(&contexts[side], &where);
        v->plan.pair.contexts[side] = contexts[side];
    }
    if (status == EXIT_OK) status = validate(v, as_json);

    for (int i = 0; v->results && i < v->count; i++) {
        free(v->results[i].file);
        free(v->results[i].refusal);
    }
    free(v->results);
    survey_end(&v->probes);
    for (int side = 0; side < SIDES; side++)
        softmma_context_destroy(contexts[side]);
    return status;
}

exit_status validate_command(int argc, char **argv) {
    validation v = {.backends = {SOFTMMA_BACKEND_HIP, SOFTMMA_BACKEND_REFERENCE},
                    .folder = "softmma-mismatches",
                    .seed = 1,
                    .plan.cases = DEFAULT_CASES};
    context_options where = {0};
    bool as_json = false;
    const cli_option options[] = {
        BACKEND_OPTION("--backend", "what to test: hip (the default), cpu or reference",
                       &v.backends[TESTED]),
        BACKEND_OPTION("--against", "what to compare it with; reference by default",
                       &v.backends[TRUSTED]),
        ARCH_OPTION(&v.arch),
        TEXT_OPTION("--instruction", "I", "test this one alone", &v.instruction),
        INTEGER_OPTION("--seed", "S", "of the inputs; 1 by default", &v.seed, 0, INT64_MAX),
        INTEGER_OPTION("--cases", "N", "outputs for each instruction and class; 50000 by default",
                       &v.plan.cases, 1, MAX_CASES),
        FLAG_OPTION("--quick", "give each set of modifiers, and each layout, one class only",
                    &v.plan.quick),
        OUTPUT_OPTION("FOLDER", "for mismatches; softmma-mismatches by default", &v.folder),
        JSON_OPTION(&as_json),
        THREADS_OPTION(&where.threads),
        KERNEL_OPTION(&where.kernel),
        DEVICE_OPTION(&where.device),
        {0}};
    const command_syntax syntax = {
        "[--backend B] [--against B] [--arch A] [OPTIONS]",
        "Gives two backends the same seeded inputs, for every instruction, wave size,\n"
        "modifier, class of input and layout, and counts the outputs whose bits differ.\n"
        "The first mismatch of each instruction and class is shrunk and saved as a vector\n"
        "file. The architecture is the GPU's by default, or every one if no GPU is used.\n"
        "An AMD GPU's other floating instructions are then held against the executor.",
        options};
    arguments rest;
    TRY(parse_arguments(&syntax, argc, argv, &rest));
    return open_and_validate(&v, where, as_json);
}
