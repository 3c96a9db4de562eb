/* The worst card that the ISA guides allow: a load arrives, and a store to LDS is seen by other
 * waves, only when a wait demands it. It shares no code with the checks, and reads its waits from
 * the instructions' text. One thread at a time may use it. */
#ifndef TESTS_LATE_H
#define TESTS_LATE_H

#include "executor/run/observer.h"

/* Forgets the previous launch. */
smx_observer late_card(void);

#endif
