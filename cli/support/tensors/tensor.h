/* The words by which users name an array:
 *
 *     FILE                       a .npy file, or a file of one tensor
 *     FILE:NAME                  a tensor of a .safetensors file, of its index, or of a .npz
 *     FOLDER:NAME                a tensor of the model in that folder
 *     FILE:TYPE:SHAPE[:OFFSET]   raw bytes
 *
 * A file's kind is told from its bytes, since a cache of models names them by their hashes. */
#ifndef SOFTMMA_TENSOR_H
#define SOFTMMA_TENSOR_H

#include "cli/support/array.h"

/* For the help of the commands that read them. */
#define TENSOR_HELP                                                                                \
    "\n\nA matrix is FILE.npy, FILE.safetensors:NAME, FILE.npz:NAME, or raw bytes as in\n"         \
    "FILE:bf16:64x128[:OFFSET]. Leading axes are batches, as in numpy.matmul."

/* Names the array by `word`, which must last. Free it with array_free, even after a failure. */
exit_status tensor_read(array *x, const char *word);

#endif
