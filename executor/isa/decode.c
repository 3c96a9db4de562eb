#include "formats.h"

#include <string.h>

enum {
    GFX908 = 1 << SMX_GFX908,
    CDNA = GFX908 | 1 << SMX_GFX90A | 1 << SMX_GFX942 | 1 << SMX_GFX950,
    GFX11 = 1 << SMX_GFX11,
    GFX12 = 1 << SMX_GFX12,
    RDNA = GFX11 | GFX12,
    ALL = CDNA | RDNA
};

static void skip(smx_reader *r) {
    memset(r->unread, 0, sizeof r->unread);
}

/* Bit 0 says that a word of further addresses follows. */
static void skip_gfx11_image(smx_reader *r) {
    r->words += smx_take_bit(r, 0);
    skip(r);
}

/* clang-format off */
const smx_format smx_formats[] = {
    /*       mask        prefix                   opcode  words */
    {ALL,    0xfe000000, 0x7e000000, SMX_VOP1,     16,  9, 1, smx_read_short_vector},
    {ALL,    0xfe000000, 0x7c000000, SMX_VOPC,     24, 17, 1, smx_read_short_vector},
    {ALL,    0x80000000, 0x00000000, SMX_VOP2,     30, 25, 1, smx_read_short_vector},

    {ALL,    0xff800000, 0xbe800000, SMX_SOP1,     15,  8, 1, smx_read_sop1},
    {ALL,    0xff800000, 0xbf000000, SMX_SOPC,     22, 16, 1, smx_read_sopc},
    {ALL,    0xff800000, 0xbf800000, SMX_SOPP,     22, 16, 1, smx_read_sopp},
    {ALL,    0xf0000000, 0xb0000000, SMX_SOPK,     27, 23, 1, smx_read_sopk},
    {ALL,    0xc0000000, 0x80000000, SMX_SOP2,     29, 23, 1, smx_read_sop2},

    {CDNA,   0xff800000, 0xd3800000, SMX_VOP3P,    22, 16, 2, smx_read_vop3p},
    {CDNA,   0xfc000000, 0xd0000000, SMX_VOP3,     25, 16, 2, smx_read_vop3},
    {CDNA,   0xfc000000, 0xc0000000, SMX_SMEM,     25, 18, 2, smx_read_smem},
    {CDNA,   0xfc000000, 0xd8000000, SMX_DS,       24, 17, 2, smx_read_ds},
    {CDNA,   0xfc00c000, 0xdc000000, SMX_FLAT,     24, 18, 2, smx_read_flat},
    {CDNA,   0xfc00c000, 0xdc004000, SMX_SCRATCH,  24, 18, 2, smx_read_flat},
    {CDNA,   0xfc00c000, 0xdc008000, SMX_GLOBAL,   24, 18, 2, smx_read_flat},
    {CDNA,   0xfc000000, 0xe0000000, SMX_MUBUF,    24, 18, 2, smx_read_buffer},
    {CDNA,   0xfc000000, 0xe8000000, SMX_MTBUF,    18, 15, 2, smx_read_buffer},

    {RDNA,   0xff800000, 0xcc000000, SMX_VOP3P,    22, 16, 2, smx_read_vop3p},
    {RDNA,   0xfc000000, 0xd4000000, SMX_VOP3,     25, 16, 2, smx_read_vop3},
    {RDNA,   0xfc000000, 0xc8000000, SMX_VOPD,     21, 17, 2, smx_read_vopd},
    {RDNA,   0xfc000000, 0xd8000000, SMX_DS,       25, 18, 2, smx_read_ds},

    {GFX11,  0xfc000000, 0xf4000000, SMX_SMEM,     25, 18, 2, smx_read_smem},
    {GFX11,  0xfc030000, 0xdc000000, SMX_FLAT,     24, 18, 2, smx_read_flat},
    {GFX11,  0xfc030000, 0xdc010000, SMX_SCRATCH,  24, 18, 2, smx_read_flat},
    {GFX11,  0xfc030000, 0xdc020000, SMX_GLOBAL,   24, 18, 2, smx_read_flat},
    {GFX11,  0xfc000000, 0xe0000000, SMX_MUBUF,    25, 18, 2, smx_read_buffer},
    {GFX11,  0xfc000000, 0xe8000000, SMX_MTBUF,    18, 15, 2, smx_read_buffer},

    {GFX12,  0xfc000000, 0xf4000000, SMX_SMEM,     18, 13, 2, smx_read_smem},
    {GFX12,  0xff000000, 0xec000000, SMX_FLAT,     21, 14, 3, smx_read_flat},
    {GFX12,  0xff000000, 0xed000000, SMX_SCRATCH,  21, 14, 3, smx_read_flat},
    {GFX12,  0xff000000, 0xee000000, SMX_GLOBAL,   21, 14, 3, smx_read_flat},
    {GFX12,  0xfc3c0000, 0xc4200000, SMX_MTBUF,    17, 14, 3, smx_read_buffer},
    {GFX12,  0xfc000000, 0xc4000000, SMX_MUBUF,    21, 14, 3, smx_read_buffer},

    {CDNA,   0xfc000000, 0xf0000000, SMX_GRAPHICS, 24, 18, 2, skip},
    {GFX908, 0xfc000000, 0xc4000000, SMX_GRAPHICS,  0,  0, 2, skip, SMX_EXPORT_OPCODES},
    {GFX908, 0xfc000000, 0xd4000000, SMX_GRAPHICS, 17, 16, 1, skip, SMX_INTERPOLATE_OPCODES},
    {GFX11,  0xfc000000, 0xf0000000, SMX_GRAPHICS, 25, 18, 2, skip_gfx11_image},
    {GFX12,  0xfc000000, 0xd0000000, SMX_GRAPHICS, 21, 14, 3, skip},
    {GFX12,  0xfc000000, 0xe4000000, SMX_GRAPHICS, 21, 14, 3, skip, SMX_SAMPLE_OPCODES},
    {RDNA,   0xfc000000, 0xf8000000, SMX_GRAPHICS,  0,  0, 2, skip, SMX_EXPORT_OPCODES},
    {RDNA,   0xff000000, 0xcd000000, SMX_GRAPHICS, 22, 16, 2, skip, SMX_INTERPOLATE_OPCODES},
    {RDNA,   0xff000000, 0xce000000, SMX_GRAPHICS, 21, 20, 1, skip, SMX_PARAMETER_OPCODES},
    {0},
};
/* clang-format on */

static const smx_format *find_format(smx_family family, uint32_t word) {
    for (const smx_format *format = smx_formats; format->families; format++)
        if (format->families >> family & 1 && (word & format->mask) == format->prefix)
            return format;
    return NULL;
}

static bool is_all_read(const smx_reader *r) {
    for (int i = 0; i < r->words; i++)
        if (r->unread[i]) return false;
    return true;
}

int smx_decode(smx_family family, int lanes, const uint32_t *words, size_t count,
               smx_instruction decoded[2]) {
    const smx_format *format = count ? find_format(family, words[0]) : NULL;
    if (!format) return 0;

    smx_reader r = {.family = family, .lanes = lanes, .words = format->words};
    r.may_have_literal = true;
    for (size_t i = 0; i < count && i < SMX_LONGEST; i++)
        r.unread[i] = words[i];
    r.unread[0] &= ~format->mask;
    unsigned field = format->high ? smx_take(&r, format->high, format->low) : 0;
    if (!smx_begin(&r, decoded, format->encoding, format->first_opcode + field)) return 0;
    if (smx_has(&r, SMX_NAME_ONLY) && format->encoding != SMX_GRAPHICS) {
        decoded->encoding = SMX_GRAPHICS; /* gfx908 has interpolation in VOP3 too */
        skip(&r);
    } else {
        format->read(&r);
    }

    size_t length = r.words + r.has_literal;
    if (r.refused || length > count || !is_all_read(&r)) return 0;
    int filled = format->encoding == SMX_VOPD ? 2 : 1;
    for (int i = 0; i < filled; i++) {
        decoded[i].bytes = 4 * length;
        decoded[i].literal = r.has_literal ? words[r.words] : 0;
    }
    return filled;
}
