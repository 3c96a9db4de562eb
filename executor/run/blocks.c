#include "blocks.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

enum { SLOT_BITS = 5, GREATEST_KEPT = 8 << 20 };

typedef struct header {
    size_t bytes;
    _Alignas(64) char block[];
} header;

static header *_Atomic *slot_for(size_t bytes) {
    static header *_Atomic slots[1 << SLOT_BITS];
    return &slots[bytes * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS)];
}

void *smx_borrow(size_t bytes) {
    header *h = atomic_exchange(slot_for(bytes), NULL);
    if (h && h->bytes == bytes) return h->block;
    free(h);
    h = aligned_alloc(_Alignof(header), sizeof *h + bytes + -bytes % _Alignof(header));
    if (!h) return NULL;
    h->bytes = bytes;
    return h->block;
}

void smx_give_back(void *block) {
    if (!block) return;
    header *h = (header *)block - 1;
    free(h->bytes <= GREATEST_KEPT ? atomic_exchange(slot_for(h->bytes), h) : h);
}
