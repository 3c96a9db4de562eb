/* The random orders of the seeded mode. */
#ifndef SMM_HIP_RANDOM_H
#define SMM_HIP_RANDOM_H

#include <stdint.h>

/* SplitMix64. */
static inline uint64_t smm_draw(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline void smm_shuffle(uint8_t *items, unsigned count, uint64_t *state) {
    for (unsigned i = 1; i < count; i++) {
        uint8_t *other = &items[smm_draw(state) % (i + 1)], item = items[i];
        items[i] = *other;
        *other = item;
    }
}

#endif
