/* Why the executor could not load or finish something. It never prints and never aborts. */
#ifndef SMX_ERROR_H
#define SMX_ERROR_H

#include <stdbool.h>

typedef enum smx_status {
    SMX_OK,
    SMX_MALFORMED,    /* no valid code object, bundle or instruction */
    SMX_WRONG_TARGET, /* valid, but with no code for this GPU */
    SMX_UNSUPPORTED,  /* valid, but not modelled; the message names what */
    SMX_NO_MEMORY,
    SMX_BAD_LAUNCH, /* its sizes or arguments do not suit the kernel */
    SMX_BAD_ACCESS, /* the kernel reached outside its memory */
    SMX_ENDLESS,    /* it would never have ended */
    SMX_TRAPPED     /* the kernel ended itself, as a failed assert does */
} smx_status;

typedef struct smx_error {
    smx_status status;
    char message[2048]; /* a sentence with no capital and no full stop */
} smx_error;

/* Fills `error` and returns false. */
__attribute__((format(printf, 3, 4))) bool smx_fail(smx_error *error, smx_status status,
                                                    const char *format, ...);

#endif
