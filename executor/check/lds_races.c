#include "../run/blocks.h"
#include "../run/program.h"
#include "state.h"

#include <assert.h>

/* A stamp's fields. Later epochs make greater stamps, and 0 is none. */
enum {
    SITE = 0xffff, /* of the instruction: its address in words, cut short */
    WAVE_SHIFT = 16,
    WAVE = 31 << WAVE_SHIFT,
    FOREIGN = 1 << 21, /* not this wave's alone: others have joined it, or it is a load to LDS */
    UNWAITED = 1 << 22,
    EPOCH_SHIFT = 23,
    NO_EPOCH = 255,
    LAST_EPOCH = 240
};

typedef smx_stamp stamps __attribute__((vector_size(16)));

static size_t stamp_count(const smx_group *group) {
    return (group->lds.size + 3) / 4 * 4 >> group->checks->lds.shift;
}

bool smx_create_lds_stamps(smx_group *group) {
    size_t most = group->lds.size + 4;
    smx_lds_group *lds = &group->checks->lds;
    *lds = (smx_lds_group){smx_borrow(2 * most * sizeof(smx_stamp)), .shift = 2, .first_epoch = 1};
    if (!lds->writers) return false;
    lds->readers = lds->writers + most;
    memset(lds->writers, 0, stamp_count(group) * sizeof(smx_stamp));
    memset(lds->readers, 0, stamp_count(group) * sizeof(smx_stamp));
    return true;
}

static void halve_granule(smx_group *group) {
    smx_lds_group *lds = &group->checks->lds;
    lds->shift--;
    for (size_t i = stamp_count(group); i-- > 0;)
        lds->writers[i] = lds->writers[i / 2], lds->readers[i] = lds->readers[i / 2];
}

/* ---- Epochs ---- */

void smx_start_lds_races(smx_group *group) {
    group->checks->lds.last_write = INT32_MIN;
    for (int i = 0; i < group->wave_count; i++) {
        smx_lds_wave *own = &group->waves[i].checks->lds;
        own->barriers_waited = own->store_count = 0;
    }
}

/* Waves are at most one barrier apart. */
void smx_order_lds(smx_group *group) {
    group->checks->lds.first_epoch += 3;
}

/* The next workgroup to have this memory finds the stamps old. */
void smx_finish_lds_races(smx_group *group) {
    group->checks->lds.first_epoch += (int64_t)group->barriers_passed;
    smx_order_lds(group);
}

static smx_stamp turned_back(smx_stamp stamp, int64_t epochs) {
    int64_t epoch = stamp >> EPOCH_SHIFT;
    if (epoch == NO_EPOCH) return stamp;
    return epoch > epochs ? stamp - (smx_stamp)(epochs << EPOCH_SHIFT) : 0;
}

static void keep_epochs_small(smx_group *group) {
    smx_lds_group *lds = &group->checks->lds;
    int64_t now = lds->first_epoch + (int64_t)group->barriers_passed, epochs = now - 3;
    if (now < LAST_EPOCH) return;
    for (size_t i = 0, count = stamp_count(group); i < count; i++) {
        lds->writers[i] = turned_back(lds->writers[i], epochs);
        lds->readers[i] = turned_back(lds->readers[i], epochs);
    }
    lds->first_epoch -= epochs;
}

static smx_stamp epoch_after(const smx_wave *wave, uint64_t barriers) {
    int64_t epoch = wave->group->checks->lds.first_epoch + (int64_t)barriers;
    return (smx_stamp)MAX(epoch, 1) << EPOCH_SHIFT;
}

/* ---- An access ---- */

typedef struct visit {
    uint32_t offsets[SMX_MOST_LANES];
    uint64_t lanes;
    unsigned shift, count; /* of a lane's stamps */
    smx_stamp *writers, *readers;
    smx_stamp own;   /* that it leaves */
    smx_stamp floor; /* below which stamps are of epochs that it has waited out */
} visit;

static bool meets(const visit *v, smx_stamp other) {
    return other >= v->floor && (other & (WAVE | FOREIGN)) != (v->own & WAVE);
}

SPECIALIZED stamps load(const smx_stamp *at, unsigned count) {
    typedef uint64_t pairs __attribute__((vector_size(16)));
    stamps four;
    uint64_t two = 0;
    memcpy(count == 4 ? (void *)&four : &two, at, count * sizeof *at);
    return count == 4 ? four : (stamps)(pairs){two};
}

SPECIALIZED void store(smx_stamp *at, stamps values, unsigned count) {
    memcpy(at, &values, count * sizeof *at);
}

/* These three take up to four of each lane's stamps. */
SPECIALIZED bool any_meets(const visit *v, const smx_stamp *map, unsigned count) {
    smx_stamp floor = v->floor, wave = v->own & WAVE;
    unsigned shift = v->shift;
    stamps any = {0};
    EACH_LANE (lane, v->lanes) {
        stamps found = load(map + (v->offsets[lane] >> shift), count);
        any |= (found >= floor) & ((found & (WAVE | FOREIGN)) != wave);
    }
    return any[0] | any[1] | any[2] | any[3];
}

/* Reads and atomics leave the epoch's first stamp in place. */
SPECIALIZED void join(const visit *v, smx_stamp *map, unsigned count) {
    smx_stamp own = v->own, epoch = own >> EPOCH_SHIFT << EPOCH_SHIFT, wave = own & WAVE;
    unsigned shift = v->shift;
    EACH_LANE (lane, v->lanes) {
        smx_stamp *at = map + (v->offsets[lane] >> shift);
        stamps first = load(at, count), is_current = first >= epoch;
        stamps joined = first | (((first & WAVE) != wave) & FOREIGN);
        store(at, (joined & is_current) | (own & ~is_current), count);
    }
}

SPECIALIZED void replace(const visit *v, smx_stamp *map, unsigned count) {
    stamps own = {v->own, v->own, v->own, v->own};
    unsigned shift = v->shift;
    EACH_LANE (lane, v->lanes)
        store(map + (v->offsets[lane] >> shift), own, count);
}

typedef enum pass { SEARCH, JOIN, REPLACE } pass;

SPECIALIZED bool run_part(pass p, const visit *v, smx_stamp *map, unsigned count) {
    if (p == SEARCH) return any_meets(v, map, count);
    if (p == JOIN) join(v, map, count);
    if (p == REPLACE) replace(v, map, count);
    return false;
}

/* Returns whether a search has met another wave's stamp. */
SPECIALIZED bool run_pass(pass p, const visit *v, smx_stamp *map) {
    bool has_met = false;
    unsigned done = 0;
    for (; done + 4 <= v->count; done += 4)
        has_met |= run_part(p, v, map + done, 4);
    if (v->count & 2) has_met |= run_part(p, v, map + done, 2);
    if (v->count & 1) has_met |= run_part(p, v, map + v->count - 1, 1);
    return has_met;
}

static bool search(const visit *v, smx_stamp *map) {
    return run_pass(SEARCH, v, map);
}

/* ---- Meetings ---- */

/* A stamp has room for part of an address. The instruction is the nearest that fits it. */
static const smx_step *step_of(const smx_wave *wave, smx_stamp stamp) {
    enum { PERIOD = 4 * (SITE + 1), FARTHEST = 64 };
    const smx_program *program = wave->worker->dispatch->launch->program;
    uint64_t here = (uintptr_t)wave->step->address;
    uint64_t nearest = here + 4 * (int16_t)((stamp & SITE) - here / 4);
    for (int64_t i = 0; i < FARTHEST; i++) {
        uint64_t address = nearest + (i % 2 ? -(i + 1) : i) / 2 * PERIOD;
        const smx_step *step = smx_program_known_step(program, address, wave->lanes);
        if (step && step->usage.kind == SMX_MEMORY) return step;
    }
    return wave->step;
}

static smx_party party_of(const smx_wave *wave, smx_stamp stamp, bool writes) {
    int number = (stamp & WAVE) >> WAVE_SHIFT;
    const smx_step *step = step_of(wave, stamp);
    /* Those that joined this wave's own stamp are not known. */
    if (number == wave->number && !step->instruction.memory.lds) number = -1;
    return (smx_party){step, writes, number, wave->group->number, .is_unwaited = stamp & UNWAITED};
}

/* A wave's loads to LDS land in order. */
static bool follows_own_load(const visit *v, smx_stamp writer) {
    return v->own & FOREIGN && (writer & WAVE) == (v->own & WAVE);
}

/* A wave looks at one flag, and at many elements of an array. */
static bool is_spread(const visit *v) {
    EACH_LANE (lane, v->lanes)
        if (v->offsets[lane] != v->offsets[lowest_one(v->lanes)]) return true;
    return false;
}

typedef struct meeting {
    int lane;
    size_t granule;
    bool writes, is_in_array;
} meeting;

static smx_verdict judge(smx_wave *wave, const visit *v, const meeting *m, bool with_writer) {
    smx_stamp writer = v->writers[m->granule];
    smx_party other = party_of(wave, with_writer ? writer : v->readers[m->granule], with_writer);
    other.is_in_array = m->is_in_array;
    smx_verdict verdict = smx_judge(&other, wave->step, m->writes);
    if (verdict != SMX_RACE) return verdict;
    const char *at = wave->group->lds.start + (m->granule << v->shift);
    if (m->writes && writer >= v->floor)
        smx_add_doubt(wave, m->lane, SMX_IN_LDS, at, ones(1 << v->shift), &other);
    else
        smx_report_race(wave, m->lane, SMX_IN_LDS, at, m->writes, &other);
    return verdict;
}

/* Returns whether there was a handover, which orders the readers too if it passes a lock. */
static bool judge_granule(smx_wave *wave, const visit *v, const meeting *m) {
    smx_stamp writer = v->writers[m->granule];
    smx_verdict verdict =
        meets(v, writer) && !follows_own_load(v, writer) ? judge(wave, v, m, true) : SMX_HARMLESS;
    bool is_handover = verdict == SMX_HANDOVER && wave->step->instruction.dst.place;
    bool takes_lock = is_handover && wave->step->usage.traits & SMX_CONTENDS;
    if (verdict != SMX_RACE && !takes_lock && m->writes && meets(v, v->readers[m->granule]))
        judge(wave, v, m, false);
    return is_handover;
}

static bool judge_meetings(smx_wave *wave, const visit *v, bool writes) {
    bool is_handover = false, is_in_array = is_spread(v);
    EACH_LANE (lane, v->lanes)
        for (unsigned i = 0; i < v->count; i++) {
            meeting m = {lane, (v->offsets[lane] >> v->shift) + i, writes, is_in_array};
            is_handover |= judge_granule(wave, v, &m);
        }
    return is_handover;
}

/* ---- Stores that no wait has finished ---- */

static void restamp(smx_wave *wave, smx_lds_store *store, smx_stamp stamp) {
    enum { AUTHOR = SITE | WAVE };
    smx_lds_group *lds = &wave->group->checks->lds;
    EACH_LANE (lane, store->lanes) {
        smx_stamp *at = lds->writers + (store->offsets[lane] >> lds->shift);
        for (unsigned i = 0; i < store->bytes >> lds->shift; i++)
            at[i] = (at[i] & AUTHOR) == (stamp & AUTHOR) ? stamp : at[i];
    }
    store->stamp = stamp;
}

void smx_hold_unwaited_stores(smx_wave *wave) {
    smx_lds_wave *own = &wave->checks->lds;
    if (own->store_count) smx_land_stores(wave);
    for (smx_lds_store *store = own->stores; store < own->stores + own->store_count; store++) {
        if (store->is_held) continue;
        restamp(wave, store, store->stamp | UNWAITED | NO_EPOCH << EPOCH_SHIFT);
        store->is_held = true;
        wave->group->checks->lds.held_stores++;
    }
}

static void land(smx_wave *wave, smx_lds_store *store) {
    smx_lds_group *lds = &wave->group->checks->lds;
    if (!store->is_held) return;
    keep_epochs_small(wave->group);
    smx_stamp late =
        store->ticket.queue == SMX_LOADS && store->barrier == wave->awaited ? 0 : UNWAITED;
    restamp(wave, store, (store->stamp & (SITE | WAVE)) | late | epoch_after(wave, wave->awaited));
    lds->last_write = MAX(lds->last_write, (int64_t)wave->awaited);
    lds->held_stores--;
}

void smx_land_stores(smx_wave *wave) {
    smx_lds_wave *own = &wave->checks->lds;
    int kept = 0;
    for (int i = 0; i < own->store_count; i++) {
        if (smx_has_finished(&wave->checks->waits, own->stores[i].ticket))
            land(wave, &own->stores[i]);
        else if (kept++ != i)
            own->stores[kept - 1] = own->stores[i];
    }
    own->store_count = kept;
}

/* The counters' limits keep the list short of full. */
static void remember_store(smx_wave *wave, const visit *v, unsigned bytes) {
    smx_lds_wave *own = &wave->checks->lds;
    if (own->store_count == SMX_MOST_LDS_STORES) smx_land_stores(wave);
    assert(own->store_count < SMX_MOST_LDS_STORES);
    smx_lds_store *store = &own->stores[own->store_count++];
    memcpy(store->offsets, v->offsets, sizeof v->offsets);
    store->lanes = v->lanes, store->bytes = bytes, store->stamp = v->own;
    store->ticket = smx_next_ticket(wave, 1 << SMX_IN_LDS);
    store->barrier = wave->awaited;
    store->is_held = v->own & FOREIGN;
    wave->group->checks->lds.held_stores += store->is_held;
}

/* ---- All together ---- */

static void measure(visit *v, const smx_wave *wave, const smx_access *access) {
    smx_lds_group *lds = &wave->group->checks->lds;
    uint32_t start = (uintptr_t)wave->group->lds.start, low_bits = access->bytes;
    v->lanes = access->lanes & ~access->strays;
    for (int lane = 0; lane < (wave->lanes & 96); lane++)
        low_bits |= v->offsets[lane] = (uint32_t)access->at[lane] - start;
    if (low_bits % 4 && v->lanes != wave->all_lanes) {
        low_bits = access->bytes;
        EACH_LANE (lane, v->lanes)
            low_bits |= v->offsets[lane];
    }
    while (low_bits & ones(lds->shift))
        halve_granule(wave->group);
    v->shift = lds->shift, v->count = access->bytes >> lds->shift;
    v->writers = lds->writers, v->readers = lds->readers;
}

static void stamp(visit *v, const smx_wave *wave, bool is_load_to_lds) {
    keep_epochs_small(wave->group);
    v->floor = epoch_after(wave, wave->checks->lds.barriers_waited);
    v->own = ((uintptr_t)wave->step->address / 4 & SITE) | wave->number << WAVE_SHIFT |
             (is_load_to_lds ? FOREIGN | UNWAITED | NO_EPOCH << EPOCH_SHIFT
                             : epoch_after(wave, wave->awaited));
}

void smx_check_lds_races(smx_wave *wave, const smx_access *access) {
    smx_lds_group *lds = &wave->group->checks->lds;
    bool is_load_to_lds = wave->step->instruction.memory.lds;
    if (wave->group->wave_count == 1 && !is_load_to_lds && !lds->held_stores) return;

    visit v;
    measure(&v, wave, access);
    stamp(&v, wave, is_load_to_lds);
    bool may_meet_writer =
        lds->held_stores || lds->last_write >= (int64_t)wave->checks->lds.barriers_waited;
    bool has_met =
        (may_meet_writer && search(&v, v.writers)) || (access->writes && search(&v, v.readers));
    if (has_met && judge_meetings(wave, &v, access->writes)) {
        smx_order_group(wave->group);
        stamp(&v, wave, is_load_to_lds);
    }
    if (access->writes && !access->is_atomic)
        run_pass(REPLACE, &v, v.writers);
    else
        run_pass(JOIN, &v, access->writes ? v.writers : v.readers);
    if (!access->writes) return;
    lds->last_write = MAX(lds->last_write, (int64_t)wave->awaited);
    remember_store(wave, &v, access->bytes);
}
