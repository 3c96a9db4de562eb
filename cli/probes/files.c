#include "files.h"

#include "cli/support/files.h"
#include "run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 2048, BATCH = 32 * PROBE_BLOCK };

static const char SPACE[] = " \t\r\n";

/* ---- Writing ---- */

static void write_words(FILE *file, const uint32_t *words, int count) {
    for (int i = 0; i < count; i++)
        fprintf(file, " %08" PRIx32, words[i]);
}

void probe_write_header(FILE *file, const softmma_arch *arch, const probe *p) {
    fprintf(file, "arch %s\nprobe %s\n", arch->name, p->name);
}

void probe_write_case(FILE *file, const probe *p, const uint32_t *inputs, const uint32_t *result,
                      const uint32_t *executors) {
    fprintf(file, "%06" PRIx32, inputs[0]);
    write_words(file, inputs + 1, probe_case_words(p) - 1);
    fputs(" |", file);
    write_words(file, result, probe_operand_words(p->result));
    if (executors) {
        fputs(" # the executor gives", file);
        write_words(file, executors, probe_operand_words(p->result));
    }
    fputc('\n', file);
}

/* ---- Replaying ---- */

typedef struct replay {
    const char *path;
    const softmma_context *card;
    const softmma_arch *arch;
    prober *prober;
    int64_t line, passed, failed;

    /* Cases that wait to run. Those that only fill a block have no line. */
    probe_cases cases;
    uint32_t words[BATCH * PROBE_MOST_WORDS], expected[BATCH][PROBE_MOST_WORDS];
    int64_t lines[BATCH];
} replay;

static exit_status refuse(const replay *r, const char *cause) {
    return BAD_INPUT("%s:%" PRId64 ": %s", r->path, r->line, cause);
}

static void fill_block(replay *r) {
    for (probe_cases *c = &r->cases; c->count % PROBE_BLOCK; c->count++) {
        memcpy(probe_case(c, c->count), probe_case(c, c->count - 1),
               probe_case_words(c->probe) * sizeof *c->words);
        r->lines[c->count] = 0;
    }
}

static void judge(replay *r, int i) {
    const probe *p = r->cases.probe;
    if (probe_agrees(p, r->expected[i], probe_result(&r->cases, i))) {
        r->passed++;
        return;
    }
    r->failed++;
    printf("%s:%" PRId64 ": expected", r->path, r->lines[i]);
    write_words(stdout, r->expected[i], probe_operand_words(p->result));
    printf(", got");
    write_words(stdout, probe_result(&r->cases, i), probe_operand_words(p->result));
    putchar('\n');
}

static exit_status run_waiting(replay *r) {
    if (!r->cases.count) return EXIT_OK;
    fill_block(r);
    TRY(prober_run(r->prober, r->card, &r->cases));
    for (int i = 0; i < r->cases.count; i++)
        if (r->lines[i]) judge(r, i);
    r->cases.count = 0;
    return EXIT_OK;
}

/* Whether the text is just `count` hexadecimal words. */
static bool read_words(const char *text, uint32_t *words, int count) {
    for (int i = 0; i < count; i++) {
        text += strspn(text, SPACE);
        size_t digits = strspn(text, "0123456789abcdefABCDEF");
        if (digits < 1 || digits > 8) return false;
        words[i] = (uint32_t)strtoul(text, NULL, 16);
        text += digits;
    }
    return !text[strspn(text, SPACE)];
}

static exit_status add_case(replay *r, char *text) {
    probe_cases *c = &r->cases;
    if (!c->probe) return refuse(r, "a case must follow an arch line and a probe line");
    uint32_t inputs[PROBE_MOST_WORDS], result[PROBE_MOST_WORDS];
    char *bar = strchr(text, '|');
    if (bar) *bar = 0;
    int words = probe_case_words(c->probe), result_words = probe_operand_words(c->probe->result);
    if (!bar || !read_words(text, inputs, words) || !read_words(bar + 1, result, result_words))
        return BAD_INPUT("%s:%" PRId64 ": a case of %s is %d hexadecimal words, a bar, and %d more",
                         r->path, r->line, c->probe->name, words, result_words);
    if (inputs[0] & ~PROBE_MODE_BITS) return refuse(r, "MODE may have only the bits 8000ff");

    if (c->count && *probe_case(c, c->count - 1) != inputs[0]) fill_block(r);
    if (c->count == BATCH) TRY(run_waiting(r));
    memcpy(probe_case(c, c->count), inputs, words * sizeof *inputs);
    memcpy(r->expected[c->count], result, result_words * sizeof *result);
    r->lines[c->count++] = r->line;
    return EXIT_OK;
}

static exit_status choose_arch(replay *r, const char *name) {
    TRY(run_waiting(r));
    prober_close(r->prober);
    r->prober = NULL;
    r->cases.probe = NULL;
    TRY(checked_at(r->path, r->line, softmma_arch_find(name, &r->arch)));
    if (r->card && softmma_context_device(r->card)->arch != r->arch)
        return UNSUPPORTED("%s:%" PRId64 ": the GPU is not %s", r->path, r->line, r->arch->name);
    return prober_open(&r->prober, r->arch);
}

static exit_status choose_probe(replay *r, const char *name) {
    if (!r->prober) return refuse(r, "a probe line must follow an arch line");
    TRY(run_waiting(r));
    r->cases.probe = probe_after(NULL, r->arch, name);
    if (r->cases.probe && strlen(r->cases.probe->name) == strlen(name)) return EXIT_OK;
    return BAD_INPUT("%s:%" PRId64 ": %s has no probe '%s'", r->path, r->line, r->arch->name, name);
}

static exit_status read_line(replay *r, char *text) {
    text[strcspn(text, "#")] = 0;
    char name[PROBE_NAME_BYTES];
    if (sscanf(text, " arch %63s", name) == 1) return choose_arch(r, name);
    if (sscanf(text, " probe %63s", name) == 1) return choose_probe(r, name);
    return text[strspn(text, SPACE)] ? add_case(r, text) : EXIT_OK;
}

static exit_status read_lines(replay *r, FILE *file) {
    for (char text[LINE_BYTES]; fgets(text, sizeof text, file);) {
        r->line++;
        if (!strchr(text, '\n') && !feof(file))
            return refuse(r, "this is not a line of text of under 2,047 bytes");
        TRY(read_line(r, text));
    }
    return ferror(file) ? file_error("read", r->path) : run_waiting(r);
}

exit_status probe_replay(const char *path, const softmma_context *card, int64_t *passed,
                         int64_t *failed) {
    replay *r = calloc(1, sizeof *r);
    if (!r) return NO_MEMORY("a batch of cases");
    r->path = path;
    r->card = card;
    r->cases.words = r->words;

    FILE *file;
    exit_status status = input_open(&file, path);
    if (status == EXIT_OK) {
        status = read_lines(r, file);
        input_close(file);
    }
    *passed += r->passed;
    *failed += r->failed;
    prober_close(r->prober);
    free(r);
    return status;
}
