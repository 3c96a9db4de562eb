/* The formats that reach memory. Each generation moved their fields, so a layout says where they
 * lie, and one function reads them. */
#include "reader.h"

enum { NO_BIT = 0 };                      /* bit 0 is never a flag */
enum { CDNA_OFF = 127, RDNA_OFF = 124 };  /* saddr, if there is none */
enum { DEVICE_SCOPE = 2, SCOPE_LOW = 3 }; /* in gfx12's cache policy */

static bool take_flag(smx_reader *r, int bit) {
    return bit != NO_BIT && smx_take_bit(r, bit);
}

/* Whether the data is in AGPRs. */
static bool take_acc(smx_reader *r, int bit) {
    return smx_has_unified_file(r->family) && smx_take_bit(r, bit);
}

/* Cards ignore the field of a register that the instruction does not use, and tinygrad's assembler
 * leaves there whatever it was given. */
static smx_operand take_vgprs(smx_reader *r, smx_slot slot, int low, bool acc) {
    unsigned number = smx_take(r, low + 7, low);
    return slot.allowed ? smx_register(r, slot, number, acc) : (smx_operand){0};
}

/* ---- Cache policy ---- */

typedef struct cache_layout {
    uint8_t glc, slc, dlc, scc;
} cache_layout;

static void read_cache_bits(smx_reader *r, cache_layout at) {
    if (r->family == SMX_GFX908) at.scc = NO_BIT;
    r->out->memory.cache = take_flag(r, at.glc) * SMX_GLC | take_flag(r, at.slc) * SMX_SLC |
                           take_flag(r, at.dlc) * SMX_DLC | take_flag(r, at.scc) * SMX_SCC_BIT;
}

static void read_vector_policy(smx_reader *r, cache_layout at) {
    if (r->family == SMX_GFX12)
        r->out->memory.cache = smx_take(r, 51, 50) << SCOPE_LOW | smx_take(r, 54, 52);
    else
        read_cache_bits(r, at);
}

/* The same bit of gfx12's th says so. */
static bool has_result(smx_reader *r) {
    bool returns = r->out->memory.cache & SMX_GLC;
    if (!smx_has(r, SMX_ATOMIC)) return !r->out->memory.lds;
    smx_require(r, r->form->dst.allowed || !returns);
    return returns;
}

static void find_coherence(smx_reader *r) {
    smx_memory_modifiers *memory = &r->out->memory;
    bool has_sc1 = r->family == SMX_GFX942 || r->family == SMX_GFX950;
    bool loads = r->out->dst.place || memory->lds;
    if (smx_has(r, SMX_ATOMIC)) return;
    if (r->family == SMX_GFX12)
        memory->coherent = memory->cache >> SCOPE_LOW >= DEVICE_SCOPE;
    else if (has_sc1 && r->out->encoding != SMX_SMEM)
        memory->coherent = memory->cache & SMX_SCC_BIT;
    else
        memory->coherent = loads && memory->cache & (SMX_GLC | SMX_SCC_BIT);
}

/* One field names what is stored, what is loaded, or for an atomic both. */
static void read_shared_data(smx_reader *r, int high, int low, int acc_bit) {
    smx_slot dst = r->form->dst, data = r->form->src[SMX_DATA];
    bool loads = has_result(r) && dst.allowed;
    if (!loads && !data.allowed) return;

    bool acc = acc_bit != NO_BIT && take_acc(r, acc_bit);
    unsigned number = smx_take(r, high, low);
    dst.dwords += r->out->memory.tfe;
    if (loads) r->out->dst = smx_register(r, dst, number, acc);
    if (data.allowed) r->out->src[SMX_DATA] = smx_register(r, data, number, acc);
}

/* ---- SMEM ---- */

static void read_cdna_smem_offset(smx_reader *r) {
    smx_slot slot = r->form->src[SMX_SOFFSET];
    bool immediate = smx_take_bit(r, 17), has_soffset = smx_take_bit(r, 14);
    if (immediate) r->out->memory.offset = smx_take_signed(r, 52, 32);
    r->out->memory.shows_offset = immediate;
    if (has_soffset)
        r->out->src[SMX_SOFFSET] = smx_take_register(r, slot, 63, 57, false);
    else if (!immediate)
        r->out->src[SMX_SOFFSET] = smx_take_register(r, slot, 38, 32, false);
}

static void read_rdna_smem_offset(smx_reader *r) {
    smx_memory_modifiers *memory = &r->out->memory;
    memory->offset = smx_take_signed(r, r->family == SMX_GFX12 ? 55 : 52, 32);
    if (r->family == SMX_GFX12 && r->form->src[SMX_BASE].dwords == 4)
        smx_require(r, memory->offset >= 0); /* into a buffer */
    memory->shows_offset = memory->offset || r->family == SMX_GFX12;
    r->out->src[SMX_SOFFSET] = smx_take_register(r, r->form->src[SMX_SOFFSET], 63, 57, false);
}

static void read_smem_policy(smx_reader *r) {
    if (r->family == SMX_GFX12)
        r->out->memory.cache = smx_take(r, 22, 21) << SCOPE_LOW | smx_take(r, 24, 23);
    else if (r->family == SMX_GFX11)
        read_cache_bits(r, (cache_layout){.glc = 14, .dlc = 13});
    else
        read_cache_bits(r, (cache_layout){.glc = 16});
}

static bool is_m0_or_exec(smx_family family, unsigned number) {
    return number >= SMX_M0 && !(smx_is_rdna(family) && number == RDNA_OFF);
}

void smx_read_smem(smx_reader *r) {
    const smx_form *form = r->form;
    if (smx_has(r, SMX_CACHED)) read_smem_policy(r);
    if (!form->immediate) smx_require(r, !is_m0_or_exec(r->family, smx_peek(r, 12, 6)));
    read_shared_data(r, 12, 6, NO_BIT);
    if (form->immediate) r->out->immediate = smx_take(r, r->family == SMX_GFX12 ? 10 : 12, 6);
    if (form->src[SMX_BASE].allowed)
        r->out->src[SMX_BASE] = smx_register(r, form->src[SMX_BASE], 2 * smx_take(r, 5, 0), false);
    if (form->src[SMX_SOFFSET].allowed)
        (smx_is_rdna(r->family) ? read_rdna_smem_offset : read_cdna_smem_offset)(r);
    else if (smx_is_rdna(r->family) && smx_peek(r, 63, 57) == RDNA_OFF)
        smx_take(r, 63, 57); /* null, where LLVM writes 0 */
    find_coherence(r);
}

/* ---- DS ---- */

void smx_read_ds(smx_reader *r) {
    const smx_form *form = r->form;
    smx_instruction *out = r->out;
    bool family_has_gds = r->family == SMX_GFX908 || r->family == SMX_GFX11;
    if (smx_has(r, SMX_OFFSET)) out->memory.offset = (int32_t)smx_take(r, 15, 0);
    if (smx_has(r, family_has_gds ? SMX_GDS : SMX_GDS_ONLY))
        out->memory.gds = smx_take_bit(r, smx_is_rdna(r->family) ? 17 : 16);
    smx_require(r, out->memory.gds || !smx_has(r, SMX_GDS_ONLY));

    /* The global wave synchronization instructions have their data in the field of the address. */
    bool has_data = form->dst.allowed || form->src[SMX_DATA].allowed;
    bool address_is_data = !has_data && form->src[SMX_ADDRESS].allowed;
    bool acc = (has_data || address_is_data) && take_acc(r, 25);
    out->src[SMX_ADDRESS] =
        smx_take_register(r, form->src[SMX_ADDRESS], 39, 32, acc && address_is_data);
    out->src[SMX_DATA] = take_vgprs(r, form->src[SMX_DATA], 40, acc);
    out->src[SMX_DATA1] = take_vgprs(r, form->src[SMX_DATA1], 48, acc);
    out->dst = take_vgprs(r, form->dst, 56, acc);
}

/* ---- FLAT, GLOBAL and SCRATCH ---- */

/* Each is the lowest bit of its field. */
typedef struct flat_layout {
    uint8_t offset, offset_bits, address, data, base, dst;
    uint8_t lds, sve;
    cache_layout cache;
} flat_layout;

static flat_layout flat_layout_of(smx_family family) {
    flat_layout at = {.offset = 0, .offset_bits = 13, .address = 32, .data = 40, .base = 48};
    at.dst = 56;
    switch (family) {
    case SMX_GFX12:
        return (flat_layout){.offset = 72,
                             .offset_bits = 24,
                             .address = 64,
                             .data = 55,
                             .base = 0,
                             .dst = 32,
                             .sve = 49};
    case SMX_GFX11:
        at.cache = (cache_layout){.glc = 14, .slc = 15, .dlc = 13};
        at.sve = 55;
        return at;
    default:
        at.cache = (cache_layout){.glc = 16, .slc = 17, .scc = 25};
        *(family >= SMX_GFX942 ? &at.sve : &at.lds) = 13;
        return at;
    }
}

static void read_flat_address(smx_reader *r, const flat_layout *at) {
    smx_instruction *out = r->out;
    smx_slot address = r->form->src[SMX_ADDRESS], base = r->form->src[SMX_BASE];
    unsigned off = smx_is_rdna(r->family) ? RDNA_OFF : base.allowed ? CDNA_OFF : 0;
    unsigned saddr = smx_take(r, at->base + 6, at->base);
    bool has_base = saddr != off;
    smx_require(r, !has_base || (base.allowed && saddr + base.dwords <= SMX_EXEC + 1));
    if (has_base && base.allowed) out->src[SMX_BASE] = smx_register(r, base, saddr, false);

    if (out->encoding == SMX_GLOBAL && has_base) address.dwords = 1;
    if (out->encoding == SMX_SCRATCH && !(at->sve ? smx_take_bit(r, at->sve) : !has_base)) return;
    out->src[SMX_ADDRESS] = smx_take_register(r, address, at->address + 7, at->address, false);
}

static void read_flat_offset(smx_reader *r, const flat_layout *at) {
    int low = at->offset, high = low + at->offset_bits - 1;
    bool is_signed = r->out->encoding != SMX_FLAT || r->family == SMX_GFX12;
    r->out->memory.offset =
        is_signed ? smx_take_signed(r, high, low) : (int32_t)smx_take(r, high - 1, low);
}

void smx_read_flat(smx_reader *r) {
    const smx_form *form = r->form;
    smx_instruction *out = r->out;
    flat_layout at = flat_layout_of(r->family);
    read_vector_policy(r, at.cache);
    read_flat_address(r, &at);
    if (form->src[SMX_ADDRESS].allowed || form->src[SMX_BASE].allowed) read_flat_offset(r, &at);
    out->memory.lds = smx_has(r, SMX_LDS_ONLY) || (smx_has(r, SMX_LDS) && take_flag(r, at.lds));

    bool acc = !out->memory.lds && take_acc(r, 55);
    out->src[SMX_DATA] = take_vgprs(r, form->src[SMX_DATA], at.data, acc);
    out->dst = take_vgprs(r, has_result(r) ? form->dst : (smx_slot){0}, at.dst, acc);
    find_coherence(r);
}

/* ---- MUBUF and MTBUF ---- */

typedef struct buffer_layout {
    uint8_t offset, offset_bits, address, data, format;
    uint8_t offen, idxen, tfe, lds;
    cache_layout cache;
} buffer_layout;

static buffer_layout buffer_layout_of(smx_family family, bool typed) {
    buffer_layout at = {.offset = 0, .offset_bits = 12, .address = 32, .data = 40, .format = 19};
    switch (family) {
    case SMX_GFX12:
        return (buffer_layout){.offset = 72,
                               .offset_bits = 23,
                               .address = 64,
                               .data = 32,
                               .format = 55,
                               .offen = 62,
                               .idxen = 63,
                               .tfe = 22};
    case SMX_GFX11:
        at.cache = (cache_layout){.glc = 14, .slc = 12, .dlc = 13};
        at.tfe = 53, at.offen = 54, at.idxen = 55;
        return at;
    default:
        at.cache = (cache_layout){.glc = 14, .slc = typed ? 54 : 17, .scc = typed ? 53 : 15};
        at.offen = 12, at.idxen = 13, at.lds = 16;
        at.tfe = family == SMX_GFX908 ? 55 : NO_BIT;
        return at;
    }
}

static void read_buffer_address(smx_reader *r, const buffer_layout *at) {
    const smx_form *form = r->form;
    smx_instruction *out = r->out;
    smx_slot address = form->src[SMX_ADDRESS];
    if (address.allowed) {
        out->memory.offen = smx_take_bit(r, at->offen);
        out->memory.idxen = smx_take_bit(r, at->idxen);
    }
    address.dwords = out->memory.offen + out->memory.idxen;
    if (address.dwords)
        out->src[SMX_ADDRESS] = smx_take_register(r, address, at->address + 7, at->address, false);
    out->memory.offset = (int32_t)smx_take(r, at->offset + at->offset_bits - 1, at->offset);

    r->may_have_literal = false;
    if (r->family == SMX_GFX12) {
        out->src[SMX_BASE] = smx_take_register(r, form->src[SMX_BASE], 47, 41, false);
        out->src[SMX_SOFFSET] = smx_take_source(r, form->src[SMX_SOFFSET], 6, 0);
    } else {
        out->src[SMX_BASE] = smx_register(r, form->src[SMX_BASE], 4 * smx_take(r, 52, 48), false);
        out->src[SMX_SOFFSET] = smx_take_source(r, form->src[SMX_SOFFSET], 63, 56);
    }
}

void smx_read_buffer(smx_reader *r) {
    smx_memory_modifiers *memory = &r->out->memory;
    bool typed = r->out->encoding == SMX_MTBUF;
    buffer_layout at = buffer_layout_of(r->family, typed);
    if (!r->form->src[SMX_BASE].allowed) at.cache.slc = NO_BIT;
    if (smx_has(r, SMX_CACHED)) read_vector_policy(r, at.cache);
    if (!r->form->src[SMX_BASE].allowed) return;

    read_buffer_address(r, &at);
    if (typed)
        memory->format = smx_take(r, at.format + 6, at.format);
    else if (r->family == SMX_GFX12)
        smx_take_bit(r, at.format); /* LLVM writes a format of 1, which only MTBUF heeds */
    memory->lds = smx_has(r, SMX_LDS | SMX_LDS_ONLY) && take_flag(r, at.lds);
    smx_require(r, memory->lds || !smx_has(r, SMX_LDS_ONLY));
    memory->tfe = smx_has(r, SMX_TFE) && !memory->lds && take_flag(r, at.tfe);
    read_shared_data(r, at.data + 7, at.data, 55);
    find_coherence(r);
}
