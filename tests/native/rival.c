/* Stands for another build of OpenBLAS in the process, which must never be called. */
#include <stdlib.h>

void cblas_sgemm(void) {
    abort();
}

void blas_memory_alloc(void) {
    abort();
}
