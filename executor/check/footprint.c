#include "footprint.h"

void smx_footprint_visit(const smx_footprint *footprint,
                         void (*visit)(void *context, const smx_extent *extent), void *context) {
    (void)footprint, (void)visit, (void)context;
}

bool smx_footprint_witness(const smx_footprint *footprint, uint64_t address, smx_use use,
                           smx_witness *witness) {
    (void)footprint, (void)address, (void)use, (void)witness;
    return false;
}
