#include "report.h"

#include "analysis/assumption.h"
#include "analysis/session.h"
#include "progress.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void report(const char *format, ...) {
    progress_clear();
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    fputs("softmma: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

static exit_status exit_status_of(softmma_status failure) {
    return failure == SOFTMMA_INVALID ? EXIT_BAD_INPUT : EXIT_UNSUPPORTED;
}

exit_status checked(softmma_status status) {
    if (status == SOFTMMA_OK) return EXIT_OK;
    report("%s", softmma_last_error());
    return exit_status_of(status);
}

exit_status checked_in(const session *s, softmma_status status) {
    if (status == SOFTMMA_OK) return EXIT_OK;
    report("%s", session_error(s));
    return exit_status_of(status);
}

exit_status checked_at(const char *path, int64_t line, softmma_status status) {
    if (status == SOFTMMA_OK) return EXIT_OK;
    report("%s:%" PRId64 ": %s", path, line, softmma_last_error());
    return exit_status_of(status);
}

exit_status file_error(const char *verb, const char *path) {
    if (errno == ENOMEM) return NO_MEMORY(path);
    return BAD_INPUT("cannot %s %s: %s", verb, path,
                     errno == EILSEQ ? "its data is damaged" : strerror(errno));
}

void warn_if_assumed(const softmma_instruction *instruction) {
    if (instruction) warn_of_evidence(instruction, instruction->evidence);
}

void warn_of_evidence(const softmma_instruction *instruction, softmma_evidence evidence) {
    if (evidence != SOFTMMA_ASSUMED) return;
    report("warning: the arithmetic of %s on %s is assumed%s, so the low bits are a guess%s",
           instruction->name, instruction->arch->name,
           instruction->evidence == SOFTMMA_ASSUMED ? "" : " with these options",
           assumption_of(instruction, "; ").words);
}
