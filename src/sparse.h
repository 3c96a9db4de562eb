/* The rule that picks which two of four values a sparse row stores. */
#ifndef SMM_SPARSE_H
#define SMM_SPARSE_H

#include <stdbool.h>

/* Bit p of `occupied` says that place p must be stored. False if more than two must. */
bool smm_sparse_places(unsigned occupied, int places[2]);

#endif
