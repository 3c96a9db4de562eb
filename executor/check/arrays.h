/* Keeps each access to LDS inside the shared variable that its pointer came from.
 *
 * Machine code holds only offsets. So under -fsanitize=address softmma-hipcc moves each variable's
 * address into a window of its own, far past the end of LDS, and a function begins by declaring
 * those that it names. See compat/hipcc/softmma_hipcc/shared_arrays.py. LDS is laid out as ever. */
#ifndef SMX_ARRAYS_H
#define SMX_ARRAYS_H

#include <stdint.h>

/* At this s_trap, v0 holds a variable's address, v1 its size, and v[2:3] points to its symbol's
 * name. Dynamic shared memory has a size of 0. */
enum { SMX_DECLARING_TRAP = 0x73 };

enum { SMX_MOST_ARRAYS = 256 };

typedef struct smx_array {
    uint32_t start, size; /* the start is in its window */
    const char *name;
} smx_array;

/* A variable has one place in all the workgroups of a launch, so a worker keeps one list. */
typedef struct smx_arrays {
    int count;
    smx_array items[SMX_MOST_ARRAYS];
} smx_arrays;

struct smx_wave;
struct smx_access;

void smx_declare_array(struct smx_wave *wave);

/* Turns the addresses that are in windows into offsets in LDS, or ends the launch. */
void smx_reach_arrays(const struct smx_wave *wave, struct smx_access *access);

/* The same for a debugger, which may look anywhere. */
uint64_t smx_offset_in_lds(const struct smx_wave *wave, uint64_t address);

#endif
