/* The scalar ALU's formats, which are the same in every family. */
#include "reader.h"

static void read_dst(smx_reader *r) {
    r->out->dst = smx_take_register(r, r->form->dst, 22, 16, false);
}

/* Fields of eight bits, from bit 0 up. The constant of fmamk and fmaak has none, and an immediate
 * has the one after the sources'. */
static void read_sources(smx_reader *r) {
    int low = 0;
    for (int i = 0; i < 3 && r->form->src[i].allowed; i++) {
        r->out->src[i] = smx_take_source(r, r->form->src[i], low + 7, low);
        if (!(r->form->src[i].allowed & SMX_ONLY_LITERAL)) low += 8;
    }
    if (r->form->immediate) r->out->immediate = smx_take(r, low + 7, low);
}

void smx_read_sop1(smx_reader *r) {
    read_dst(r);
    read_sources(r);
    smx_operand id = r->out->src[0];
    if (smx_has(r, SMX_BARRIER))
        smx_require(r, id.place == SMX_INLINE ? id.index <= 208 : id.index == SMX_M0);
}

void smx_read_sop2(smx_reader *r) {
    read_dst(r);
    read_sources(r);
}

void smx_read_sopc(smx_reader *r) {
    read_sources(r);
}

void smx_read_sopk(smx_reader *r) {
    read_dst(r);
    r->out->src[0] = smx_take_source(r, r->form->src[0], 22, 16);
    r->out->immediate = smx_take(r, 15, 0);
}

void smx_read_sopp(smx_reader *r) {
    if (r->form->immediate) r->out->immediate = smx_take(r, 15, 0);
}
