/* The compiled kernels, which embed.c puts into the library. */
#ifndef SMM_HIP_MODULES_H
#define SMM_HIP_MODULES_H

typedef struct smm_module {
    const char *arch;
    int wave;
    const char *image; /* a code object, or the text of PTX */
} smm_module;

/* Ends with one that has no architecture. */
extern const smm_module smm_modules[];

#endif
