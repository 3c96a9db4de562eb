/* What LLVM's code takes for granted, in forms that few programs lead it to. */
#include "cases.h"

CASE(x_comes_alone_in_a_box)
    v_mbcnt_lo_u32_b32 v1, -1, 0
    v_mbcnt_hi_u32_b32 v1, -1, v1
    v_and_b32 v1, 3, v1
    EXPECT(v0, v1)
END

#ifdef GFX12
/* The groups share a log, so one that is wrong must end the launch. */
CASE(y_comes_alone_in_box_groups)
    s_cmp_eq_u32 ttmp7, 0
    s_cbranch_scc1 1f
    s_trap 2
1:  EXPECT(ttmp9, 0)
END
#endif
