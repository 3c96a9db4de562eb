/* softmma fit: finds the arithmetics that explain the cases of vector files. */
#include "commands.h"
#include "fit_report.h"
#include "support/options.h"
#include "support/output.h"
#include "support/progress.h"
#include "support/vectors.h"

#include <inttypes.h>
#include <limits.h>

typedef struct fitting {
    session session;
    fit_input input;
    fit_result result;
    const char *path; /* of the file being read */
} fitting;

static exit_status add_case(void *user, const vector_header *header, bool new_header,
                            const vector_case *one, int64_t line) {
    fitting *f = user;
    softmma_status status =
        new_header ? fit_input_begin(&f->session, &f->input, &header->op, f->path) : SOFTMMA_OK;
    if (status == SOFTMMA_OK) status = fit_input_add(&f->session, &f->input, one, line);
    if (status == SOFTMMA_OK) return EXIT_OK;
    report("%s:%" PRId64 ": %s", f->path, line, session_error(&f->session));
    return status == SOFTMMA_INVALID ? EXIT_BAD_INPUT : EXIT_UNSUPPORTED;
}

static exit_status read_file(void *user, const char *path) {
    fitting *f = user;
    if (is_probe_file(path)) return EXIT_OK;
    int64_t before = f->input.cases;
    f->path = path;
    TRY(vectors_read_any_arch(path, add_case, f));
    if (f->input.cases == before) report("warning: %s holds no cases", path);
    return EXIT_OK;
}

/* Gives EXIT_DIFFERENT if the file is not to be kept. `file` may be NULL. */
static exit_status fit_and_write(fitting *f, const arguments *paths, FILE *file, bool nearest) {
    for (int i = 0; i < paths->count; i++)
        TRY(vectors_walk(paths->values[i], read_file, f));
    if (!f->input.cases) return BAD_INPUT("there are no cases to fit");

    progress_start("fitting");
    softmma_status status = fit_run(&f->session, &f->input, FIT_THOROUGH, &f->result);
    progress_clear();
    TRY(checked_in(&f->session, status));
    if (f->result.misses && !nearest) return EXIT_DIFFERENT;
    return file ? checked_in(&f->session, fit_write_file(&f->session, file, &f->result)) : EXIT_OK;
}

exit_status fit_command(int argc, char **argv) {
    context_options where = {0};
    const char *path = NULL;
    bool as_json = false, nearest = false;
    const cli_option options[] = {
        OUTPUT_OPTION("FILE", "the arithmetic file to write, for --arithmetic", &path),
        FLAG_OPTION("--nearest", "write it even if nothing fits, marked as no fit", &nearest),
        JSON_OPTION(&as_json),
        THREADS_OPTION(&where.threads),
        {0}};
    const command_syntax syntax = {
        "VECTORS... [-o FILE] [OPTIONS]",
        "Finds the arithmetic that gives every case of vector files, and of the .txt\n"
        "files under folders, whatever their arch lines say. Says what it found and which\n"
        "constants the cases leave open. If nothing fits, shows the nearest with its\n"
        "shortest counterexample, and exits with 1. A VECTORS of - is standard input.",
        options, 1, INT_MAX};
    arguments paths;
    TRY(parse_arguments(&syntax, argc, argv, &paths));
    if (path && as_json) TRY(keep_off_standard_output(path, "the JSON"));
    FILE *words = path && is_standard_output(path) ? stderr : stdout;

    output out = {0};
    if (path) TRY(output_open(&out, path, FILE_ARITHMETIC));
    fitting f = {.session = {.threads = (int)where.threads, .progress = progress_show}};
    exit_status status = fit_and_write(&f, &paths, out.file, nearest);
    if (path) status = output_close(&out, status);
    if (status <= EXIT_DIFFERENT)
        status = (as_json ? fit_report_json : fit_report_text)(words, &f.result,
                                                               status == EXIT_OK ? path : NULL);
    session_end(&f.session);
    return status == EXIT_OK && f.result.misses ? EXIT_DIFFERENT : status;
}
