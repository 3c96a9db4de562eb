#include "idioms.h"

#include <string.h>

enum { KNOWN = 1, POLL = 2, GUESS = 4 };

/* In instructions. */
enum { LONGEST_POLL = 160, MOST_SEARCHED = 2000, NEAR = 24, FAR = 200 };

/* ---- Polls ---- */

typedef struct loop {
    const smx_step *steps[LONGEST_POLL];
    int length, budget;
} loop;

static bool writes_to(const smx_step *step, const smx_span *span) {
    EACH_SPAN (written, step->usage.writes)
        if (written->first < span->first + span->count &&
            span->first < written->first + written->count)
            return true;
    return false;
}

/* Whether a span has the same value each time that steps[user] is reached. */
static bool is_invariant(const loop *l, int user, const smx_span *span, int depth) {
    for (int back = 1; back <= l->length; back++) {
        int i = (user - back + l->length) % l->length;
        if (!writes_to(l->steps[i], span)) continue;
        if (!depth || l->steps[i]->usage.kind != SMX_OWN_LANE) return false;
        EACH_SPAN (source, l->steps[i]->usage.reads)
            if (!is_invariant(l, i, source, depth - 1)) return false;
        if (l->steps[i]->usage.writes->count >= span->count) break;
    }
    return true;
}

static bool has_one_address(const loop *l) {
    EACH_SPAN (span, l->steps[0]->usage.reads)
        if (!smx_is_data(span) && !is_invariant(l, 0, span, 2)) return false;
    return true;
}

static bool has_name(const loop *l, const char *part) {
    for (int i = 0; i < l->length; i++)
        if (strstr(l->steps[i]->instruction.name, part)) return true;
    return false;
}

static bool has_store(const loop *l) {
    for (int i = 0; i < l->length; i++)
        if (l->steps[i]->usage.traits & SMX_STORES) return true;
    return false;
}

/* Unoptimized code passes its addresses through memory, by flat instructions. If such a loop adds
 * nothing up, it is getting nowhere. */
static bool is_waiting(const loop *l) {
    if (has_name(l, "s_sleep")) return true;
    if (!has_store(l)) return has_one_address(l);
    return l->steps[0]->instruction.encoding == SMX_FLAT && !has_name(l, "v_add") &&
           !has_name(l, "v_sub");
}

/* Looks for a way from `step` back to the loop's first. */
static bool closes(loop *l, const smx_step *step) {
    if (l->length && step == l->steps[0]) return is_waiting(l);
    if (!step || !step->instruction.name || l->length == LONGEST_POLL || l->budget-- <= 0 ||
        step->usage.traits & (SMX_SIGNALS | SMX_MATRIX))
        return false;
    l->steps[l->length++] = step;
    if ((step->is_branch && closes(l, step->target)) || closes(l, step->next)) return true;
    l->length--;
    return false;
}

static bool is_like(const smx_step *step, const smx_step *load) {
    return step->instruction.name && strcmp(step->instruction.name, load->instruction.name) == 0 &&
           step->instruction.memory.offset == load->instruction.memory.offset;
}

/* A compiler may put a copy of the loop's first test before the loop. */
static bool finds_poll(const smx_step *load) {
    const smx_step *step = load;
    for (int i = 0; step && i < NEAR; i++, step = step->next)
        if (is_like(step, load) && closes(&(loop){.budget = MOST_SEARCHED}, step)) return true;
    return false;
}

/* ---- Guesses ---- */

static bool may_share_memory(const smx_step *a, const smx_step *b) {
    smx_encoding one = a->instruction.encoding, other = b->instruction.encoding;
    return one == SMX_FLAT || other == SMX_FLAT || (one == SMX_DS) == (other == SMX_DS);
}

/* The atomic may be far off: unoptimized code has it in a function of its own, and optimized code
 * first combines the wave's values. But a distant sum is more likely to be passing a result on. */
static bool finds_atomic(const smx_step *load) {
    const smx_step *step = load;
    for (int i = 0; step && i < FAR && !(step->usage.traits & SMX_SIGNALS); i++) {
        if (step->usage.traits & SMX_UPDATES && may_share_memory(load, step) &&
            (i < NEAR || !strstr(step->instruction.name, "_add")))
            return true;
        step = step->next ? step->next : step->target;
    }
    return false;
}

static unsigned idioms_of(const smx_step *step) {
    smx_usage *usage = (smx_usage *)&step->usage;
    if (!usage->idioms)
        usage->idioms = KNOWN | (finds_poll(step) ? POLL : 0) | (finds_atomic(step) ? GUESS : 0);
    return usage->idioms;
}

bool smx_is_poll(const smx_step *load) {
    return idioms_of(load) & POLL;
}

bool smx_is_guess(const smx_step *load) {
    return idioms_of(load) & GUESS;
}
