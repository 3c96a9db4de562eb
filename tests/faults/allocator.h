/* The allocator that the linker's --wrap gives to the library and the command line. It can refuse
 * any one allocation, and knows which blocks are still held. */
#ifndef SOFTMMA_TEST_ALLOCATOR_H
#define SOFTMMA_TEST_ALLOCATOR_H

#include <stdbool.h>

/* Starts counting, and refuses the allocation of this number, from 0. */
void allocator_arm(int doomed);

typedef struct allocations {
    bool refused; /* the doomed one was asked for */
    int held;     /* blocks made since arming, and not freed */
} allocations;

allocations allocator_disarm(void);

#endif
