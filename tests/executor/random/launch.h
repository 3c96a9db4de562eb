/* What compare.c and the random programs agree on. */
#ifndef LAUNCH_H
#define LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GROUPS = 24,
    ITEMS = 128, /* threads of a workgroup */
    THREADS = GROUPS * ITEMS,
    SLOTS = 96,     /* values that a thread may record */
    OWN_BYTES = 64, /* of a thread, in each kind of memory */
    POOL = THREADS + 1024
};

/* Awkward values of each format, as bits. */
typedef struct inputs {
    _Alignas(16) uint8_t u8[POOL];
    uint16_t u16[POOL], f16[POOL], bf16[POOL];
    uint32_t u32[POOL], f32[POOL];
    uint64_t u64[POOL], f64[POOL];
    uint64_t u128[POOL][2];
} inputs;

typedef struct slot {
    _Alignas(16) uint8_t bytes[16];
} slot;

typedef struct outputs {
    slot slots[THREADS][SLOTS];
} outputs;

/* ---- The host's side alone ---- */

typedef struct description {
    const char *source; /* the expression whose value is in the slot */
    int line;
    int element_bytes, elements;
    uint64_t infinity; /* its bits, if the elements are floats */
    bool is_input;     /* which only the host records */
} description;

typedef void host_kernel(const inputs *in, outputs *out, uint8_t *memory);

extern description descriptions[SLOTS];
extern unsigned host_group, host_item; /* of the thread that is running */
void host_barrier(void);

#endif
