#include "state.h"

#include <stdio.h>

void smx_start_waits(smx_wave *wave) {
    memset(&wave->checks->waits, 0, offsetof(smx_waits, arrivals));
}

/* ---- Joining a queue ---- */

/* A flat instruction's data come by the way that its addresses went. */
static smx_queue queue_of(const smx_wave *wave, const smx_step *step, unsigned spaces) {
    const smx_instruction *instruction = &step->instruction;
    if (instruction->encoding <= SMX_SMEM) return SMX_SCALARS;
    if (instruction->encoding == SMX_DS ||
        (instruction->encoding == SMX_FLAT && spaces == 1 << SMX_IN_LDS))
        return SMX_LDS_QUEUE;
    bool returns =
        instruction->dst.place || instruction->memory.lds || step->usage.traits & SMX_INVALIDATES;
    return returns || !smx_is_rdna(wave->family) ? SMX_LOADS : SMX_STORE_QUEUE;
}

smx_ticket smx_next_ticket(const smx_wave *wave, unsigned spaces) {
    smx_queue queue = queue_of(wave, wave->step, spaces);
    return (smx_ticket){wave->checks->waits.issued[queue] + 1, queue};
}

static void let_fall(smx_waits *waits, smx_queue queue, uint64_t left) {
    if (waits->issued[queue] - waits->finished[queue] > left)
        waits->finished[queue] = waits->issued[queue] - left;
}

/* A wave stalls rather than overflow a counter. */
static void issue(smx_wave *wave, smx_queue queue) {
    smx_waits *waits = &wave->checks->waits;
    waits->issued[queue]++;
    if (queue != SMX_SCALARS)
        let_fall(waits, queue, queue == SMX_LDS_QUEUE && !smx_is_rdna(wave->family) ? 15 : 63);
}

static void join_queue(smx_wave *wave, const smx_step *step, unsigned spaces) {
    smx_waits *waits = &wave->checks->waits;
    smx_queue queue = queue_of(wave, step, spaces);
    issue(wave, queue);
    if (step->instruction.encoding == SMX_FLAT)
        issue(wave, queue == SMX_LDS_QUEUE ? queue_of(wave, step, 0) : SMX_LDS_QUEUE);

    const smx_span *dst = step->usage.writes;
    smx_arrival arrival = {
        {waits->issued[queue], queue}, smx_lanes_used(wave, step, dst), dst->bits, wave->step};
    EACH_REGISTER (r, dst) {
        waits->arrivals[r] = arrival;
        smx_set_put(&waits->pending, r, true);
    }
}

/* ---- Waiting ---- */

/* Scalar loads finish in any order, so only a count of zero says anything of them. */
static void await_scalars(smx_waits *waits, unsigned left) {
    if (!left) let_fall(waits, SMX_SCALARS, 0);
}

static void await_shared_counter(smx_waits *waits, unsigned left) {
    let_fall(waits, SMX_LDS_QUEUE, left);
    await_scalars(waits, left);
}

static void await_fields(smx_waits *waits, smx_family family, unsigned fields) {
    if (smx_is_rdna(family)) {
        let_fall(waits, SMX_LOADS, field(fields, 10, 6));
        await_shared_counter(waits, field(fields, 4, 6));
    } else {
        let_fall(waits, SMX_LOADS, field(fields, 0, 4) | field(fields, 14, 2) << 4);
        await_shared_counter(waits, field(fields, 8, 4));
    }
}

static void await(smx_wave *wave, const smx_step *step) {
    smx_waits *waits = &wave->checks->waits;
    unsigned fields = step->instruction.immediate, counters = step->parameter;
    unsigned low = field(fields + smx_uniform(wave, step, 0), 0, 6);
    unsigned high = counters & SMX_DS_COUNTER ? field(fields, 8, 6) : low;
    if (counters & SMX_FIELDS_OF_COUNTERS) await_fields(waits, wave->family, fields);
    if (counters & SMX_LOAD_COUNTER) let_fall(waits, SMX_LOADS, high);
    if (counters & SMX_STORE_COUNTER) let_fall(waits, SMX_STORE_QUEUE, high);
    if (counters & SMX_DS_COUNTER) let_fall(waits, SMX_LDS_QUEUE, low);
    if (counters & SMX_SCALAR_COUNTER) await_scalars(waits, low);
}

void smx_count_operation(smx_wave *wave, const smx_step *step, unsigned spaces) {
    unsigned traits = step->usage.traits;
    if (traits & SMX_WAITS)
        await(wave, step);
    else if (step->instruction.memory.lds && !spaces)
        return; /* it has given way, and will run again */
    else if (!(traits & (SMX_SIGNALS | SMX_AWAITS)))
        join_queue(wave, step, spaces);
}

/* ---- Using ---- */

static smx_words name_of(unsigned r) {
    smx_words w;
    unsigned scalar = r - SMX_FIRST_SCALAR;
    if (scalar == SMX_VCC || scalar == SMX_VCC + 1)
        snprintf(w.text, sizeof w.text, "vcc");
    else if (r >= SMX_FIRST_SCALAR)
        snprintf(w.text, sizeof w.text, "s%u", scalar);
    else
        snprintf(w.text, sizeof w.text, "%c%u", r < SMX_FIRST_AGPR ? 'v' : 'a', r % SMX_FIRST_AGPR);
    return w;
}

static const char *counter_of(smx_queue queue, smx_family family) {
    if (family != SMX_GFX12) return queue == SMX_LOADS ? "s_waitcnt vmcnt" : "s_waitcnt lgkmcnt";
    return queue == SMX_LOADS     ? "s_wait_loadcnt"
           : queue == SMX_SCALARS ? "s_wait_kmcnt"
                                  : "s_wait_dscnt";
}

static void report(const smx_wave *wave, unsigned r, uint64_t lanes, const char *verb) {
    const smx_waits *waits = &wave->checks->waits;
    const smx_arrival *arrival = &waits->arrivals[r];
    smx_queue queue = arrival->ticket.queue;
    unsigned later = queue == SMX_SCALARS ? 0 : waits->issued[queue] - arrival->ticket.number;
    if (smx_is_reported(wave, SMX_MISSING_WAIT)) return;
    smx_report(
        wave, MAX(lowest_one(lanes & smx_exec(wave)), 0), SMX_MISSING_WAIT, arrival->load->address,
        "a wait is missing: %s %s %s while %s at %s may still be loading it; it needs %s(%u)",
        wave->step->instruction.name, verb, name_of(r).text, arrival->load->instruction.name,
        smx_place_of(wave->worker->dispatch->launch, arrival->load->address).text,
        counter_of(queue, wave->family), later);
}

/* One load may follow another into a register, if they are in one queue. */
static bool may_follow(const smx_wave *wave, const smx_step *step, smx_queue queue) {
    if (!step->usage.is_eventful) return false;
    return queue_of(wave, step, 0) == queue || queue_of(wave, step, 1 << SMX_IN_LDS) == queue;
}

static void check_span(smx_wave *wave, const smx_step *step, const smx_span *span, bool writes) {
    smx_waits *waits = &wave->checks->waits;
    EACH_REGISTER (r, span) {
        if (!smx_set_has(&waits->pending, r)) continue;
        const smx_arrival *arrival = &waits->arrivals[r];
        if (!smx_has_finished(waits, arrival->ticket)) {
            uint64_t lanes = arrival->lanes & smx_lanes_used(wave, step, span);
            if (!lanes || !(arrival->bits & span->bits) ||
                (writes && may_follow(wave, step, arrival->ticket.queue)))
                continue;
            report(wave, r, lanes, writes ? "overwrites" : "reads");
            waits->finished[arrival->ticket.queue] = waits->issued[arrival->ticket.queue];
        }
        smx_set_put(&waits->pending, r, false);
    }
}

void smx_check_waits(smx_wave *wave, const smx_step *step) {
    EACH_SPAN (span, step->usage.reads)
        check_span(wave, step, span, false);
    EACH_SPAN (span, step->usage.writes)
        check_span(wave, step, span, true);
}
