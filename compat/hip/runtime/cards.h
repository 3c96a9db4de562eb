/* The card that stands for each architecture. */
#ifndef SMM_HIP_CARDS_H
#define SMM_HIP_CARDS_H

#include <softmma/instruction.h>
#include <stdbool.h>

typedef struct smm_card {
    const char *arch;
    int processors;   /* compute units; on RDNA pairs of them, as HIP counts there */
    int dies;         /* of compute units */
    int memory_gib;   /* 0 if it shares the host's */
    int l2_mib;       /* of one die */
    int lds_kib;      /* the most for a workgroup */
    int vgprs;        /* of one SIMD, in waves of the usual size */
    int vgpr_granule; /* a wave takes a multiple of this */
    int clock_mhz, memory_mhz, bus_bits;
} smm_card;

/* NVIDIA's architectures, which only the drop-in libraries can use, have gfx942's. */
const smm_card *smm_card_of(const softmma_arch *arch);

#endif
