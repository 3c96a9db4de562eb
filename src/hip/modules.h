/* The compiled kernels, which embed.c puts into the library. */
#ifndef SMM_HIP_MODULES_H
#define SMM_HIP_MODULES_H

/* An architecture's kernels are in up to two parts, each loaded when it is first needed. */
typedef enum smm_part {
    SMM_PART_W32,
    SMM_PART_W64,
    SMM_PART_PTX87, /* what a driver older than CUDA 12.8 would refuse, and all the rest with it */
    SMM_PARTS
} smm_part;

typedef struct smm_module {
    const char *arch;
    smm_part part;
    const char *image; /* a code object, or the text of PTX */
} smm_module;

/* Ends with one that has no architecture. */
extern const smm_module smm_modules[];

#endif
