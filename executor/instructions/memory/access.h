/* A memory instruction runs in three stages. Its encoding gives each lane an address; each address
 * is checked and becomes the host's; and then its operation moves the data. */
#ifndef SMX_ACCESS_H
#define SMX_ACCESS_H

#include "../rows.h"
#include "../tables.h"

#define smx_locate FOR_THIS_ISA(smx_locate)
#define smx_locate_in_buffer FOR_THIS_ISA(smx_locate_in_buffer)
#define smx_bind_memory FOR_THIS_ISA(smx_bind_memory)
#define smx_reach_global FOR_THIS_ISA(smx_reach_global)
#define smx_reach_lds FOR_THIS_ISA(smx_reach_lds)
#define smx_reach_scratch FOR_THIS_ISA(smx_reach_scratch)
#define smx_reach_flat FOR_THIS_ISA(smx_reach_flat)
#define smx_is_lds_mask FOR_THIS_ISA(smx_is_lds_mask)
#define smx_look_up FOR_THIS_ISA(smx_look_up)
#define smx_reach_scalar FOR_THIS_ISA(smx_reach_scalar)
#define smx_bits_out_of_reach FOR_THIS_ISA(smx_bits_out_of_reach)
#define smx_point_rest_at_zeros FOR_THIS_ISA(smx_point_rest_at_zeros)
#define smx_load_rows FOR_THIS_ISA(smx_load_rows)
#define smx_store_rows FOR_THIS_ISA(smx_store_rows)

typedef enum smx_space { SMX_IN_GLOBAL, SMX_IN_LDS, SMX_IN_SCRATCH } smx_space;

typedef struct smx_access {
    _Alignas(64) uint64_t at[SMX_MOST_LANES];
    uint64_t lanes; /* those that reach memory: EXEC, less any that their addresses mask */
    unsigned bytes; /* of each lane */
    bool writes, is_atomic;
    uint64_t overhanging;     /* the lanes whose word is only partly in an allocation */
    uint64_t strays;          /* those that reach an smx_stray_bytes */
    const smx_region *region; /* of global memory, if all its lanes are in one; or NULL */
} smx_access;

/* Everything but the addresses, which are too many to clear. */
static inline void smx_begin_access(smx_access *access, uint64_t lanes, unsigned bytes, bool writes,
                                    bool is_atomic) {
    access->lanes = lanes;
    access->bytes = bytes;
    access->writes = writes;
    access->is_atomic = is_atomic;
    access->overhanging = access->strays = 0;
    access->region = NULL;
}

static inline void *smx_host_address(const smx_access *access, int lane) {
    return (void *)(uintptr_t)access->at[lane]; /* NOLINT(performance-no-int-to-ptr) */
}

/* ---- Addresses ---- */

/* An instruction may have several accesses, for its data's registers in turn. */
enum { SMX_MOST_PIECES = 4 };

enum smx_addressing {
    BY_LANE = 1 << 0,    /* a lane's number times four stands for its address register */
    TWO_PLACES = 1 << 1, /* DS: each of its two offsets counts elements, */
    STRIDE_64 = 1 << 2,  /* or 64 elements */
    ATOMIC = 1 << 3      /* so a buffer's range takes all of a lane's data or none */
};

/* Fills `pieces` with checked addresses of the host's, and returns how many there are. `bytes` is
 * the size of a lane's data in one place. */
int smx_locate(smx_access *pieces, smx_wave *wave, const smx_step *step, unsigned bytes,
               bool writes, unsigned addressing);

/* The same for a buffer. */
int smx_locate_in_buffer(smx_access *pieces, smx_wave *wave, const smx_step *step);

/* Comes before a load that looks for other workgroups' stores. It must not overtake the wave's own:
 * in sequentially consistent code only a wait lies between them, and that orders less here. */
static inline void smx_poll(smx_wave *wave) {
    wave->group->has_polled = true;
    atomic_thread_fence(memory_order_seq_cst);
}

/* Binders end with this, for what all memory instructions share. */
const char *smx_bind_memory(smx_step *step, unsigned traits);

/* A scalar operand that may be absent, or a constant. */
static inline uint64_t smx_scalar_or_zero(const smx_wave *wave, smx_operand operand) {
    if (operand.place == SMX_SCALAR)
        return operand.dwords > 1 ? smx_scalar_pair(wave, operand.index) : wave->s[operand.index];
    if (operand.place == SMX_SPECIAL) return smx_special(wave, operand);
    return operand.place == SMX_INLINE ? smx_constant(operand, 0, U32) : 0;
}

/* A scalar instruction's address, and how many bytes from there its buffer allows. */
uint64_t smx_scalar_address(const smx_wave *wave, const smx_step *step, uint64_t *allowed);

/* ---- Checks. Each turns addresses of its own space into the host's, or ends the launch. ---- */

void smx_reach_global(smx_wave *wave, smx_access *access);
void smx_reach_lds(smx_wave *wave, smx_access *access);
void smx_reach_scratch(smx_wave *wave, smx_access *access);
void smx_reach_flat(smx_wave *wave, smx_access *access);

/* Whether kernels give a lane this address in LDS in order to leave it out. */
bool smx_is_lds_mask(uint64_t address);

/* For the scalar unit. A load may be cut short, so this returns how many bytes are there. */
unsigned smx_reach_scalar(smx_wave *wave, smx_access *access);

/* The allocation that allows this access to global memory, or NULL. It lasts until a few others
 * have been looked up. */
const smx_region *smx_look_up(smx_worker *worker, uint64_t address, unsigned bytes, bool writes);

/* The bits of a word of global memory that no allocation holds. */
uint32_t smx_bits_out_of_reach(smx_wave *wave, uint64_t word, bool writes);

/* ---- Data ---- */

/* Gives the lanes that an access leaves out something to read. */
void smx_point_rest_at_zeros(smx_access *access, int lanes);

/* Loads whole registers into `rows`. A lane of `exec` that the access leaves out gets zeros. */
void smx_load_rows(uint32_t *rows, smx_access *access, uint64_t exec, int lanes);
void smx_store_rows(const smx_access *access, const uint32_t *rows, int lanes);

#endif
