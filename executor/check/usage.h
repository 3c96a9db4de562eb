/* What a step does, as far as the checks care: which registers it touches, and what kind of thing
 * it is. They know instructions by this alone. */
#ifndef SMX_USAGE_H
#define SMX_USAGE_H

#include "../isa/instruction.h"

#include <stdatomic.h>

/* The checks number all of a wave's registers in one series, the vector ones first. */
enum {
    SMX_FIRST_SCALAR = SMX_VECTOR_REGISTERS + 64, /* past the spare ones */
    SMX_ALL_REGISTERS = SMX_FIRST_SCALAR + SMX_SCALAR_REGISTERS,
    SMX_SCC_REGISTER = SMX_FIRST_SCALAR + 125 /* which no scalar register has */
};

typedef struct smx_register_set {
    uint64_t words[SMX_ALL_REGISTERS / 64];
} smx_register_set;

static inline bool smx_set_has(const smx_register_set *set, unsigned r) {
    return set->words[r / 64] >> r % 64 & 1;
}

static inline void smx_set_put(smx_register_set *set, unsigned r, bool is_member) {
    set->words[r / 64] = (set->words[r / 64] & ~(UINT64_C(1) << r % 64)) | (uint64_t)is_member
                                                                               << r % 64;
}

/* A binder gives its steps one of these, and any of the traits. */
typedef enum smx_kind {
    SMX_SYSTEM,   /* its result may come from outside the wave */
    SMX_FLOW,     /* its sources decide where the wave goes */
    SMX_MEMORY,   /* it calls smx_check_access() */
    SMX_OWN_LANE, /* it computes on registers, in the lanes of EXEC or else once */
    SMX_ANY_LANE  /* it computes on registers, and may read or write any of their lanes */
} smx_kind;

enum smx_trait {
    SMX_READS_SCC = 1 << 0,
    SMX_WRITES_SCC = 1 << 1,
    SMX_READS_VCC = 1 << 2,
    SMX_READS_DST = 1 << 3,
    SMX_WRITES_SRC = 1 << 4, /* its first */
    SMX_WRITES_EXEC = 1 << 5,
    SMX_MERGES = 1 << 6,   /* part of a register that it writes may stay as it was */
    SMX_COMPARES = 1 << 7, /* its result is a bit, which any bit of a source may decide */
    SMX_COMPUTES = 1 << 8, /* on floats, or an extreme: it does more than move bits about */
    SMX_MATRIX = 1 << 9,   /* it reads and writes every lane, whatever EXEC says */
    SMX_STORES = 1 << 10,
    SMX_UPDATES = 1 << 11,  /* an atomic, */
    SMX_REPLACES = 1 << 12, /* which stores its datum whatever was there, */
    SMX_CONTENDS = 1 << 13, /* or which can take a lock: an exchange, with or without comparing */
    SMX_SIGNALS = 1 << 14,  /* the workgroup's barrier */
    SMX_AWAITS = 1 << 15,
    SMX_GRID_BARRIER = 1 << 16,
    SMX_WAITS = 1 << 17,       /* for the smx_counters in its `parameter` */
    SMX_INVALIDATES = 1 << 18, /* a cache, which counts as a load */
    SMX_FENCES = 1 << 19,      /* memory, for the whole device */
    SMX_RELATIVE = 1 << 20     /* M0 displaces its operands */
};

enum smx_counter {
    SMX_LOAD_COUNTER = 1 << 0,
    SMX_STORE_COUNTER = 1 << 1,
    SMX_DS_COUNTER = 1 << 2,
    SMX_SCALAR_COUNTER = 1 << 3,
    SMX_ALL_COUNTERS = 15,
    SMX_FIELDS_OF_COUNTERS = 1 << 4 /* s_waitcnt's */
};

typedef struct smx_span {
    uint16_t first;
    uint8_t count;
    int8_t source; /* its index in src[], or -1 */
    uint32_t bits; /* of each register, that it may use */
} smx_span;

/* Of a memory instruction's sources, the rest make its address. */
static inline bool smx_is_data(const smx_span *span) {
    return span->source == SMX_DATA || span->source == SMX_DATA1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `span` and `r` */
#define EACH_SPAN(span, spans) for (const smx_span *span = (spans); span->count; span++)
#define EACH_REGISTER(r, span)                                                                     \
    for (unsigned r = (span)->first; r < (unsigned)(span)->first + (span)->count; r++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct smx_usage {
    uint8_t kind;       /* smx_kind */
    uint32_t traits;    /* smx_trait */
    uint32_t data_bits; /* of a register, that it loads or stores; 0 for all */

    /* The rest follows from those and the operands. Each list ends with an empty span. */
    bool is_eventful;   /* it matters to the checks even if its registers do not */
    uint8_t word_count; /* of an smx_register_set, those that have registers that it touches */
    uint8_t words[SMX_ALL_REGISTERS / 64];
    uint64_t touched[SMX_ALL_REGISTERS / 64];
    smx_span reads[SMX_SOURCES + 3], writes[4];

    /* What the checks have found out since. */
    _Atomic uint8_t reported; /* a bit for each smx_mistake */
    _Atomic uint8_t mark;     /* of its deferred report */
    _Atomic uint8_t idioms;   /* see idioms.c */
} smx_usage;

static inline bool smx_touches(const smx_usage *usage, const smx_register_set *set) {
    uint64_t common = 0;
#pragma GCC unroll 1
    for (int i = 0; i < usage->word_count; i++)
        common |= usage->touched[i] & set->words[usage->words[i]];
    return common;
}

struct smx_step;

/* Completes the usage of a step that is bound. */
void smx_find_usage(struct smx_step *step, int lanes);

#endif
