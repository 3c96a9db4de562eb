#include "pending.h"

#include "allocations.h"
#include "checks.h"
#include "handles.h"
#include "module.h"
#include "races.h"

#include <stdlib.h>

/* Enough to see that most pairs of deeds have nothing to do with each other. */
typedef struct outline {
    smm_bounds read, written;
} outline;

typedef struct record {
    uint64_t tick;
    outline outline;
    smm_deed deed;
    uint64_t id; /* greater than `begun` of each allocation that it touched */
} record;

/* Each chain's records, the oldest first. A record weighs as much as its spans and a fixed part, so
 * one limit bounds both the memory and the time to search them: at most 2,048 are kept. */
enum { RECORD_WEIGHT = 256, MOST_WEIGHT = 1 << 19 };

static struct chain {
    smm_list records;
    size_t weight;
} chains[SMM_CHAINS];

static size_t total_weight;

static size_t weight_of(const record *r) {
    size_t weight = RECORD_WEIGHT;
    for (int use = 0; use < SMX_USES; use++)
        weight += r->deed.uses[use].count;
    return weight;
}

static void clear_deed(smm_deed *deed) {
    for (int use = 0; use < SMX_USES; use++)
        smm_spans_clear(&deed->uses[use]);
}

/* ---- Forgetting ---- */

static void forget(struct chain *chain, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++) {
        record *r = chain->records.items[i];
        chain->weight -= weight_of(r);
        total_weight -= weight_of(r);
        clear_deed(&r->deed);
        free(r);
    }
    smm_list_cut(&chain->records, first, count);
}

static void forget_finished(void) {
    for (int c = 0; c < smm_chains_used(); c++) {
        const smm_list *records = &chains[c].records;
        size_t count = 0;
        while (count < records->count &&
               ((record *)records->items[count])->tick <= smm_host_tick(c))
            count++;
        forget(&chains[c], 0, count);
    }
}

static bool has_same_uses(const smm_deed *a, const smm_deed *b) {
    for (int use = 0; use < SMX_USES; use++)
        if (!smm_spans_are_same(&a->uses[use], &b->uses[use])) return false;
    return true;
}

/* Whatever would race with an earlier round of a loop races with this one too. */
static void forget_repeat(struct chain *chain, const smm_deed *deed) {
    enum { LONGEST_LOOP = 32 };
    size_t count = chain->records.count;
    for (size_t i = count > LONGEST_LOOP ? count - LONGEST_LOOP : 0; i < count; i++)
        if (has_same_uses(&((record *)chain->records.items[i])->deed, deed)) {
            forget(chain, i, 1);
            return;
        }
}

/* From the heaviest chain, so that a busy stream does not push out a quiet one's work. */
static void make_room(size_t weight) {
    while (total_weight && total_weight + weight > MOST_WEIGHT) {
        struct chain *heaviest = chains;
        for (int c = 1; c < smm_chains_used(); c++)
            if (chains[c].weight > heaviest->weight) heaviest = &chains[c];
        forget(heaviest, 0, 1);
    }
}

void smm_pending_forget(hipModule_t module) {
    for (int c = 0; c < smm_chains_used(); c++)
        for (size_t i = chains[c].records.count; i--;) {
            hipFunction_t kernel = ((record *)chains[c].records.items[i])->deed.kernel;
            if (kernel && kernel->module == module) forget(&chains[c], i, 1);
        }
}

void smm_pending_reset(void) {
    for (int c = 0; c < smm_chains_used(); c++) {
        forget(&chains[c], 0, chains[c].records.count);
        smm_list_clear(&chains[c].records);
    }
}

/* ---- Comparing ---- */

/* A program that races in every round of a loop must not spend its time here. */
enum { MOST_MEETINGS = 64 };

typedef struct comparison {
    smm_race race;
    const smx_footprint *footprint;
    outline outline;
    const record *earlier;
    int meetings;
} comparison;

static outline outline_of(const smm_deed *deed) {
    outline o = {0};
    for (smx_use use = 0; use < SMX_USES; use++) {
        smm_bounds *bounds = use == SMX_READ || use == SMX_ATOMIC_READ ? &o.read : &o.written;
        *bounds = smm_spans_widen(*bounds, &deed->uses[use]);
    }
    return o;
}

static bool may_meet(const outline *a, const outline *b) {
    return smm_bounds_meet(a->written, b->written) || smm_bounds_meet(a->written, b->read) ||
           smm_bounds_meet(a->read, b->written);
}

static const smm_allocation *allocation_at(uint64_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a kernel's addresses are the host's.
    return smm_allocation_at((const void *)(uintptr_t)address);
}

/* The program's allocation that has this byte, and had it for the earlier work too; or NULL. A
 * call is done with pageable memory when it returns. */
static const smm_allocation *shared_at(const comparison *c, uint64_t address) {
    const smm_allocation *found = allocation_at(address);
    return found && found->begun < c->earlier->id && !smm_is_service(found) ? found : NULL;
}

static bool is_shared(void *context, uint64_t address, const smm_span *earlier) {
    (void)earlier;
    return shared_at(context, address);
}

static bool report(void *context, uint64_t address, const smm_span *earlier) {
    comparison *c = context;
    smm_race *race = &c->race;
    if (!(race->allocation = shared_at(c, address))) return false;
    race->later.address = address;
    race->earlier.address = earlier->start;
    race->earlier.witness = earlier->first;
    if (!c->footprint ||
        smx_footprint_witness(c->footprint, address, race->later.use, &race->later.witness))
        smm_race_report(race);
    return ++c->meetings >= MOST_MEETINGS;
}

static bool conflict(smx_use a, smx_use b) {
    if (a == SMX_WRITE || b == SMX_WRITE) return true;
    return (a == SMX_READ && b == SMX_ATOMIC_WRITE) || (a == SMX_ATOMIC_WRITE && b == SMX_READ);
}

static void compare(comparison *c) {
    smm_side *later = &c->race.later, *earlier = &c->race.earlier;
    earlier->deed = &c->earlier->deed;
    for (later->use = 0; later->use < SMX_USES; later->use++) {
        const smm_spans *spans = &later->deed->uses[later->use];
        for (earlier->use = 0; spans->count && earlier->use < SMX_USES; earlier->use++)
            if (conflict(later->use, earlier->use) &&
                smm_spans_meet(spans, &earlier->deed->uses[earlier->use], report, c))
                return;
    }
}

/* Whether the later kernel so uses a word that the earlier one wrote atomically. */
static bool takes_signal(comparison *c, smx_use use) {
    return smm_spans_meet(&c->race.later.deed->uses[use], &c->earlier->deed.uses[SMX_ATOMIC_WRITE],
                          is_shared, c);
}

/* Kernels can wait for each other by themselves. One that reads another's flag is taken to come
 * after it. Two that change one word may hold a lock, or may only be counting: they do not race
 * with each other, but their streams stay unordered. */
static void compare_with_chain(comparison *c, const smm_list *records, uint64_t *waited_for) {
    for (size_t i = records->count; i--;) {
        c->earlier = records->items[i];
        if (c->earlier->tick <= *waited_for || c->meetings >= MOST_MEETINGS) return;
        if (!may_meet(&c->outline, &c->earlier->outline)) continue;
        if (takes_signal(c, SMX_ATOMIC_READ)) {
            *waited_for = c->earlier->tick;
            return;
        }
        if (takes_signal(c, SMX_ATOMIC_WRITE)) return;
        compare(c);
    }
}

/* ---- Adding ---- */

static void keep(smm_deed *deed, smm_turn *turn) {
    int c = smm_turn_tick(turn);
    record made = {turn->clock.ticks[c], outline_of(deed), *deed, smm_fresh_id()};
    record *r = malloc(sizeof *r);
    size_t weight = weight_of(&made);
    forget_repeat(&chains[c], deed);
    make_room(weight);
    if (!r || !smm_list_add(&chains[c].records, r)) {
        clear_deed(deed);
        free(r);
        return;
    }
    *r = made;
    chains[c].weight += weight;
    total_weight += weight;
}

smm_deed smm_deed_of_call(smm_site site, const char *otherwise) {
    smm_deed deed = {.caller = site.caller};
    strncat(deed.call, site.call ? site.call : otherwise, sizeof deed.call - 1);
    return deed;
}

void smm_pending_add(smm_deed *deed, const smx_footprint *footprint, smm_turn *turn) {
    if (!smm_checks_are_on()) {
        clear_deed(deed);
        return;
    }
    deed->queue = turn->queue;
    for (int use = 0; !footprint && use < SMX_USES; use++) /* a footprint comes in order */
        smm_spans_sort(&deed->uses[use]);
    forget_finished();
    comparison c = {.race.later.deed = deed, .footprint = footprint, .outline = outline_of(deed)};
    for (int chain = 0; chain < smm_chains_used(); chain++)
        compare_with_chain(&c, &chains[chain].records, &turn->clock.ticks[chain]);
    keep(deed, turn);
}

static void add_extent(void *deed, const smx_extent *extent) {
    smm_spans_add_extent(&((smm_deed *)deed)->uses[extent->use], extent);
}

/* The host may poll a flag in pinned memory, and so know that the kernel has got that far. */
static bool signals_host(const smm_deed *deed) {
    const smm_spans *flags = &deed->uses[SMX_ATOMIC_WRITE];
    for (size_t i = 0; i < flags->count; i++) {
        const smm_allocation *found = allocation_at(flags->items[i].start);
        if (found && found->type == hipMemoryTypeHost) return true;
    }
    return false;
}

void smm_pending_add_kernel(hipFunction_t kernel, const smx_footprint *footprint, smm_turn *turn) {
    smm_deed deed = {.kernel = kernel};
    smx_footprint_visit(footprint, add_extent, &deed);
    bool signals = signals_host(&deed);
    smm_pending_add(&deed, footprint, turn);
    if (signals) smm_host_waits_for(&turn->clock);
}
