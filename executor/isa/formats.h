/* How each format is told from the others, and where its opcode lies. */
#ifndef SMX_FORMATS_H
#define SMX_FORMATS_H

#include "reader.h"

typedef struct smx_format {
    uint8_t families;      /* a bit for each smx_family */
    uint32_t mask, prefix; /* of the first word */
    uint8_t encoding;      /* smx_encoding */
    uint8_t high, low;     /* of the opcode's field; both are zero if there is none */
    uint8_t words;         /* without a literal or an extension */
    smx_format_reader *read;
    uint16_t first_opcode; /* what is added to the field */
} smx_format;

/* An instruction has the first that matches. The last has no families. */
extern const smx_format smx_formats[];

#endif
