/* The vector files that `validate` and `capture` write: one for each instruction, in a folder. */
#ifndef SOFTMMA_FINDINGS_H
#define SOFTMMA_FINDINGS_H

#include "analysis/validation/trial.h"
#include "support/output.h"
#include "support/vectors.h"

#include <limits.h>

typedef struct findings {
    bool keeps_others; /* set beforehand: a file of another source's results is not replaced */
    output out;
    char path[PATH_MAX];
    vector_origin origin;
    vector_header header; /* the latest written */
} findings;

/* Opens FOLDER/ARCH-INSTRUCTION-seedN.txt, making the folder if need be, and says in it where the
 * results of `source` come from. Close it with output_close. */
exit_status findings_open(findings *file, const char *folder, const softmma_context *source,
                          const softmma_instruction *instruction, int64_t seed);

/* Likewise, for FOLDER/ARCH-NAME-seedN and an extension. */
exit_status findings_open_as(findings *file, const char *folder, const softmma_context *source,
                             const softmma_arch *arch, const char *name, const char *extension,
                             int64_t seed);

/* Writes the header for the cases that follow. */
exit_status findings_begin(findings *file, const softmma_op_desc *op);

/* How a report begins its row for these modes. The assumed ones follow the known ones. */
static inline const char *row_name(const softmma_instruction *instruction, mode_set modes) {
    return modes == KNOWN_MODES ? instruction->name : "  in assumed modes";
}

/* Writes "NAME (ARCH, DRIVER)", and says so if the device is a simulation. */
enum { DEVICE_TEXT_BYTES = 400 };
const char *device_describe(char text[DEVICE_TEXT_BYTES], const softmma_device *device);

#endif
