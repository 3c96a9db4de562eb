#include "state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_TRIAL = 8, /* in rounds, as are the next two */
    USUAL_TRIAL = 24,
    REST = 8,         /* between looks at one that is stuck */
    STRICT_SHARE = 4, /* a strict trial may last for one part in so many of the rounds before it */
    HOST_SECONDS = 10 /* that another of the host's threads has to end a poll */
};

typedef struct suspect {
    smx_register_set known;              /* those that it has touched, */
    uint32_t (*values)[SMX_MOST_LANES];  /* as they were at the last look */
    uint64_t excused[SMX_ALL_REGISTERS]; /* lanes that may differ from one look to the next */
    uint64_t varying[SMX_ALL_REGISTERS]; /* lanes that depend on those, now */
    const smx_step *poll;
} suspect;

typedef struct smx_trial {
    uint64_t situation, memory; /* digests, from the last look */
    uint64_t generation;        /* at the last look */
    uint64_t counted_in;        /* one more than the generation that has counted it as stuck */
    uint64_t length, deadline;  /* in rounds */
    bool is_strict, is_stuck, reads_global, reads_host;

    int store_count; /* of the instruction in hand */
    uint64_t stored_over;
    smx_access stores[SMX_MOST_PIECES];
    suspect suspects[];
} trial;

static smx_stalemate *stalemate_of(const smx_group *group) {
    return &group->waves->worker->dispatch->checks->stalemate;
}

static uint64_t generation_of(const smx_stalemate *stalemate) {
    return stalemate->ended_groups + stalemate->changes;
}

static void acquit(smx_group *group) {
    smx_progress *progress = &group->checks->progress;
    if (progress->trial && progress->trial->is_stuck) stalemate_of(group)->changes++;
    free(progress->trial);
    progress->trial = NULL;
    progress->next_look = 2 * progress->rounds;
    progress->acquittals++;
}

void smx_start_progress(smx_group *group) {
    free(group->checks->progress.trial);
    group->checks->progress = (smx_progress){.next_look = FIRST_TRIAL};
}

/* ---- Digests ---- */

static uint64_t mix(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * 0x9e3779b97f4a7c15;
    return digest ^ digest >> 29;
}

static uint64_t mix_bytes(uint64_t digest, const char *bytes, size_t size) {
    for (size_t done = 0; done < size; done += 8) {
        uint64_t word = 0;
        memcpy(&word, bytes + done, size - done >= 8 ? 8 : size - done);
        digest = mix(digest, word);
    }
    return digest;
}

static uint64_t situation_of(const smx_group *group) {
    uint64_t digest = 0;
    for (const smx_wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        digest = mix(mix(digest, (uintptr_t)wave->resume), smx_exec(wave));
        digest = mix(mix(digest, smx_has_arrived(wave)), wave->awaited_global);
        digest = mix(digest, wave->mode);
    }
    return digest;
}

static uint64_t own_memory_of(const smx_group *group) {
    uint64_t digest = mix_bytes(0, group->lds.start, group->lds.size);
    for (const smx_wave *wave = group->waves; wave < group->waves + group->wave_count; wave++)
        digest = mix_bytes(digest, wave->scratch,
                           (size_t)wave->worker->dispatch->scratch_stride * wave->lanes);
    return digest;
}

static uint64_t bytes_under(const smx_access *access) {
    uint64_t digest = 0;
    EACH_LANE (lane, access->lanes)
        digest = mix_bytes(digest, smx_host_address(access, lane), access->bytes);
    return digest;
}

/* ---- Registers ---- */

static uint32_t value_of(const smx_wave *wave, unsigned r, int lane) {
    if (r < SMX_FIRST_SCALAR) return smx_row(wave, r)[lane];
    return r == SMX_SCC_REGISTER ? wave->scc : wave->s[r - SMX_FIRST_SCALAR];
}

static void keep(suspect *s, const smx_wave *wave, unsigned r) {
    for (int lane = 0; lane < wave->lanes; lane++)
        s->values[r][lane] = value_of(wave, r, lane);
}

static uint64_t changed_lanes(const suspect *s, const smx_wave *wave, unsigned r) {
    uint64_t changed = 0;
    for (int lane = 0; lane < wave->lanes; lane++)
        changed |= (uint64_t)(s->values[r][lane] != value_of(wave, r, lane)) << lane;
    return changed;
}

static uint64_t varying_in(const suspect *s, const smx_span *spans) {
    uint64_t lanes = 0;
    EACH_SPAN (span, spans)
        EACH_REGISTER (r, span)
            lanes |= s->varying[r];
    return lanes;
}

static void follow(suspect *s, const smx_wave *wave, const smx_step *step) {
    const smx_usage *usage = &step->usage;
    uint64_t sources = usage->kind == SMX_SYSTEM ? UINT64_MAX : varying_in(s, usage->reads);
    EACH_SPAN (span, usage->writes)
        EACH_REGISTER (r, span) {
            uint64_t written = smx_lanes_used(wave, step, span);
            if (!(usage->traits & SMX_MERGES)) s->varying[r] &= ~written;
            if (sources) s->varying[r] |= usage->kind == SMX_ANY_LANE ? wave->all_lanes : written;
        }
}

void smx_try_step(smx_wave *wave, const smx_step *step) {
    trial *t = wave->group->checks->progress.trial;
    suspect *s = &t->suspects[wave->number];
    const smx_usage *usage = &step->usage;
    EACH_SPAN (span, usage->writes)
        EACH_REGISTER (r, span) {
            if (!smx_set_has(&s->known, r)) keep(s, wave, r);
            smx_set_put(&s->known, r, true);
        }
    if (usage->traits & SMX_GRID_BARRIER) t->reads_global = true, s->poll = wave->step;
    if (usage->kind == SMX_MEMORY && step->instruction.dst.place && !s->poll) s->poll = wave->step;

    bool decides = usage->kind < SMX_OWN_LANE && varying_in(s, usage->reads);
    bool is_displaced = step != wave->step && s->varying[SMX_FIRST_SCALAR + SMX_M0];
    follow(s, wave, step);
    const uint64_t *exec = &s->varying[SMX_FIRST_SCALAR + SMX_EXEC];
    if (decides || is_displaced || exec[0] || exec[1]) acquit(wave->group);
}

void smx_try_access(smx_wave *wave, const smx_access *access) {
    trial *t = wave->group->checks->progress.trial;
    if (!access->lanes) return;
    if (wave->step->instruction.dst.place || !access->writes) {
        t->reads_global |= !access->region || !access->region->read_only;
        t->reads_host |= !access->region || access->region->is_shared_with_host;
        if (wave->step->instruction.memory.coherent || access->is_atomic)
            t->suspects[wave->number].poll = wave->step;
    }
    if (!access->writes) return;
    if (t->store_count == SMX_MOST_PIECES) {
        acquit(wave->group);
        return;
    }
    t->stores[t->store_count++] = *access;
    t->stored_over = mix(t->stored_over, bytes_under(access));
}

void smx_try_stores(smx_wave *wave) {
    trial *t = wave->group->checks->progress.trial;
    uint64_t digest = 0, before = t->stored_over;
    for (int i = 0; i < t->store_count; i++)
        digest = mix(digest, bytes_under(&t->stores[i]));
    t->store_count = 0, t->stored_over = 0;
    if (digest != before) acquit(wave->group);
}

/* Returns whether all that has changed was excused already. The rest is from now on. */
static bool is_as_before(suspect *s, const smx_wave *wave) {
    bool is_same = true;
    for (unsigned r = 0; r < SMX_ALL_REGISTERS; r++) {
        if (!smx_set_has(&s->known, r)) continue;
        uint64_t differing = changed_lanes(s, wave, r) | s->varying[r];
        keep(s, wave, r);
        is_same &= !(differing & ~s->excused[r]);
        s->varying[r] = s->excused[r] |= differing;
    }
    return is_same;
}

static bool have_all_recurred(const trial *t, const smx_group *group) {
    for (int i = 0; i < group->wave_count; i++) {
        const suspect *s = &t->suspects[i];
        for (unsigned r = 0; r < SMX_ALL_REGISTERS; r++)
            if (smx_set_has(&s->known, r) && changed_lanes(s, &group->waves[i], r)) return false;
    }
    return true;
}

/* ---- Verdicts ---- */

static void begin_trial(smx_group *group) {
    smx_progress *progress = &group->checks->progress;
    size_t waves = group->wave_count, values = SMX_ALL_REGISTERS * sizeof *(suspect){0}.values;
    size_t head = sizeof(trial) + waves * sizeof(suspect);
    head += -head % _Alignof(trial);
    trial *t = progress->trial = aligned_alloc(_Alignof(trial), head + waves * values);
    if (!t) return;
    memset(t, 0, head);
    for (size_t i = 0; i < waves; i++)
        t->suspects[i].values = (void *)((char *)t + head + i * values);
    t->situation = situation_of(group);
    t->memory = own_memory_of(group);
    t->generation = generation_of(stalemate_of(group));
    t->is_strict = progress->acquittals % 2;
    t->length = MAX(t->is_strict ? progress->rounds / STRICT_SHARE : 0, USUAL_TRIAL);
    t->deadline = progress->rounds + t->length;
}

static smx_words circumstances(const smx_group *group) {
    const smx_dispatch *dispatch = group->waves->worker->dispatch;
    smx_words w = {""};
    for (int i = group->wave_count; i--;)
        if (group->waves[i].resume && !smx_can_run(&group->waves[i]))
            snprintf(w.text, sizeof w.text, "; so wave %d can never pass the barrier at %.500s", i,
                     smx_place_of(dispatch->launch, group->waves[i].step->address).text);
    uint64_t started = dispatch->next_group;
    if (group->checks->progress.trial->reads_global && started < dispatch->group_count)
        snprintf(w.text, sizeof w.text,
                 "; %" PRIu64 " more cannot start, since the card holds %u at once",
                 dispatch->group_count - started, dispatch->launch->resident_groups);
    return w;
}

_Noreturn static void condemn(smx_group *group, const char *cause) {
    smx_words more = circumstances(group);
    smx_wave *wave = group->waves;
    while (!smx_can_run(wave) && wave + 1 < group->waves + group->wave_count)
        wave++;
    const smx_step *poll = group->checks->progress.trial->suspects[wave->number].poll;
    if (poll) wave->step = poll;
    smx_fault(wave, MAX(lowest_one(smx_exec(wave)), 0), SMX_ENDLESS, "%s%s", cause, more.text);
}

/* Counts the workgroup as stuck. Returns whether all have been, for long enough. */
static bool joins_stalemate(smx_group *group, trial *t, bool *awaits_host) {
    const smx_dispatch *dispatch = group->waves->worker->dispatch;
    smx_stalemate *s = stalemate_of(group);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    pthread_mutex_lock(&s->lock);
    uint64_t running = MIN(dispatch->next_group, dispatch->group_count) - s->ended_groups;
    bool is_current = t->generation == generation_of(s);
    if (is_current && s->generation != t->generation + 1)
        s->generation = t->generation + 1, s->stuck_groups = 0, s->awaits_host = false;
    if (is_current && t->counted_in != s->generation) {
        t->counted_in = s->generation;
        s->stuck_groups++, s->awaits_host |= t->reads_host, s->since = now;
    }
    *awaits_host = s->awaits_host;
    bool is_over = is_current && s->stuck_groups == running &&
                   (!s->awaits_host || now.tv_sec - s->since.tv_sec > HOST_SECONDS);
    pthread_mutex_unlock(&s->lock);
    return is_over;
}

static void find_stuck(smx_group *group, trial *t) {
    bool awaits_host;
    if (!t->reads_global) condemn(group, "this loop can never end: nothing that it tests changes");
    group->has_polled = true;
    if (!t->is_stuck)
        stalemate_of(group)->changes++;
    else if (joins_stalemate(group, t, &awaits_host))
        condemn(group, awaits_host
                           ? "this poll does not end: every running block waits, and for ten "
                             "seconds the host has not answered, as it cannot from the thread that "
                             "launched them"
                           : "this poll can never end: every running block waits");
    t->is_stuck = true;
}

void smx_check_progress(smx_group *group) {
    smx_progress *progress = &group->checks->progress;
    trial *t = progress->trial;
    if (t && t->is_stuck) group->has_polled = true;
    if (++progress->rounds < progress->next_look) return;
    if (!t) {
        begin_trial(group);
        return;
    }
    if (progress->rounds > t->deadline) {
        acquit(group);
        return;
    }
    if (situation_of(group) != t->situation || (t->is_strict && !have_all_recurred(t, group)))
        return;

    uint64_t generation = generation_of(stalemate_of(group));
    bool is_same = true;
    for (int i = 0; i < group->wave_count; i++)
        is_same &= is_as_before(&t->suspects[i], &group->waves[i]);
    if (own_memory_of(group) != t->memory || (t->is_stuck && !is_same)) {
        acquit(group);
        return;
    }
    if (is_same) {
        find_stuck(group, t);
        progress->next_look = progress->rounds + (t->counted_in > generation ? REST : 0);
        t->deadline = progress->next_look + t->length;
    }
    t->generation = generation;
}
