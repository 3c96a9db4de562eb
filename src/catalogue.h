/* The instruction table, spelled out for each architecture. */
#ifndef SMM_CATALOGUE_H
#define SMM_CATALOGUE_H

#include "emulator/table.h"

/* `arch` is one that the catalogue handed out. */
const smm_arch *smm_arch_row(const softmma_arch *arch);

#endif
