/* softmma replay: runs the cases of vector files, and compares the results with theirs. */
#include "commands.h"
#include "probes/files.h"
#include "support/arithmetic_file.h"
#include "support/files.h"
#include "support/vectors.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1024 };

/* Cases of one header, all with indices or all without, laid out for softmma_op_dots. */
typedef struct batch {
    int count;
    bool has_index;
    int64_t lines[BATCH];
    uint64_t a[BATCH * VECTOR_MAX_K], b[BATCH * VECTOR_MAX_K], index[BATCH * VECTOR_MAX_K / 2];
    uint64_t scale_a[BATCH * VECTOR_MAX_SCALES], scale_b[BATCH * VECTOR_MAX_SCALES];
    uint64_t c[BATCH], d[BATCH], expected[BATCH];
    bool any_nan[BATCH];
} batch;

typedef struct replay {
    softmma_context *context;
    session session;
    arithmetic_set arithmetics; /* empty, unless they stand in for the files' architectures */
    const char *path;
    vector_header header;
    softmma_op *op;
    batch waiting;
    int64_t passed, failed;
} replay;

static softmma_dots dots_of(batch *cases) {
    return (softmma_dots){.size = sizeof(softmma_dots),
                          .count = cases->count,
                          .a = cases->a,
                          .b = cases->b,
                          .c = cases->c,
                          .d = cases->d,
                          .index = cases->has_index ? cases->index : NULL,
                          .scale_a = cases->scale_a,
                          .scale_b = cases->scale_b};
}

static void judge(replay *r, int i) {
    const batch *cases = &r->waiting;
    softmma_format format = r->header.d;
    uint64_t expected = cases->expected[i], got = cases->d[i];
    if (vector_case_accepts(&(vector_case){.d = expected, .any_nan = cases->any_nan[i]}, &r->header,
                            got)) {
        r->passed++;
        return;
    }
    r->failed++;
    printf("%s:%" PRId64 ": expected ", r->path, cases->lines[i]);
    if (cases->any_nan[i])
        printf("nan");
    else
        printf("%0*" PRIx64 " (%.10g)", hex_digits(format), expected,
               softmma_decode(format, expected));
    printf(", got %0*" PRIx64 " (%.10g)\n", hex_digits(format), got, softmma_decode(format, got));
}

static exit_status run_waiting(replay *r) {
    if (r->waiting.count == 0) return EXIT_OK;
    softmma_dots dots = dots_of(&r->waiting);
    int64_t refused = 0;
    dots.refused = &refused;
    softmma_status status = softmma_op_dots(r->op, &dots);
    TRY(checked_at(r->path, r->waiting.lines[refused], status));
    for (int i = 0; i < r->waiting.count; i++)
        judge(r, i);
    r->waiting.count = 0;
    return EXIT_OK;
}

static exit_status choose_arithmetic(replay *r, softmma_op_desc *op, int64_t line) {
    if (choose_for_op(&r->session, op, &r->arithmetics) == SOFTMMA_OK) return EXIT_OK;
    return UNSUPPORTED("%s:%" PRId64 ": %s", r->path, line, session_error(&r->session));
}

static exit_status change_header(replay *r, const vector_header *header, int64_t line) {
    bool has_warned = header->op.instruction == r->header.op.instruction &&
                      softmma_op_evidence(r->op) == SOFTMMA_ASSUMED;
    softmma_op_destroy(r->op);
    r->op = NULL;
    softmma_op_desc op = header->op;
    if (r->arithmetics.count) TRY(choose_arithmetic(r, &op, line));
    TRY(checked_at(r->path, line, softmma_op_create(&r->op, r->context, &op)));
    if (!has_warned) warn_of_evidence(header->op.instruction, softmma_op_evidence(r->op));
    r->header = *header;
    return EXIT_OK;
}

static void put(uint64_t *all, int i, const uint64_t *values, int count) {
    memcpy(all + i * count, values, count * sizeof *values);
}

static exit_status add_case(void *user, const vector_header *header, bool new_header,
                            const vector_case *one, int64_t line) {
    replay *r = user;
    batch *cases = &r->waiting;
    if (new_header || cases->count == BATCH || cases->has_index != one->has_index)
        TRY(run_waiting(r));
    if (new_header) TRY(change_header(r, header, line));

    int i = cases->count++, k = header->op.instruction->k;
    put(cases->a, i, one->a, k);
    put(cases->b, i, one->b, k);
    put(cases->index, i, one->index, k / 2);
    put(cases->scale_a, i, one->scale_a, scales_of(header->op.instruction));
    put(cases->scale_b, i, one->scale_b, scales_of(header->op.instruction));
    cases->has_index = one->has_index;
    cases->c[i] = one->c;
    cases->expected[i] = one->d;
    cases->any_nan[i] = one->any_nan;
    cases->lines[i] = line;
    return EXIT_OK;
}

/* It may well lie in the folder of the cases that it was fitted to. */
static bool is_arithmetic_file(const replay *r, const char *path) {
    return r->arithmetics.count && are_one_file(path, r->arithmetics.source);
}

static exit_status replay_vectors(replay *r, const char *path) {
    r->path = path;
    TRY((r->arithmetics.count ? vectors_read_any_arch : vectors_read)(path, add_case, r));
    return run_waiting(r);
}

static exit_status replay_file(void *user, const char *path) {
    replay *r = user;
    /* No arithmetic bears on a probe. */
    if (is_arithmetic_file(r, path) || (r->arithmetics.count && is_probe_file(path)))
        return EXIT_OK;
    int64_t before = r->passed + r->failed;
    const softmma_context *card = softmma_context_device(r->context) ? r->context : NULL;
    TRY(is_probe_file(path) ? probe_replay(path, card, &r->passed, &r->failed)
                            : replay_vectors(r, path));
    if (r->passed + r->failed == before) report("warning: %s holds no cases", path);
    return EXIT_OK;
}

static exit_status replay_paths(replay *r, const arguments *paths, const char *arithmetic) {
    if (arithmetic) TRY(arithmetic_file_read(&r->session, &r->arithmetics, arithmetic));
    for (int i = 0; i < paths->count; i++)
        TRY(vectors_walk(paths->values[i], replay_file, r));
    if (r->passed + r->failed == 0) return BAD_INPUT("there are no cases to replay");
    printf("%" PRId64 " passed, %" PRId64 " failed\n", r->passed, r->failed);
    return r->failed ? EXIT_DIFFERENT : EXIT_OK;
}

exit_status replay_command(int argc, char **argv) {
    context_options where = {0};
    const char *arithmetic = NULL;
    const cli_option options[] = {
        ARITHMETIC_OPTION("compute as this file says, whatever the arch line", &arithmetic),
        CONTEXT_OPTIONS(&where),
        {0}};
    const command_syntax syntax = {
        "[OPTIONS] PATH...",
        "Runs the cases of vector files, and of the .txt and .probe files under folders.\n"
        "Prints the file, the line and both bit patterns of each case that differs, and\n"
        "last 'N passed, M failed'. A PATH of - is standard input.",
        options, 1, INT_MAX};
    arguments paths;
    TRY(parse_arguments(&syntax, argc, argv, &paths));

    replay *r = calloc(1, sizeof *r);
    if (!r) return NO_MEMORY("a batch of cases");
    exit_status status = context_open(&r->context, &where);
    if (status == EXIT_OK) status = replay_paths(r, &paths, arithmetic);
    softmma_op_destroy(r->op);
    softmma_context_destroy(r->context);
    session_end(&r->session);
    free(r);
    return status;
}
