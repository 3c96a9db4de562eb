#include "../run/program.h"
#include "idioms.h"
#include "state.h"

#include <sched.h>

#define PEEK(atomic) atomic_load_explicit(&(atomic), memory_order_acquire)
#define POST(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_release)

/* ---- Time ---- */

void smx_start_global_races(smx_group *group) {
    group->checks->global = (smx_global_group){0};
    for (int i = 0; i < group->wave_count; i++)
        group->waves[i].checks->global = (smx_global_wave){0};
}

void smx_finish_global_races(smx_group *group) {
    if (group->checks->global.actor) POST(group->checks->global.actor->has_ended, true);
}

/* Returns the time before. Once the clock stops, all that follows counts as ordered. */
static uint32_t tick(smx_actor *actor) {
    uint32_t before = PEEK(actor->now);
    POST(actor->now, MIN(before + 1, SMX_END_OF_TIME));
    return before;
}

void smx_order_global(smx_group *group) {
    smx_global_group *own = &group->checks->global;
    if (own->actor) own->published = tick(own->actor);
    own->barriers = group->barriers_passed;
}

static bool has_unwaited_stores(const smx_wave *wave) {
    return !smx_has_finished(&wave->checks->waits, wave->checks->global.first_unwaited);
}

void smx_note_fence(smx_wave *wave) {
    smx_global_group *own = &wave->group->checks->global;
    own->has_fenced = true;
    if (own->actor) POST(own->actor->has_fenced, true);
}

void smx_release(smx_wave *wave) {
    smx_global_group *own = &wave->group->checks->global;
    uint32_t from = wave->checks->global.unwaited_from;
    if (!own->actor) return;
    POST(own->actor->unwaited, has_unwaited_stores(wave) && from < SMX_END_OF_TIME
                                   ? wave->number << SMX_TIME_BITS | from
                                   : 0);
    if (!own->has_news) return;
    own->has_news = false;
    POST(own->actor->earlier, PEEK(own->actor->released));
    POST(own->actor->released_at, ++wave->worker->dispatch->checks->releases);
    POST(own->actor->released, tick(own->actor));
}

void smx_acquire(smx_wave *wave) {
    wave->group->checks->global.acquired_at = wave->worker->dispatch->checks->releases + 1;
}

static bool is_write(smx_use use) {
    return use == SMX_WRITE || use == SMX_ATOMIC_WRITE;
}

static bool is_unwaited(const smx_record *r) {
    uint32_t unwaited = PEEK(r->actor->unwaited);
    return r->use == SMX_WRITE && unwaited && unwaited >> SMX_TIME_BITS == r->wave &&
           r->time >= (unwaited & SMX_END_OF_TIME);
}

static bool is_released(const smx_record *r, uint32_t acquired_at) {
    smx_actor *actor = r->actor;
    if (r->time <= PEEK(actor->released) && acquired_at > PEEK(actor->released_at)) return true;
    return acquired_at && r->time <= PEEK(actor->earlier);
}

static bool is_observed(const smx_record *r, const smx_wave *wave) {
    return r->time <= PEEK(r->actor->observed) ||
           (PEEK(wave->worker->dispatch->checks->has_crowds_flags) && PEEK(r->actor->has_ended));
}

static bool needs_fence(const smx_record *r, smx_use later) {
    return r->use < SMX_ATOMIC_READ && later < SMX_ATOMIC_READ && !PEEK(r->actor->has_fenced);
}

static bool comes_before(const smx_record *r, const smx_wave *wave, smx_use later) {
    const smx_global_group *own = &wave->group->checks->global;
    if (r->actor == own->actor) return r->wave == wave->number || r->time <= own->published;
    if (!own->has_fenced && needs_fence(r, later)) return false;
    if (own->acquired_at && !r->is_crowd && is_observed(r, wave)) return true;
    return is_released(r, own->acquired_at) && !is_unwaited(r);
}

static smx_use use_of(const smx_wave *wave, const smx_access *access) {
    if (access->is_atomic || wave->step->instruction.memory.coherent)
        return access->writes ? SMX_ATOMIC_WRITE : SMX_ATOMIC_READ;
    return access->writes ? SMX_WRITE : SMX_READ;
}

static bool draws_a_number(const smx_step *step) {
    return (step->usage.traits & (SMX_UPDATES | SMX_CONTENDS)) == SMX_UPDATES && !smx_is_poll(step);
}

void smx_synchronize_access(smx_wave *wave, const smx_access *access) {
    smx_use use = use_of(wave, access);
    if (!access->lanes || use < SMX_ATOMIC_READ) return;
    if (access->region && access->region->is_printed) return; /* or printf would hide races */
    if (access->writes) smx_release(wave);
    if (access->writes && !wave->step->instruction.dst.place) return;
    wave->worker->checks->acquires = true;
    if (!draws_a_number(wave->step)) wave->group->checks->global.has_fenced = true;
}

/* ---- Meetings ---- */

typedef struct visit {
    smx_wave *wave;
    smx_record own;
    uint32_t merges_after; /* a record of its own from after this time can take more bytes */

    /* Of the line in hand. */
    const smx_piece *piece;
    smx_party rival;
    smx_actor *rivals_actor;
    uint64_t contested; /* with the rival */
    uint64_t rewritten; /* the bytes that one who is not ordered before it has stored too */
} visit;

static smx_party party_of(const smx_record *r, const smx_wave *wave) {
    const smx_dispatch *dispatch = wave->worker->dispatch;
    const smx_global_group *own = &wave->group->checks->global;
    const smx_step *step = smx_program_known_step(
        dispatch->launch->program, (uintptr_t)smx_instruction_of(dispatch, r), wave->lanes);
    return (smx_party){step ? step : wave->step, is_write(r->use), r->is_crowd ? -1 : (int)r->wave,
                       r->actor->group,
                       .is_unwaited = r->actor != own->actor && is_released(r, own->acquired_at) &&
                                      is_unwaited(r)};
}

static void observe(const visit *v, const smx_record *flag) {
    smx_launch_checks *launch = v->wave->worker->dispatch->checks;
    POST(flag->actor->observed, PEEK(flag->actor->now));
    POST(launch->has_plain_flags, true);
    if (flag->is_crowd) POST(launch->has_crowds_flags, true);
}

/* An atomic says for itself that it releases or acquires. A plain store that sets a flag is known
 * for that only now. */
static void hand_over(visit *v, const smx_record *r) {
    bool takes = is_write(r->use) && v->wave->step->instruction.dst.place;
    if (r->actor == v->own.actor) {
        if (takes) smx_order_group(v->wave->group);
    } else if (v->own.use == SMX_WRITE) {
        observe(v, &v->own);
    } else if (takes) {
        if (r->use == SMX_WRITE) observe(v, r);
        v->wave->worker->checks->acquires = v->wave->group->checks->global.has_fenced = true;
    }
}

/* Before gfx942 and gfx12 an atomic store is a plain one. So one lane's store, from a workgroup
 * that watches others' flags, may be setting its own. */
static bool may_set_flag(const smx_wave *wave) {
    bool are_alike = wave->family < SMX_GFX942 || wave->family == SMX_GFX11;
    return are_alike && wave->group->checks->global.acquired_at &&
           __builtin_popcountll(smx_exec(wave)) == 1;
}

/* Every wave of Triton's loads a small tensor, and one stores it back. The others' copies are dead.
 */
static bool is_spare_load(const visit *v, const smx_record *r) {
    const smx_record *load = r->use == SMX_READ ? r : &v->own, *store = load == r ? &v->own : r;
    return v->wave->worker->dispatch->launch->is_tritons && r->actor == v->own.actor &&
           load->use == SMX_READ && load->site < store->site;
}

static void meet(visit *v, const smx_record *r) {
    bool are_atomic = r->use >= SMX_ATOMIC_READ && v->own.use >= SMX_ATOMIC_READ;
    if (are_atomic && r->actor != v->own.actor) return;
    smx_party other = party_of(r, v->wave);
    smx_verdict verdict = smx_judge(&other, v->wave->step, is_write(v->own.use));
    if (verdict == SMX_HANDOVER) hand_over(v, r);
    if (verdict != SMX_RACE || is_spare_load(v, r)) return;
    if (r->is_crowd && PEEK(v->wave->worker->dispatch->checks->has_plain_flags)) return;

    uint64_t common = r->bytes & v->piece->bytes;
    if (other.writes && is_write(v->own.use)) {
        if (r->actor == v->own.actor && may_set_flag(v->wave)) common = 0;
        v->rewritten |= r->bytes;
    }
    if (common && (!v->contested || other.writes))
        v->rival = other, v->rivals_actor = r->actor, v->contested = common;
}

static int lane_at(const smx_access *access, uint64_t address) {
    EACH_LANE (lane, access->lanes)
        if (address - access->at[lane] < access->bytes) return lane;
    return SMX_WHOLE_WAVE;
}

/* A store that another thread has in hand must land before this one can be compared with it.
 * Returns false if that thread is waiting too, since it may be waiting for this one. */
static bool has_rival_stored(const visit *v) {
    const smx_dispatch *dispatch = v->wave->worker->dispatch;
    smx_actor *own = v->own.actor, *rival = v->rivals_actor;
    if (rival == own) return true;
    smx_storing storing;
    own->storing = SMX_AWAITS_A_STORE;
    while ((storing = rival->storing) == SMX_IS_STORING && !dispatch->has_failed)
        sched_yield();
    own->storing = SMX_IS_STORING;
    return storing == SMX_HAS_STORED;
}

static void accuse(const visit *v, const smx_access *access) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a kernel's addresses are the host's */
    const char *line = (const char *)(uintptr_t)v->piece->line;
    uint64_t certain = v->contested & ~v->rewritten;
    int first = lowest_one(certain ? certain : v->contested);
    int lane = lane_at(access, v->piece->line + first);
    if (certain)
        smx_report_race(v->wave, lane, SMX_IN_GLOBAL, line + first, access->writes, &v->rival);
    else if (!smx_is_reported(v->wave, SMX_GLOBAL_RACE) && has_rival_stored(v))
        smx_add_doubt(v->wave, lane, SMX_IN_GLOBAL, line, v->contested, &v->rival);
}

/* ---- A line's records ---- */

static bool can_merge(const visit *v, const smx_record *r) {
    return r->actor == v->own.actor && r->site == v->own.site && r->wave == v->own.wave &&
           (r->time > v->merges_after || r->time == SMX_END_OF_TIME);
}

/* The bytes that others have put to the same use. A later writer will meet one of them, unless it
 * is that one itself: so it takes two, or one that has ended. */
typedef struct peers {
    uint64_t one, enough;
} peers;

static void add_peer(peers *p, const smx_record *r) {
    p->enough |= r->bytes & (PEEK(r->actor->has_ended) ? UINT64_MAX : p->one);
    p->one |= r->bytes;
}

/* Where each workgroup has a column, every line would have a long list. Those that have released
 * nothing are alike to all who come later. Returns the record that the next may join. */
static smx_record *gather_crowd(smx_record *crowd, smx_record *r) {
    if (!PEEK(r->actor->has_ended) || PEEK(r->actor->released) || PEEK(r->actor->observed))
        return crowd;
    if (!crowd || crowd->site != r->site) return r;
    crowd->bytes |= r->bytes, crowd->is_crowd = true;
    r->bytes = 0;
    return crowd;
}

/* A store takes the place of all that came before it, and any other access that of its like. */
static void visit_line(visit *v, smx_held_line *line, smx_arena *arena) {
    uint64_t bytes = v->piece->bytes, of_siblings = 0;
    smx_record *own = NULL, *crowd = NULL;
    peers others = {0};
    bool is_only_read = v->own.use == SMX_READ;
    for (smx_record **link = &line->records, *r; (r = *link);) {
        bool is_like = r->use == v->own.use, is_ordered = comes_before(r, v->wave, v->own.use);
        if (r->bytes & bytes && !is_ordered && (is_write(r->use) || is_write(v->own.use)))
            meet(v, r);
        if (!own && can_merge(v, r))
            own = r;
        else if (v->own.use == SMX_WRITE || (is_like && is_ordered))
            r->bytes &= ~bytes;
        else if (is_like && r->actor == v->own.actor)
            of_siblings |= r->bytes;
        else if (is_like)
            add_peer(&others, r);
        is_only_read &= is_like;
        if (r->bytes) crowd = gather_crowd(crowd, r);

        if (r->bytes)
            link = &r->next;
        else
            *link = r->next, r->next = arena->spare, arena->spare = r;
    }

    uint64_t news = bytes & ~(others.enough | of_siblings);
    if (own) {
        own->bytes |= news;
    } else if (news) {
        own = arena->spare, arena->spare = own->next;
        *own = v->own, own->bytes = news, own->lane = v->piece->lane;
        own->next = line->records, line->records = own;
    }
    uint64_t of_this_group = of_siblings | (own ? own->bytes : 0);
    line->is_settled = is_only_read && !~(others.enough | (others.one & of_this_group));
}

static bool is_all_written(smx_wave *wave, const smx_access *access, const smx_piece *piece) {
    smx_region region = smx_region_of_piece(wave, access, piece);
    return !smx_doubtful_bytes(&region, piece->line);
}

/* ---- An access ---- */

static void begin_store(smx_wave *wave, smx_actor *actor, smx_use use) {
    smx_global_wave *own = &wave->checks->global;
    POST(actor->storing, SMX_IS_STORING);
    if (use != SMX_WRITE || has_unwaited_stores(wave)) return;
    tick(actor);
    own->unwaited_from = PEEK(actor->now);
    own->first_unwaited = smx_next_ticket(wave, 1 << SMX_IN_GLOBAL);
}

void smx_check_global_races(smx_wave *wave, const smx_access *access, const smx_pieces *pieces) {
    smx_global_group *own = &wave->group->checks->global;
    smx_use use = use_of(wave, access);
    if (!pieces->count) return;
    if (own->barriers != wave->group->barriers_passed) smx_order_global(wave->group);
    if (!own->actor) {
        own->actor = smx_new_actor(wave);
        own->actor->group = wave->group->number;
        tick(own->actor);
    }
    if (access->writes) begin_store(wave, own->actor, use);
    own->has_news = true;

    ptrdiff_t site = (wave->step->address - wave->worker->dispatch->launch->kernel->entry) / 4;
    visit v = {wave,
               {.actor = own->actor,
                .site = site,
                .use = use,
                .wave = wave->number,
                .time = PEEK(own->actor->now)},
               .merges_after = MAX(own->published, PEEK(own->actor->released))};
    for (v.piece = pieces->each; v.piece < pieces->each + pieces->count; v.piece++) {
        v.contested = v.rewritten = 0;
        smx_reserve_record(wave);
        smx_held_line line = smx_hold_line(wave, v.piece->line);
        visit_line(&v, &line, &wave->worker->checks->arena);
        line.is_settled = line.is_settled && is_all_written(wave, access, v.piece);
        smx_let_go_of_line(&line);
        if (v.contested) accuse(&v, access);
    }
}

void smx_finish_global_access(smx_wave *wave) {
    smx_actor *actor = wave->group->checks->global.actor;
    if (actor && PEEK(actor->storing)) POST(actor->storing, SMX_HAS_STORED);
}
