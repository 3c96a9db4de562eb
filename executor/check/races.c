#include "idioms.h"
#include "state.h"

#include <stdio.h>

static bool is_atomic(const smx_step *step, bool is_in_array) {
    return step->usage.traits & SMX_UPDATES || (step->instruction.memory.coherent && !is_in_array);
}

/* Whether it looks for a flag or a lock. On most cards the store that sets one is a plain store. */
static bool is_watching(const smx_step *step, bool writes, bool is_in_array) {
    if (step->instruction.dst.place == SMX_ABSENT) return false;
    return (!writes && is_atomic(step, is_in_array)) || step->usage.traits & SMX_CONTENDS ||
           smx_is_poll(step);
}

smx_verdict smx_judge(const smx_party *earlier, const smx_step *later, bool later_writes) {
    bool is_in_array = earlier->is_in_array;
    bool was_atomic = is_atomic(earlier->step, is_in_array);
    if (was_atomic && is_atomic(later, is_in_array))
        return earlier->writes && later->instruction.dst.place ? SMX_HANDOVER : SMX_HARMLESS;
    if (earlier->writes && is_watching(later, later_writes, is_in_array)) return SMX_HANDOVER;
    if (later_writes && is_watching(earlier->step, earlier->writes, is_in_array))
        return SMX_HANDOVER;
    if (!later_writes && was_atomic && smx_is_guess(later)) return SMX_HARMLESS;
    if (!earlier->writes && is_atomic(later, is_in_array) && smx_is_guess(earlier->step))
        return SMX_HARMLESS;
    return SMX_RACE;
}

void smx_order_group(smx_group *group) {
    smx_order_lds(group);
    smx_order_global(group);
}

/* ---- Reports ---- */

static const char *deed_of(const smx_step *step, bool writes) {
    return step->usage.traits & SMX_UPDATES ? "updates" : writes ? "writes" : "reads";
}

static smx_words name_of(const smx_party *party, const smx_wave *wave) {
    uint32_t id[3];
    smx_words w = {"another wave"};
    smx_block_of(wave->worker->dispatch, party->group, id);
    if (party->group != wave->group->number && party->wave < 0)
        snprintf(w.text, sizeof w.text, "another block");
    else if (party->group != wave->group->number)
        snprintf(w.text, sizeof w.text, "block (%u, %u, %u), wave %d", id[0], id[1], id[2],
                 party->wave);
    else if (party->wave >= 0)
        snprintf(w.text, sizeof w.text, "wave %d", party->wave);
    return w;
}

static const char *what_is_missing(const smx_party *other, const smx_wave *wave) {
    if (other->group != wave->group->number)
        return other->is_unwaited ? "and no fence finishes that store before its block signals"
                                  : "and nothing orders the two blocks";
    if (!other->is_unwaited) return "with no barrier between";
    return other->step->instruction.memory.lds
               ? "and no wait finishes that load to LDS in time"
               : "and no wait finishes that store before the barrier";
}

void smx_report_race(const smx_wave *wave, int lane, smx_space space, const void *at, bool writes,
                     const smx_party *other) {
    smx_mistake mistake = space == SMX_IN_LDS ? SMX_LDS_RACE : SMX_GLOBAL_RACE;
    if (smx_is_reported(wave, mistake)) return;
    char where[32];
    if (space == SMX_IN_LDS)
        snprintf(where, sizeof where, "offset %td", (const char *)at - wave->group->lds.start);
    else
        snprintf(where, sizeof where, "%p", at);
    smx_report(
        wave, lane, mistake, other->step->address, "a race in %s: it %s %s, which %s %s at %s, %s",
        space == SMX_IN_LDS ? "shared memory (LDS)" : "global memory", deed_of(wave->step, writes),
        where, name_of(other, wave).text, deed_of(other->step, other->writes),
        smx_place_of(wave->worker->dispatch->launch, other->step->address).text,
        what_is_missing(other, wave));
}

/* ---- Doubts ---- */

void smx_add_doubt(smx_wave *wave, int lane, smx_space space, const void *at, uint64_t bytes,
                   const smx_party *other) {
    smx_doubts *doubts = &wave->worker->checks->doubts;
    if (doubts->count == SMX_MOST_DOUBTS) return;
    smx_doubt *doubt = &doubts->each[doubts->count++];
    doubt->at = at, doubt->bytes = bytes, doubt->lane = lane, doubt->space = space;
    doubt->other = *other;
    EACH_LANE (i, bytes)
        doubt->old[i] = doubt->at[i];
}

void smx_settle_doubts(smx_wave *wave) {
    smx_doubts *doubts = &wave->worker->checks->doubts;
    for (const smx_doubt *doubt = doubts->each; doubt < doubts->each + doubts->count; doubt++)
        EACH_LANE (i, doubt->bytes)
            if (doubt->old[i] != doubt->at[i])
                smx_report_race(wave, doubt->lane, doubt->space,
                                doubt->at + lowest_one(doubt->bytes), true, &doubt->other);
    doubts->count = 0;
}
