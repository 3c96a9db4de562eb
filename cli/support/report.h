/* Exit statuses, and messages on standard error.
 *
 * A function that returns an exit_status has already told the user why it failed. */
#ifndef SOFTMMA_REPORT_H
#define SOFTMMA_REPORT_H

#include <softmma/op.h>

typedef enum exit_status {
    EXIT_OK = 0,
    EXIT_DIFFERENT = 1,  /* results differ */
    EXIT_BAD_INPUT = 2,  /* bad input or usage, or a file that cannot be written */
    EXIT_UNSUPPORTED = 3 /* no device, or it cannot be done here */
} exit_status;

/* Prints "softmma: ", the message and a newline. */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define BAD_INPUT(...) (report(__VA_ARGS__), EXIT_BAD_INPUT)
#define UNSUPPORTED(...) (report(__VA_ARGS__), EXIT_UNSUPPORTED)
#define NO_MEMORY(what) UNSUPPORTED("out of memory for %s", what)

/* Returns from the calling function if `call`, which gives an exit_status, fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        exit_status status_ = (call);                                                              \
        if (status_ != EXIT_OK) return status_;                                                    \
    } while (0)

/* The exit status for a status of the library. Reports a failure. */
exit_status checked(softmma_status status);

/* Likewise, for a call that was given the session. */
struct session;
exit_status checked_in(const struct session *s, softmma_status status);

/* Likewise, for a call made on behalf of a line of a file. */
exit_status checked_at(const char *path, int64_t line, softmma_status status);

/* Reports errno as the reason why `path` could not be read or written, as `verb` says. */
exit_status file_error(const char *verb, const char *path);

/* Warns if the instruction's evidence is `assumed`. NULL is the native architecture. */
void warn_if_assumed(const softmma_instruction *instruction);

/* Likewise for the evidence of an op or a GEMM, which its options may have lowered. */
void warn_of_evidence(const softmma_instruction *instruction, softmma_evidence evidence);

#endif
