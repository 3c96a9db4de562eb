#include "cases.h"

/* Fills the first registers from the data, and runs what wild.c puts at `place`. */
CASE(wild)
    v_lshlrev_b32 v124, 3, v0
    .irp first, 0, 4, 8, 12, 16, 20, 24, 28
    global_load_dwordx4 v[\first:\first + 3], v124, s[0:1] offset:64 * \first
    .endr
    s_load_dwordx16 s[16:31], s[0:1], 64
    s_load_dwordx16 s[0:15], s[0:1], 0
    wait
    s_mov_b32 m0, s30
    .globl place
    .protected place
    .type place, @object
place:
    .rept 4
    s_nop 0
    .endr
    .size place, 16
END
