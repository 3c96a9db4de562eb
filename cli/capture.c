/* softmma capture: records a GPU's results as vector files. */
#include "analysis/fit/probes.h"
#include "analysis/validation/images.h"
#include "capture_directed.h"
#include "commands.h"
#include "findings.h"
#include "probes/survey.h"
#include "support/options.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_CASES = 64, MAX_CASES = 10000 };

/* Arithmetic that is already measured gets this many times fewer cases. */
enum { MEASURED_SHARE = 8 };

/* A probe's cases are short, so it gets this many times more. */
enum { PROBE_SHARE = 32 };

/* Inputs on which published models disagree, and for which we hold no GPU's result. */
static const struct question {
    const char *arch, *instruction, *text;
    uint16_t a[8], b[8];
    uint32_t c;
} questions[] = {
    {"gfx908",
     "v_mfma_f32_16x16x8bf16",
     "Does a sum just below overflow stay finite?",
     {0x5980, 0xbf80},
     {0x5900, 0x3f80},
     0x7f7fffff},
    {"gfx90a", "v_mfma_f32_16x16x16f16", "Is infinity times a subnormal NaN?", {0x7c00}, {0x0001}},
    {"gfx90a",
     "v_mfma_f32_16x16x8bf16",
     "Does a flushed product keep its sign?",
     {0x80c0, 0, 0x8080, 0x8080, 0x8080, 0x8080, 0x8080, 0x8080},
     {0x3f80, 0, 0x3f00, 0x3f00, 0x3f00, 0x3f00, 0x3f00, 0x3f00},
     0x00800000},
    {0},
};

typedef struct tally {
    int64_t written, surprises; /* cases, and those of them that the model gets wrong */
} tally;

typedef struct capture {
    session session;
    backends pair;
    const softmma_arch *arch;
    const char *instruction, *folder;
    int64_t seed, cases;
    int files;
    tally total, of_instruction[MODE_SETS];
} capture;

static void write_case(capture *c, const findings *file, const vector_case *one, bool surprising) {
    vector_write_case(file->out.file, &file->header, one);
    tally *t = &c->of_instruction[modes_of(file->header.op.instruction, file->header.evidence)];
    t->written++;
    t->surprises += surprising;
}

static void write_output(capture *c, const findings *file, const image_batch *batch,
                         int64_t output) {
    vector_case one;
    image_output_case(batch, output, &one);
    write_case(c, file, &one, !image_output_agrees(batch, output));
}

/* Each image gives one output at random. The cases that teach most are those that the model gets
 * wrong, so it also gives the first of these, if it has any. */
static void write_batch(capture *c, const findings *file, const image_batch *batch, rng *r) {
    int outputs = outputs_per_image(batch->trial->op.instruction);
    for (int64_t first = 0; first < batch->trial->images * outputs; first += outputs) {
        int64_t drawn = first + rng_between(r, 0, outputs - 1), wrong = first;
        write_output(c, file, batch, drawn);
        while (wrong < first + outputs && (wrong == drawn || image_output_agrees(batch, wrong)))
            wrong++;
        if (wrong < first + outputs) write_output(c, file, batch, wrong);
    }
}

static exit_status ask(capture *c, const findings *file, const struct question *q) {
    mismatch answer = {.op = file->header.op, .one.c = q->c};
    for (size_t k = 0; k < sizeof q->a / sizeof *q->a; k++) {
        answer.one.a[k] = q->a[k];
        answer.one.b[k] = q->b[k];
    }
    bool surprising;
    TRY(checked(mismatch_rerun(&c->pair, &answer, &surprising)));
    vector_write_comment(file->out.file, "%s", q->text);
    write_case(c, file, &answer.one, surprising);
    return EXIT_OK;
}

typedef struct destination {
    capture *c;
    const findings *file;
} destination;

static void write_directed(void *user, const vector_case *one, bool surprising) {
    const destination *to = user;
    write_case(to->c, to->file, one, surprising);
}

/* A fit pools the cases that agree. So what is likely to share its constants with a plain dense
 * instruction gets few, unless it is named. A narrower format may well have an adder of its own. */
static int64_t directed_count(const capture *c, const vector_header *header, int64_t cases) {
    const softmma_op_desc *op = &header->op;
    const softmma_instruction *x = op->instruction;
    if (op->flags || op->neg || op->cbsz != op->blgp) return cases;
    int64_t all = probes_for(&(softmma_arithmetic){.a = header->a, .d = header->d}, cases);
    bool is_variant =
        x->modifiers & SOFTMMA_HAS_INDEX || (x->blocks > 1 && x->m > 1) || x->a != x->b;
    if (is_variant && !c->instruction) return all / 8;
    return op->cbsz ? all / 4 : all;
}

static exit_status capture_directed(capture *c, findings *file, trial t, int64_t cases, rng *r) {
    t.seed = rng_bits(r);
    vector_write_comment(file->out.file, "directed");
    exit_status status =
        checked_in(&c->session, directed_run(&t, directed_count(c, &file->header, cases),
                                             write_directed, &(destination){c, file}));
    session_end(&c->session);
    return status;
}

static exit_status capture_op(capture *c, findings *file, trial t, int64_t cases, rng *r) {
    fputc('\n', file->out.file);
    TRY(findings_begin(file, &t.op));
    const softmma_instruction *x = t.op.instruction;
    for (const struct question *q = questions; q->arch; q++)
        if (strcmp(q->arch, x->arch->name) == 0 && strcmp(q->instruction, x->name) == 0)
            TRY(ask(c, file, q));
    for (t.kind = 0; t.kind < INPUT_CLASSES; t.kind++) {
        t.seed = rng_bits(r);
        image_batch batch;
        exit_status status = checked_in(&c->session, image_batch_run(&batch, &t));
        vector_write_comment(file->out.file, "%s", input_class_name(t.kind));
        if (status == EXIT_OK) write_batch(c, file, &batch, r);
        image_batch_free(&batch);
        session_end(&c->session);
        TRY(status);
    }
    return capture_directed(c, file, t, cases, r);
}

/* The instruction without modifiers gets the cases, and its other types share as many again. */
static exit_status capture_types(capture *c, findings *file, const softmma_instruction *x) {
    trial t = {.session = &c->session, .pair = &c->pair, .op = {sizeof t.op, x}};
    int others = 0;
    while (softmma_op_desc_next(&t.op))
        others += only_chooses_types(&t.op);

    rng r = {instruction_seed((uint64_t)c->seed, x)};
    bool fewer = x->evidence == SOFTMMA_MEASURED && !c->instruction;
    int64_t cases = fewer ? (c->cases + MEASURED_SHARE - 1) / MEASURED_SHARE : c->cases;
    t.images = cases;
    TRY(capture_op(c, file, t, cases, &r));
    if (others) t.images = (t.images + others - 1) / others;
    while (softmma_op_desc_next(&t.op))
        if (only_chooses_types(&t.op)) TRY(capture_op(c, file, t, cases, &r));
    return EXIT_OK;
}

static exit_status capture_instruction(capture *c, const softmma_instruction *x) {
    const char *refusal = why_unsupported(&c->pair, x);
    if (refusal) {
        printf("%-34s skipped: %s\n", x->name, refusal);
        return EXIT_OK;
    }
    memset(c->of_instruction, 0, sizeof c->of_instruction);
    findings file = {.keeps_others = true};
    TRY(findings_open(&file, c->folder, c->pair.contexts[TESTED], x, c->seed));
    TRY(output_close(&file.out, capture_types(c, &file, x)));
    c->files++;
    for (mode_set modes = 0; modes < MODE_SETS; modes++) {
        tally t = c->of_instruction[modes];
        if (!t.written) continue;
        printf("%-34s %-9s %6" PRId64 " cases, %" PRId64 " unlike the model\n", row_name(x, modes),
               softmma_evidence_name(evidence_in(x, modes)), t.written, t.surprises);
        c->total.written += t.written;
        c->total.surprises += t.surprises;
    }
    fflush(stdout);
    return EXIT_OK;
}

/* The weakest evidence comes first, so that a run cut short has the most useful files. */
static exit_status capture_arch(capture *c) {
    for (softmma_evidence level = SOFTMMA_ASSUMED; level <= SOFTMMA_MEASURED; level++)
        for (size_t i = 0; i < c->arch->instruction_count; i++)
            if (c->arch->instructions[i]->evidence == level)
                TRY(capture_instruction(c, c->arch->instructions[i]));
    return EXIT_OK;
}

static exit_status capture_matrices(capture *c) {
    const softmma_instruction *only = NULL;
    if (c->instruction)
        TRY(checked(softmma_instruction_find(c->arch->name, c->instruction, &only)));
    TRY(only ? capture_instruction(c, only) : capture_arch(c));
    if (!c->files) return UNSUPPORTED("nothing could be captured");
    printf("%" PRId64 " cases in %d files in %s; %" PRId64 " unlike the model\n", c->total.written,
           c->files, c->folder, c->total.surprises);
    return EXIT_OK;
}

static exit_status capture_probes(const capture *c) {
    probe_survey s = {c->pair.contexts[TESTED], c->instruction,   c->folder, c->seed,
                      c->cases * PROBE_SHARE,   .saves_all = true};
    exit_status status = survey_run(&s);
    if (s.count) putchar('\n');
    survey_print(&s);
    if (s.count && status == EXIT_OK)
        printf("%" PRId64 " cases in %d probe files in %s; %" PRId64 " unlike the executor\n",
               s.outputs, s.count, c->folder, s.mismatches);
    survey_end(&s);
    return status;
}

static exit_status capture_device(capture *c, const softmma_device *device) {
    char text[DEVICE_TEXT_BYTES];
    device_describe(text, device);
    if (device->simulated) return UNSUPPORTED("a capture needs a real GPU, not %s", text);
    if (c->arch && c->arch != device->arch)
        return UNSUPPORTED("the GPU is %s, not %s", text, c->arch->name);
    c->arch = device->arch;

    puts(text);
    if (!names_a_probe(c->pair.contexts[TESTED], c->instruction)) TRY(capture_matrices(c));
    return capture_probes(c);
}

exit_status capture_command(int argc, char **argv) {
    capture c = {.folder = "softmma-capture", .seed = 1, .cases = DEFAULT_CASES};
    context_options where = {SOFTMMA_BACKEND_HIP};
    const cli_option options[] = {
        OUTPUT_OPTION("FOLDER", "for the files; softmma-capture by default", &c.folder),
        ARCH_OPTION(&c.arch),
        TEXT_OPTION("--instruction", "I", "capture this one alone", &c.instruction),
        INTEGER_OPTION("--seed", "S", "of the inputs; 1 by default", &c.seed, 0, INT64_MAX),
        INTEGER_OPTION("--cases", "N", "for each instruction and class; 64 by default", &c.cases, 1,
                       MAX_CASES),
        DEVICE_OPTION(&where.device),
        {0}};
    const command_syntax syntax = {
        "[-o FOLDER] [OPTIONS]",
        "Runs seeded inputs on the GPU, and writes its results as a vector file for each\n"
        "instruction. Those whose evidence is `assumed` or `published` come first and get\n"
        "the most cases. Results that the model gets wrong are sought out and added, and\n"
        "directed inputs let `softmma fit` tell the card's constants apart. An AMD GPU's\n"
        "other floating instructions then get a probe file each.",
        options};
    arguments rest;
    TRY(parse_arguments(&syntax, argc, argv, &rest));

    softmma_context *gpu;
    TRY(context_open(&gpu, &where));
    c.pair.contexts[TESTED] = gpu;
    exit_status status = capture_device(&c, softmma_context_device(gpu));
    softmma_context_destroy(gpu);
    return status;
}
