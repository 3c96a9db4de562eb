/* Memory instructions as text. */
#include "printer.h"

#include <stdlib.h>
#include <string.h>

static bool has(const smx_printer *p, uint32_t trait) {
    return p->form->traits & trait;
}

static void put_flag(smx_printer *p, const char *name, bool set) {
    if (set) smx_put(p, " %s", name);
}

/* `off`, if the instruction could have had it. */
static void put_source(smx_printer *p, enum smx_memory_source which) {
    if (!p->form->src[which].allowed) return;
    smx_put_separator(p);
    smx_put_value(p, p->instruction->src[which], p->form->src[which], "");
}

static void put_dst(smx_printer *p) {
    smx_put_operand(p, p->instruction->dst, p->form->dst);
}

static void put_shared_data(smx_printer *p) {
    if (p->form->src[SMX_DATA].allowed)
        put_source(p, SMX_DATA);
    else
        put_dst(p);
}

static void put_offset(smx_printer *p, const char *name, int offset) {
    if (offset) smx_put(p, " %s:%d", name, offset);
}

/* ---- Cache policy ---- */

static void put_temporal_hint(smx_printer *p, unsigned hint, unsigned scope) {
    static const char *const usual[] = {"", "NT", "HT", "", "NT_RT", "RT_NT", "NT_HT", "NT_WB"};
    static const char *const atomic[] = {"", "RETURN", "NT", "NT_RETURN"};
    bool stores = p->form->src[SMX_DATA].allowed;
    if (!has(p, SMX_ATOMIC)) {
        const char *name = hint != 3 ? usual[hint] : scope == 3 ? "BYPASS" : stores ? "WB" : "LU";
        if (hint == 7 && !stores)
            smx_put(p, " th:0x7");
        else
            smx_put(p, " th:TH_%s_%s", stores ? "STORE" : "LOAD", name);
    } else if (hint < 4) {
        smx_put(p, " th:TH_ATOMIC_%s", atomic[hint]);
    } else if (scope >= 2) {
        smx_put(p, " th:TH_ATOMIC_CASCADE_%s", hint & 2 ? "NT" : "RT");
    } else {
        smx_put(p, " th:TH_ATOMIC_0x%x", hint);
    }
}

static void put_cache_policy(smx_printer *p) {
    static const char *const scopes[] = {"CU", "SE", "DEV", "SYS"};
    unsigned cache = p->instruction->memory.cache;
    if (p->family == SMX_GFX12) {
        if (cache & 7) put_temporal_hint(p, cache & 7, cache >> 3);
        if (cache >> 3) smx_put(p, " scope:SCOPE_%s", scopes[cache >> 3]);
        return;
    }
    bool renamed = (p->family == SMX_GFX942 || p->family == SMX_GFX950) &&
                   p->instruction->encoding != SMX_SMEM;
    put_flag(p, renamed ? "sc0" : "glc", cache & SMX_GLC);
    put_flag(p, renamed ? "nt" : "slc", cache & SMX_SLC);
    put_flag(p, "dlc", cache & SMX_DLC);
    put_flag(p, renamed ? "sc1" : "scc", cache & SMX_SCC_BIT);
}

/* ---- SMEM ---- */

static void put_signed_hex(smx_printer *p, int value) {
    smx_put(p, "%s0x%x", value < 0 ? "-" : "", (unsigned)abs(value));
}

static void put_smem_offset(smx_printer *p) {
    const smx_memory_modifiers *memory = &p->instruction->memory;
    smx_place place = p->instruction->src[SMX_SOFFSET].place;
    if (place == SMX_SCALAR || !memory->shows_offset) put_source(p, SMX_SOFFSET);
    if (!memory->shows_offset) return;
    if (place == SMX_SCALAR)
        smx_put(p, " offset:");
    else
        smx_put_separator(p);
    put_signed_hex(p, memory->offset);
}

static void put_smem_immediate(smx_printer *p) {
    if (!p->form->immediate) return;
    smx_put_separator(p);
    smx_put_number(p, p->instruction->immediate);
}

static void print_smem(smx_printer *p) {
    if (strstr(p->instruction->name, "prefetch")) {
        put_source(p, SMX_BASE);
        smx_put_separator(p);
        put_signed_hex(p, p->instruction->memory.offset);
        put_source(p, SMX_SOFFSET);
        put_smem_immediate(p);
        return;
    }
    put_smem_immediate(p);
    put_shared_data(p);
    put_source(p, SMX_BASE);
    put_smem_offset(p);
    put_cache_policy(p);
}

/* ---- DS ---- */

static bool is_power_of_two(unsigned n) {
    return n && !(n & (n - 1));
}

/* Lane i reads lane ((i & keep) | set) ^ flip. */
static void put_bit_swizzle(smx_printer *p, unsigned keep, unsigned set, unsigned flip) {
    unsigned group = 32 - keep;
    if (keep == 31 && !set && is_power_of_two(flip)) {
        smx_put(p, "swizzle(SWAP,%u)", flip);
    } else if (keep == 31 && !set && flip && is_power_of_two(flip + 1)) {
        smx_put(p, "swizzle(REVERSE,%u)", flip + 1);
    } else if (group > 1 && is_power_of_two(group) && set < group && !flip) {
        smx_put(p, "swizzle(BROADCAST,%u,%u)", group, set);
    } else {
        unsigned of_zeros = set ^ flip, of_ones = (keep | set) ^ flip;
        smx_put(p, "swizzle(BITMASK_PERM,\"");
        for (int bit = 4; bit >= 0; bit--)
            smx_put(p, "%c", "0pi1"[(of_zeros >> bit & 1) << 1 | (of_ones >> bit & 1)]);
        smx_put(p, "\")");
    }
}

static void put_swizzle(smx_printer *p, unsigned bits) {
    smx_put(p, " offset:");
    if (bits >= 0xe000)
        smx_put(p, "swizzle(FFT,%u)", bits & 31);
    else if (bits >= 0xc000)
        smx_put(p, "swizzle(ROTATE,%u,%u)", bits >> 10 & 1, bits >> 5 & 31);
    else if (bits >= 0x8100)
        smx_put(p, "%u", bits);
    else if (bits >= 0x8000)
        smx_put(p, "swizzle(QUAD_PERM,%u,%u,%u,%u)", bits & 3, bits >> 2 & 3, bits >> 4 & 3,
                bits >> 6 & 3);
    else
        put_bit_swizzle(p, bits & 31, bits >> 5 & 31, bits >> 10);
}

static void print_ds(smx_printer *p) {
    int offset = p->instruction->memory.offset;
    put_dst(p);
    put_source(p, SMX_ADDRESS);
    put_source(p, SMX_DATA);
    put_source(p, SMX_DATA1);
    if (has(p, SMX_TWO_OFFSETS)) {
        put_offset(p, "offset0", offset & 255);
        put_offset(p, "offset1", offset >> 8);
    } else if (has(p, SMX_SWIZZLE) && offset) {
        put_swizzle(p, offset);
    } else {
        put_offset(p, "offset", offset);
    }
    put_flag(p, "gds", p->instruction->memory.gds);
}

/* ---- FLAT, GLOBAL and SCRATCH ---- */

static void print_flat(smx_printer *p) {
    put_dst(p);
    put_source(p, SMX_ADDRESS);
    put_source(p, SMX_DATA);
    put_source(p, SMX_BASE);
    put_offset(p, "offset", p->instruction->memory.offset);
    put_cache_policy(p);
    put_flag(p, "lds", p->instruction->memory.lds && !has(p, SMX_LDS_ONLY));
}

/* ---- MUBUF and MTBUF ---- */

enum { DATA_FORMATS = 16, NUMBER_FORMATS = 8, USUAL_FORMAT = 1 };

static const char *const number_formats[NUMBER_FORMATS] = {
    "UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"};

/* RDNA numbers the pairs that it has, in order; `numbers` has a bit for each. */
static const struct {
    const char *name;
    uint8_t numbers;
} data_formats[DATA_FORMATS] = {
    {"INVALID", 0},        {"8", 0x3f},          {"16", 0xbf},          {"8_8", 0x3f},
    {"32", 0xb0},          {"16_16", 0xbf},      {"10_11_11", 0x80},    {"11_11_10", 0x80},
    {"10_10_10_2", 0x33},  {"2_10_10_10", 0x3f}, {"8_8_8_8", 0x3f},     {"32_32", 0xb0},
    {"16_16_16_16", 0xbf}, {"32_32_32", 0xb0},   {"32_32_32_32", 0xb0}, {"RESERVED_15", 0},
};

static void put_rdna_format(smx_printer *p, unsigned format) {
    unsigned next = 1;
    for (int data = 0; data < DATA_FORMATS; data++)
        for (int number = 0; number < NUMBER_FORMATS; number++)
            if (data_formats[data].numbers >> number & 1 && next++ == format) {
                smx_put(p, "[BUF_FMT_%s_%s]", data_formats[data].name, number_formats[number]);
                return;
            }
    smx_put(p, format ? "%u" : "[BUF_FMT_INVALID]", format);
}

static void put_cdna_format(smx_printer *p, unsigned format) {
    unsigned data = format % DATA_FORMATS, number = format / DATA_FORMATS;
    smx_put(p, "[");
    if (data != USUAL_FORMAT)
        smx_put(p, "BUF_DATA_FORMAT_%s%s", data_formats[data].name, number ? "," : "");
    if (number) smx_put(p, "BUF_NUM_FORMAT_%s", number_formats[number]);
    smx_put(p, "]");
}

static void print_buffer(smx_printer *p) {
    const smx_memory_modifiers *memory = &p->instruction->memory;
    put_shared_data(p);
    put_source(p, SMX_ADDRESS);
    put_source(p, SMX_BASE);
    put_source(p, SMX_SOFFSET);
    if (p->instruction->encoding == SMX_MTBUF && memory->format != USUAL_FORMAT) {
        smx_put(p, " format:");
        (smx_is_rdna(p->family) ? put_rdna_format : put_cdna_format)(p, memory->format);
    }
    put_flag(p, "idxen", memory->idxen);
    put_flag(p, "offen", memory->offen);
    put_offset(p, "offset", memory->offset);
    put_flag(p, "lds", has(p, SMX_LDS_ONLY));
    /* LLVM sets glc and scc in gfx90a's buffer_wbl2, and does not show them. */
    if (p->family != SMX_GFX90A || p->form->src[SMX_BASE].allowed) put_cache_policy(p);
    put_flag(p, "lds", memory->lds && !has(p, SMX_LDS_ONLY));
    put_flag(p, "tfe", memory->tfe);
}

void smx_print_memory(smx_printer *p) {
    smx_put(p, "%s", p->instruction->name);
    switch (p->instruction->encoding) {
    case SMX_SMEM: print_smem(p); break;
    case SMX_DS: print_ds(p); break;
    case SMX_MUBUF:
    case SMX_MTBUF: print_buffer(p); break;
    default: print_flat(p);
    }
}
