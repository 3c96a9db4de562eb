#include "survey.h"

#include "cli/findings.h"
#include "cli/support/progress.h"
#include "files.h"
#include "run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1024 * PROBE_BLOCK, SAVED_MISMATCHES = 1000, NAME_WIDTH = 36 };

static const softmma_arch *arch_of(const softmma_context *card) {
    const softmma_device *device = softmma_context_device(card);
    return device && strncmp(device->arch->name, "gfx", 3) == 0 ? device->arch : NULL;
}

bool names_a_probe(const softmma_context *card, const char *name) {
    return name && arch_of(card) && probe_after(NULL, arch_of(card), name);
}

/* ---- Running ---- */

/* One probe's run. The same cases are kept three times, since running overwrites their noise. */
typedef struct probing {
    const probe_survey *survey;
    const prober *prober;
    probe_row *row;
    probe_cases drawn, on_card, on_executor;
    findings file; /* opened for the first case that is saved */
} probing;

static exit_status save_case(probing *t, int i, bool agrees) {
    const probe_survey *s = t->survey;
    const probe *p = t->row->probe;
    if (!t->file.out.file) {
        TRY(findings_open_as(&t->file, s->folder, s->card, arch_of(s->card), p->name,
                             PROBE_EXTENSION, s->seed));
        probe_write_header(t->file.out.file, arch_of(s->card), p);
    }
    probe_write_case(t->file.out.file, p, probe_case(&t->drawn, i), probe_result(&t->on_card, i),
                     agrees ? NULL : probe_result(&t->on_executor, i));
    return EXIT_OK;
}

static exit_status judge(probing *t, int i) {
    probe_row *row = t->row;
    const uint32_t *cards = probe_result(&t->on_card, i), *ours = probe_result(&t->on_executor, i);
    bool agrees = probe_agrees(row->probe, cards, ours);
    bool is_near = agrees && row->probe->basis != FROM_BOUNDS;
    uint64_t distance = is_near ? 0 : probe_distance(row->probe, cards, ours);
    if (distance > row->distance) row->distance = distance;
    row->outputs++;
    row->mismatches += !agrees;
    bool is_saved = t->survey->saves_all || (!agrees && row->mismatches <= SAVED_MISMATCHES);
    return is_saved ? save_case(t, i, agrees) : EXIT_OK;
}

static exit_status run_batch(probing *t, int count) {
    t->drawn.count = t->on_card.count = t->on_executor.count = count;
    probe_cases_draw(&t->drawn, t->row->outputs, (uint64_t)t->survey->seed);
    size_t bytes = (size_t)count * probe_case_words(t->row->probe) * sizeof(uint32_t);
    memcpy(t->on_card.words, t->drawn.words, bytes);
    memcpy(t->on_executor.words, t->drawn.words, bytes);
    TRY(prober_run(t->prober, t->survey->card, &t->on_card));
    TRY(prober_run(t->prober, NULL, &t->on_executor));
    for (int i = 0; i < count; i++)
        TRY(judge(t, i));
    return EXIT_OK;
}

static exit_status run_batches(probing *t) {
    int64_t blocks = (t->survey->cases + PROBE_BLOCK - 1) / PROBE_BLOCK;
    int64_t cases = probe_directed_count(t->row->probe) + blocks * PROBE_BLOCK;
    for (int64_t left; (left = cases - t->row->outputs) > 0;)
        TRY(run_batch(t, left < BATCH ? (int)left : BATCH));
    return EXIT_OK;
}

static exit_status run_probe(const probe_survey *s, const prober *prober, probe_row *row) {
    size_t words = (size_t)BATCH * probe_case_words(row->probe);
    uint32_t *memory = malloc(3 * words * sizeof *memory);
    if (!memory) return NO_MEMORY("a probe's cases");
    probing t = {.survey = s,
                 .prober = prober,
                 .row = row,
                 .drawn = {row->probe, .words = memory},
                 .on_card = {row->probe, .words = memory + words},
                 .on_executor = {row->probe, .words = memory + 2 * words},
                 .file.keeps_others = s->saves_all};
    exit_status status = run_batches(&t);
    free(memory);
    if (!t.file.out.file) return status;
    TRY(output_close(&t.file.out, status));
    return (row->file = strdup(t.file.path)) ? EXIT_OK : NO_MEMORY("a file's name");
}

static exit_status run_probes(probe_survey *s, const prober *prober, int wanted) {
    for (const probe *p = NULL; (p = probe_after(p, arch_of(s->card), s->instruction));) {
        probe_row *row = &s->rows[s->count];
        row->probe = p;
        exit_status status = run_probe(s, prober, row);
        if (status != EXIT_OK) {
            report("stopped at the probe %s, after %d of %d", p->name, s->count, wanted);
            return status;
        }
        s->outputs += row->outputs;
        s->mismatches += row->mismatches;
        progress_show(NULL, (double)++s->count / wanted);
    }
    return EXIT_OK;
}

exit_status survey_run(probe_survey *s) {
    const softmma_arch *arch = arch_of(s->card);
    if (arch && !s->instruction) s->refusal = probes_unavailable(arch);
    int wanted = 0;
    for (const probe *p = NULL; arch && (p = probe_after(p, arch, s->instruction));)
        wanted++;
    if (!wanted) return EXIT_OK;
    if (!(s->rows = calloc(wanted, sizeof *s->rows))) return NO_MEMORY("the results");

    prober *prober;
    TRY(prober_open(&prober, arch));
    progress_start("probing");
    exit_status status = run_probes(s, prober, wanted);
    progress_clear();
    prober_close(prober);
    return status;
}

void survey_end(probe_survey *s) {
    for (int i = 0; i < s->count; i++)
        free(s->rows[i].file);
    free(s->rows);
}

/* ---- Reporting ---- */

static const char *evidence_of(const probe_survey *s, const probe_row *row) {
    return softmma_evidence_name(probe_evidence(row->probe, arch_of(s->card)));
}

void survey_print(const probe_survey *s) {
    if (s->refusal) printf("Skipped the other floating instructions: %s.\n", s->refusal);
    if (!s->count) return;
    printf("%-*s %-9s %10s %10s %10s\n", NAME_WIDTH, "against the executor", "evidence", "outputs",
           "differ", "most ulps");
    bool is_marked = false;
    for (const probe_row *row = s->rows; row < s->rows + s->count; row++) {
        bool is_bounded = row->probe->basis == FROM_BOUNDS;
        printf("%-*s %c %-9s %10" PRId64, NAME_WIDTH - 2, row->probe->name, is_bounded ? '~' : ' ',
               evidence_of(s, row), row->outputs);
        if (row->mismatches)
            printf(" %10" PRId64, row->mismatches);
        else
            printf(" %10s", "ok");
        if (row->distance) printf(" %10" PRIu64, row->distance);
        putchar('\n');
        is_marked |= is_bounded;
    }
    putchar('\n');
    if (is_marked) puts("~ The card may be 2^29 ulps from the executor, as AMD states.");
}

void survey_write_json(const probe_survey *s, json *out) {
    json_begin_array(out, "probes");
    for (const probe_row *row = s->rows; row && row < s->rows + s->count; row++) {
        json_begin_object(out, NULL);
        json_string(out, "probe", row->probe->name);
        json_string(out, "evidence", evidence_of(s, row));
        json_integer(out, "outputs", row->outputs);
        json_integer(out, "mismatches", row->mismatches);
        json_number(out, "ulps", (double)row->distance);
        json_string(out, "file", row->file);
        json_end_object(out);
    }
    json_end_array(out);
}
