/* Unwritten values that kernels have stored to device memory.
 *
 * That memory may be a workspace: a split product stores whole tiles, and the next kernel skips the
 * rows that mean nothing. So the report of such a store is deferred, and its number marks the
 * bytes. It is made when they reach the host, or when the allocation ends with no kernel having
 * read it. */
#ifndef SMX_DEFERRALS_H
#define SMX_DEFERRALS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An allocation's. All is zero at first but its size. */
typedef struct smx_deferrals {
    size_t size;
    uint8_t *_Atomic marks; /* for each byte, a report's number or 0; NULL until there is one */
    atomic_bool has_marks;
    atomic_bool was_read; /* by a kernel, since it was last marked */
} smx_deferrals;

typedef void smx_listener(void *context, const char *message);

/* ---- For the launch's host ---- */

void smx_note_overwrite(smx_deferrals *deferrals, size_t offset, size_t bytes);
void smx_note_copy(smx_deferrals *target, size_t to, smx_deferrals *source, size_t from,
                   size_t bytes);
void smx_note_output(const smx_deferrals *deferrals, size_t offset, size_t bytes,
                     smx_listener *report);
void smx_end_deferrals(smx_deferrals *deferrals, smx_listener *report);

/* ---- For the checks ---- */

/* The number of the report for a place, which is `message` unless it has one. 0 if there is no
 * room. The process has one list, since the bytes may outlive their kernel's program. */
uint8_t smx_defer(const char *place, const char *message);

/* Each is made once. */
void smx_make_deferred_report(uint8_t number, smx_listener *report, void *context);

/* NULL if there is no memory. They run on to a multiple of 64. */
uint8_t *smx_marks_to_set(smx_deferrals *deferrals);

/* NULL if there are none. */
static inline uint8_t *smx_marks_of(const smx_deferrals *deferrals) {
    return deferrals && deferrals->has_marks ? deferrals->marks : NULL;
}

#endif
