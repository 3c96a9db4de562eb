#include "late.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum queue { LOADS, STORES, LDS, SCALARS, QUEUES } queue;

enum { WIDEST = 32, MOST_PLACES = 2 * SMX_MOST_LANES };

/* An operation in flight. It holds what has yet to arrive, by exchange with what is there. */
typedef struct flight {
    struct flight *older, *newer;
    smx_wave *wave;
    queue queue;

    smx_operand dst;
    uint64_t lanes;
    uint32_t bits, words[WIDEST * SMX_MOST_LANES];

    bool is_load_to_lds, has_reached_lds;
    int place_count;
    unsigned bytes;
    char *places[MOST_PLACES], data[MOST_PLACES][16];
} flight;

static struct {
    flight *oldest, *newest;
    flight *in_hand;
    const smx_wave *running;
} card;

/* ---- Holding back ---- */

static uint32_t *registers_of(const flight *f) {
    return f->dst.place == SMX_VECTOR ? smx_row(f->wave, f->dst.index) : f->wave->s + f->dst.index;
}

static int word_count(const flight *f) {
    if (f->dst.place == SMX_SCALAR) return f->dst.dwords;
    return f->dst.place == SMX_VECTOR ? f->dst.dwords * f->wave->lanes : 0;
}

static void exchange_registers(flight *f) {
    for (int i = 0; i < word_count(f); i++) {
        if (f->dst.place == SMX_VECTOR && !(f->lanes >> i % f->wave->lanes & 1)) continue;
        uint32_t difference = (registers_of(f)[i] ^ f->words[i]) & f->bits;
        registers_of(f)[i] ^= difference, f->words[i] ^= difference;
    }
}

static void exchange_lds(flight *f, bool backwards) {
    for (int n = 0; n < f->place_count; n++) {
        int i = backwards ? f->place_count - 1 - n : n;
        char there[16];
        memcpy(there, f->places[i], f->bytes);
        memcpy(f->places[i], f->data[i], f->bytes);
        memcpy(f->data[i], there, f->bytes);
    }
}

/* A wave sees its own stores at once, though not its loads to LDS. */
static void switch_to(const smx_wave *wave) {
    for (flight *f = card.newest; f; f = f->older)
        if (f->wave == card.running && !f->is_load_to_lds) exchange_lds(f, true);
    for (flight *f = card.oldest; f; f = f->newer)
        if (f->wave == wave && !f->is_load_to_lds) exchange_lds(f, false);
    card.running = wave;
}

/* ---- Arriving ---- */

static void discard(flight *f) {
    *(f->older ? &f->older->newer : &card.oldest) = f->newer;
    *(f->newer ? &f->newer->older : &card.newest) = f->older;
    free(f);
}

static void let_arrive(const smx_wave *wave, queue q, int left) {
    int count = 0;
    for (const flight *f = card.oldest; f; f = f->newer)
        count += f->wave == wave && f->queue == q;
    if (q == SCALARS && left) return;
    for (flight *f = card.oldest, *next; f && count > left; f = next) {
        next = f->newer;
        if (f->wave != wave || f->queue != q) continue;
        exchange_registers(f);
        if (f->is_load_to_lds) exchange_lds(f, false);
        discard(f);
        count--;
    }
}

/* A count follows as in "vmcnt(1)", "vmcnt null, 0x1" or "loadcnt 0x1". */
static void obey(const smx_wave *wave, const char *text, const char *counter, queue q) {
    const char *at = strstr(text, counter);
    if (at) let_arrive(wave, q, (int)strtol(strpbrk(at, "0123456789"), NULL, 0));
}

static void wait(const smx_wave *wave) {
    smx_text printed = smx_print(wave->family, &wave->step->instruction, 1);
    const char *text = printed.text;
    if (strstr(text, "cnt_dscnt")) {
        let_arrive(wave, strstr(text, "load") ? LOADS : STORES,
                   wave->step->instruction.immediate >> 8);
        let_arrive(wave, LDS, wave->step->instruction.immediate & 63);
        return;
    }
    obey(wave, text, "vmcnt", LOADS), obey(wave, text, "loadcnt", LOADS);
    obey(wave, text, "vscnt", STORES), obey(wave, text, "storecnt", STORES);
    obey(wave, text, "lgkmcnt", LDS), obey(wave, text, "dscnt", LDS);
    obey(wave, text, "kmcnt", SCALARS);
}

/* ---- Setting out ---- */

static queue queue_of(const smx_wave *wave, const smx_instruction *instruction) {
    if (instruction->encoding == SMX_SMEM) return SCALARS;
    if (instruction->encoding == SMX_DS) return LDS;
    bool loads =
        instruction->dst.place || instruction->memory.lds || strstr(instruction->name, "inv");
    return loads || !smx_is_rdna(wave->family) ? LOADS : STORES;
}

static void set_out(smx_wave *wave) {
    const smx_instruction *instruction = &wave->step->instruction;
    bool is_half = smx_is_rdna(wave->family) && strstr(instruction->name, "d16");
    flight *f = card.in_hand = malloc(sizeof *f);
    if (!f) abort();
    f->wave = wave, f->queue = queue_of(wave, instruction);
    f->dst = instruction->dst, f->lanes = smx_exec(wave);
    f->bits = !is_half ? UINT32_MAX : strstr(instruction->name, "_hi") ? 0xffff0000 : 0xffff;
    f->is_load_to_lds = instruction->memory.lds, f->has_reached_lds = false, f->place_count = 0;
    memcpy(f->words, registers_of(f), word_count(f) * sizeof *f->words);
}

static void see_access(void *context, const smx_wave *wave, const smx_access *access,
                       smx_space space) {
    (void)context, (void)wave;
    flight *f = card.in_hand;
    if (space != SMX_IN_LDS) return;
    f->has_reached_lds = true;
    if (!f->is_load_to_lds) f->queue = LDS;
    if (!access->writes || access->is_atomic) return;
    f->bytes = access->bytes;
    EACH_LANE (lane, access->lanes & ~access->strays) {
        f->places[f->place_count] = smx_host_address(access, lane);
        memcpy(f->data[f->place_count++], smx_host_address(access, lane), f->bytes);
    }
}

static void take_off(flight *f) {
    card.in_hand = NULL;
    if (f->is_load_to_lds && !f->has_reached_lds) { /* it gave way, and will run again */
        free(f);
        return;
    }
    exchange_registers(f);
    if (f->is_load_to_lds) exchange_lds(f, true);
    f->older = card.newest, f->newer = NULL;
    card.newest = *(card.newest ? &card.newest->newer : &card.oldest) = f;
    if (f->queue != SCALARS)
        let_arrive(f->wave, f->queue, f->queue == LDS && !smx_is_rdna(f->wave->family) ? 15 : 63);
}

static void see_step(void *context, const smx_wave *wave) {
    (void)context;
    const smx_instruction *instruction = &wave->step->instruction;
    if (card.in_hand) take_off(card.in_hand);
    if (wave != card.running) switch_to(wave);
    if (instruction->encoding == SMX_SMEM || instruction->encoding >= SMX_DS)
        set_out((smx_wave *)wave);
    else if (strcmp(instruction->name, "s_endpgm") == 0)
        for (queue q = 0; q < QUEUES; q++)
            let_arrive(wave, q, 0);
    else if (strncmp(instruction->name, "s_wait", 6) == 0)
        wait(wave);
}

smx_observer late_card(void) {
    for (flight *f = card.oldest, *next; f; f = next) {
        next = f->newer;
        free(f);
    }
    free(card.in_hand);
    memset(&card, 0, sizeof card);
    return (smx_observer){.step = see_step, .access = see_access};
}
