#include "state.h"

#include <sched.h>
#include <stdlib.h>

enum {
    PAGE_LINES = 1024,
    PAGE_BYTES = PAGE_LINES * SMX_LINE_BYTES,
    BUCKETS = 1024,
    LEAST_BLOCK = 16 << 10,
    GREATEST_BLOCK = 1 << 20
};

typedef enum line_state { UNTOUCHED = 0, SETTLED = 1, TOUCHED = 2, HELD = 4 } line_state;

typedef struct smx_page {
    uint64_t number;
    struct smx_page *next, *later;          /* in its bucket, and among all */
    _Atomic uint8_t states[PAGE_LINES + 1]; /* an access may straddle the page's end */
    smx_record *records[PAGE_LINES];        /* of the lines that are not UNTOUCHED */
} page;

typedef struct block {
    struct block *next;
    _Alignas(32) char bytes[];
} block;

struct smx_footprint {
    const smx_dispatch *dispatch;
    block *_Atomic blocks;
    page *_Atomic pages;
    page *_Atomic buckets[BUCKETS];
};

smx_footprint *smx_footprint_create(const smx_dispatch *dispatch) {
    smx_footprint *footprint = calloc(1, sizeof *footprint);
    if (footprint) footprint->dispatch = dispatch;
    return footprint;
}

void smx_footprint_destroy(smx_footprint *footprint) {
    for (block *b = footprint ? footprint->blocks : NULL, *next; b; b = next) {
        next = b->next;
        free(b);
    }
    free(footprint);
}

/* ---- Memory ---- */

static void *take(smx_wave *wave, size_t bytes) {
    smx_arena *arena = &wave->worker->checks->arena;
    bytes += -bytes % _Alignof(block);
    if (!arena->next || (size_t)(arena->end - arena->next) < bytes) {
        arena->last_size = CLAMP(2 * arena->last_size, LEAST_BLOCK, GREATEST_BLOCK);
        block *added = aligned_alloc(_Alignof(block), sizeof *added + arena->last_size);
        if (!added)
            smx_fault(wave, SMX_WHOLE_WAVE, SMX_NO_MEMORY,
                      "there is not enough memory to check it for races");
        added->next = atomic_exchange(&arena->footprint->blocks, added);
        arena->next = added->bytes, arena->end = added->bytes + arena->last_size;
    }
    arena->next += bytes;
    return arena->next - bytes;
}

smx_actor *smx_new_actor(smx_wave *wave) {
    return memset(take(wave, sizeof(smx_actor)), 0, sizeof(smx_actor));
}

void smx_reserve_record(smx_wave *wave) {
    smx_arena *arena = &wave->worker->checks->arena;
    if (arena->spare) return;
    arena->spare = take(wave, sizeof *arena->spare);
    arena->spare->next = NULL;
}

/* ---- Lines ---- */

static page *search(page *first, uint64_t number) {
    while (first && first->number != number)
        first = first->next;
    return first;
}

static page *find_page(const smx_footprint *footprint, uint64_t address) {
    uint64_t number = address / PAGE_BYTES;
    return search(atomic_load_explicit(&footprint->buckets[number % BUCKETS], memory_order_acquire),
                  number);
}

static page *add_page(smx_wave *wave, uint64_t address) {
    uint64_t number = address / PAGE_BYTES;
    smx_footprint *footprint = wave->worker->checks->arena.footprint;
    page *_Atomic *bucket = &footprint->buckets[number % BUCKETS];
    page *added = memset(take(wave, sizeof *added), 0, offsetof(page, records));
    added->number = number;
    while (!atomic_compare_exchange_weak(bucket, &added->next, added)) {
        page *rival = search(added->next, number);
        if (rival) return rival;
    }
    added->later = atomic_exchange(&footprint->pages, added);
    return added;
}

smx_held_line smx_hold_line(smx_wave *wave, uint64_t address) {
    page *p = find_page(wave->worker->checks->arena.footprint, address);
    if (!p) p = add_page(wave, address);
    unsigned index = address % PAGE_BYTES / SMX_LINE_BYTES, state;
    while ((state = atomic_exchange_explicit(&p->states[index], HELD, memory_order_acquire)) ==
           HELD)
        sched_yield();
    return (smx_held_line){state == UNTOUCHED ? NULL : p->records[index], state == SETTLED, p,
                           index};
}

void smx_let_go_of_line(const smx_held_line *line) {
    line->page->records[line->index] = line->records;
    atomic_store_explicit(&line->page->states[line->index], line->is_settled ? SETTLED : TOUCHED,
                          memory_order_release);
}

static uint8_t state_at(const page *p, uint64_t offset) {
    return atomic_load_explicit(&p->states[offset / SMX_LINE_BYTES], memory_order_relaxed);
}

uint64_t smx_unsettled_lanes(const smx_footprint *footprint, const smx_access *access,
                             uint64_t lanes) {
    static const page untouched;
    uint64_t settled = 0, last = access->bytes - 1, start = 0;
    const page *p = &untouched;
    /* From the top, since that shifts by a constant. The idle lanes' addresses do no harm. */
    for (int lane = 63 - __builtin_clzll(lanes | 1); lane >= 0; lane--) {
        uint64_t offset = access->at[lane] - start;
        if (offset >= PAGE_BYTES) {
            offset = access->at[lane] % PAGE_BYTES, start = access->at[lane] - offset;
            if (!(p = find_page(footprint, start))) p = &untouched;
        }
        settled = 2 * settled + (state_at(p, offset) & state_at(p, offset + last) & SETTLED);
    }
    return lanes & ~settled;
}

/* ---- For the launch's host ---- */

const char *smx_instruction_of(const smx_dispatch *dispatch, const smx_record *record) {
    return dispatch->launch->kernel->entry + 4 * (ptrdiff_t)record->site;
}

static const smx_record *records_of(const page *p, unsigned line) {
    return p && p->states[line] != UNTOUCHED ? p->records[line] : NULL;
}

bool smx_footprint_witness(const smx_footprint *footprint, uint64_t address, smx_use use,
                           smx_witness *witness) {
    const smx_dispatch *dispatch = footprint->dispatch;
    const smx_record *r =
        records_of(find_page(footprint, address), address % PAGE_BYTES / SMX_LINE_BYTES);
    while (r && (r->use != use || !field(r->bytes, address % SMX_LINE_BYTES, 1)))
        r = r->next;
    if (!r) return false;
    *witness = (smx_witness){smx_instruction_of(dispatch, r), .wave = r->wave, .lane = r->lane};
    smx_block_of(dispatch, r->actor->group, witness->block);
    return true;
}

typedef struct tour {
    const smx_footprint *footprint;
    void (*visit)(void *context, const smx_extent *extent);
    void *context;
    smx_extent open[SMX_USES];
} tour;

static void close_extent(tour *t, smx_use use) {
    smx_extent *extent = &t->open[use];
    if (extent->start == extent->end) return;
    extent->use = use;
    smx_footprint_witness(t->footprint, extent->start, use, &extent->first);
    t->visit(t->context, extent);
}

static void add_bytes(tour *t, smx_use use, uint64_t line, uint64_t bytes) {
    while (bytes) {
        int first = lowest_one(bytes), end = lowest_one(~(bytes | ones(first)));
        if (end < 0) end = SMX_LINE_BYTES;
        if (t->open[use].end != line + first) {
            close_extent(t, use);
            t->open[use].start = line + first;
        }
        t->open[use].end = line + end;
        bytes &= ~ones(end);
    }
}

static void add_page_of_bytes(tour *t, const page *p) {
    for (unsigned line = 0; line < PAGE_LINES; line++) {
        const smx_record *r = records_of(p, line);
        if (!r) continue;
        uint64_t bytes[SMX_USES] = {0};
        for (; r; r = r->next)
            bytes[r->use] |= r->bytes;
        for (smx_use use = 0; use < SMX_USES; use++)
            add_bytes(t, use, p->number * PAGE_BYTES + line * SMX_LINE_BYTES, bytes[use]);
    }
}

/* Sorts a list that runs through `later`. */
static page *sorted(page *list) {
    if (!list || !list->later) return list;
    page *halves[2] = {0}, **end = &list;
    for (int turn = 0; list; turn ^= 1) {
        page *p = list;
        list = p->later, p->later = halves[turn], halves[turn] = p;
    }
    halves[0] = sorted(halves[0]), halves[1] = sorted(halves[1]);
    while (halves[0] && halves[1]) {
        page **least = &halves[halves[1]->number < halves[0]->number];
        *end = *least, end = &(*least)->later, *least = *end;
    }
    *end = halves[0] ? halves[0] : halves[1];
    return list;
}

void smx_footprint_close(smx_footprint *footprint) {
    footprint->pages = sorted(footprint->pages);
}

void smx_footprint_visit(const smx_footprint *footprint,
                         void (*visit)(void *context, const smx_extent *extent), void *context) {
    tour t = {footprint, visit, context};
    for (const page *p = footprint->pages; p; p = p->later)
        add_page_of_bytes(&t, p);
    for (smx_use use = 0; use < SMX_USES; use++)
        close_extent(&t, use);
}
