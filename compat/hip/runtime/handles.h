/* The objects that programs hold by pointer. Knowing them all makes a stale or stray handle an
 * error, and not a crash. */
#ifndef SMM_HIP_HANDLES_H
#define SMM_HIP_HANDLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum smm_handle_kind {
    SMM_CONTEXT,
    SMM_EVENT,
    SMM_FUNCTION,
    SMM_GRAPH,
    SMM_GRAPH_EXEC,
    SMM_MODULE,
    SMM_NODE,
    SMM_POOL,
    SMM_STREAM,
    SMM_USER_OBJECT,
    SMM_HANDLE_KINDS
} smm_handle_kind;

/* Zeroed. NULL if there is no memory. */
void *smm_handle_create(smm_handle_kind kind, size_t bytes);
void smm_handle_destroy(smm_handle_kind kind, void *handle);
bool smm_handle_is(smm_handle_kind kind, const void *handle);

/* A number that nothing else in the process has had. Never 0. */
uint64_t smm_fresh_id(void);

#endif
