#include "hostcall.h"

#include "allocations.h"
#include "list.h"
#include "printf.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A wave never checks that a packet is free, so there are more than any card has waves. Only the
 * pages of those in use are ever touched. */
enum { PACKETS = 1 << 14, LANES = 64, WORDS = 8 };

enum { SERVICE_PRINTF = 2, SERVICE_MEMORY = 3 };

typedef struct header {
    uint64_t next, lanes;
    uint32_t service;
    _Atomic uint32_t is_waiting;
} header;

typedef uint64_t payload[LANES][WORDS];

/* An HSA signal. A wave that adds to one with a mailbox also sends an interrupt. */
typedef struct doorbell {
    int64_t kind, value;
    uint64_t *mailbox;
    uint32_t event;
} doorbell;

/* The stacks hold a packet's index, with a count of its uses above that; 0 ends them. */
typedef struct buffer {
    header *headers;
    payload *payloads;
    doorbell *doorbell;
    uint64_t free_stack;
    _Atomic uint64_t ready_stack;
    uint64_t index_mask;

    struct {
        doorbell doorbell;
        uint64_t mailbox;
        header headers[PACKETS];
        payload payloads[PACKETS];
    } own;
} buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *failure; /* the first of this launch */

size_t smm_hostcall_bytes(void) {
    return sizeof(buffer);
}

void smm_hostcall_prepare(void *memory) {
    buffer *b = memory;
    b->headers = b->own.headers;
    b->payloads = b->own.payloads;
    b->doorbell = &b->own.doorbell;
    b->own.doorbell = (doorbell){.kind = 1, .mailbox = &b->own.mailbox};
    b->index_mask = PACKETS - 1;
    b->free_stack = PACKETS; /* packet 0, used once */
    b->ready_stack = 0;
    for (uint64_t i = 0; i < PACKETS; i++)
        b->own.headers[i] = (header){.next = (i + 1) % PACKETS};
}

static void fail(const char *cause) {
    if (!failure) failure = cause;
}

/* ---- printf: each lane sends a message, seven words at a time ---- */

enum { FIRST_PART = 1, LAST_PART = 2, LENGTH_SHIFT = 5, ID_SHIFT = 8 };

typedef struct message {
    uint64_t *words;
    size_t count, room;
    uint64_t id;
} message;

/* A message's id is its place in the first. Those that are complete wait for reuse in the second.
 */
static smm_list messages, idle_messages;

static message *begin_message(void) {
    if (idle_messages.count) return idle_messages.items[--idle_messages.count];
    message *made = calloc(1, sizeof *made);
    if (!made || !smm_list_add(&messages, made)) {
        free(made);
        return NULL;
    }
    made->id = messages.count - 1;
    return made;
}

static bool append(message *m, const uint64_t *words, size_t count) {
    if (m->count + WORDS > m->room) {
        uint64_t *grown = realloc(m->words, 2 * (m->room + WORDS) * sizeof *grown);
        if (!grown) return false;
        m->words = grown;
        m->room = 2 * (m->room + WORDS);
    }
    memcpy(m->words + m->count, words, count * sizeof *words);
    m->count += count;
    return true;
}

/* A message is a word that picks the stream, the format, and the arguments. */
static void serve_printf(uint64_t slot[WORDS]) {
    uint64_t descriptor = slot[0], id = descriptor >> ID_SHIFT;
    message *m = NULL;
    if (descriptor & FIRST_PART)
        m = begin_message();
    else if (id < messages.count)
        m = messages.items[id];
    if (!m || !append(m, slot + 1, descriptor >> LENGTH_SHIFT & 7)) {
        fail("a kernel's printf was lost");
        return;
    }
    slot[0] = m->id << ID_SHIFT | (descriptor & 0xff & ~FIRST_PART);
    if (!(descriptor & LAST_PART) || !m->count) return;

    slot[0] = smm_print_message(m->words[0] & 1, (const char *)(m->words + 1),
                                (m->count - 1) * sizeof *m->words);
    m->count = 0;
    smm_list_add(&idle_messages, m);
}

/* ---- malloc: the device library asks for slabs, and for large blocks one by one ---- */

/* It finds a block's slab by rounding down, and knows a large block by its being on a page. */
enum { SLAB = 2 << 20, PAGE = 4096 };

/* Those that kernels have freed. They are held until the launch ends, as the executor requires. */
static smm_list freed_blocks;

static smm_allocation *take_block(size_t bytes) {
    for (size_t i = freed_blocks.count; i--;) {
        smm_allocation *block = freed_blocks.items[i];
        if (block->bytes != bytes) continue;
        freed_blocks.items[i] = freed_blocks.items[--freed_blocks.count];
        block->holders--;
        return block;
    }
    return smm_allocation_create((smm_allocation){NULL, bytes, hipMemoryTypeDevice, SMM_HEAP},
                                 bytes == SLAB ? SLAB : PAGE);
}

static void serve_memory(uint64_t slot[WORDS]) {
    char *start;
    memcpy((void *)&start, &slot[0], sizeof start);
    if (!start) {
        smm_allocation *block = slot[1] ? take_block(slot[1]) : NULL;
        if (block) smm_allocation_begin(block);
        slot[0] = block ? (uintptr_t)block->start : 0;
        return;
    }
    smm_allocation *block = smm_allocation_at(start);
    if (!block || block->start != start || block->owner != SMM_HEAP) {
        fail("a kernel freed what no kernel had allocated");
    } else if (smm_list_add(&freed_blocks, block)) {
        block->holders++;
        smm_allocation_end(block);
    }
}

/* ---- Packets ---- */

static void serve(const header *request, payload slots) {
    uint32_t service = request->service;
    for (uint64_t lanes = request->lanes; lanes; lanes &= lanes - 1) {
        uint64_t *slot = slots[__builtin_ctzll(lanes)];
        if (service == SERVICE_PRINTF)
            serve_printf(slot);
        else if (service == SERVICE_MEMORY)
            serve_memory(slot);
        else
            fail("a kernel asked the host for a service other than printf and malloc");
    }
}

void smm_hostcall_answer(void *memory) {
    buffer *b = memory;
    if (!b->ready_stack) return;
    pthread_mutex_lock(&lock);
    uint64_t top = atomic_exchange(&b->ready_stack, 0);
    for (int served = 0; top && served < PACKETS; served++) {
        size_t index = top % PACKETS;
        top = b->own.headers[index].next; /* before the wave has its packet back */
        serve(&b->own.headers[index], b->own.payloads[index]);
        b->own.headers[index].is_waiting = 0;
    }
    pthread_mutex_unlock(&lock);
}

hipError_t smm_hostcall_finish(void) {
    for (size_t i = 0; i < messages.count; i++) {
        message *m = messages.items[i];
        free(m->words);
        free(m);
    }
    for (size_t i = 0; i < freed_blocks.count; i++)
        smm_allocation_let_go(freed_blocks.items[i]);
    smm_list_clear(&messages);
    smm_list_clear(&idle_messages);
    smm_list_clear(&freed_blocks);

    const char *cause = failure;
    failure = NULL;
    return cause ? smm_hip_complain(hipErrorLaunchFailure, "%s", cause) : hipSuccess;
}
