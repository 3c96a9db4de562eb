/* Matrix instructions. A wave's registers are already the images that the library's ops take, so
 * this only hands them over. They ignore EXEC. */
#include "matrix.h"

#include "../run/observer.h"
#include "rows.h"
#include "tables.h"

#include <softmma/op.h>
#include <stdlib.h>

/* Two things that only the run can tell: MODE.FP16_OVFL, and whether gfx11's copies agree. */
enum { SATURATING = 1, OWN_COPIES = 2, VARIANTS = 4 };

/* One for each instruction and set of modifiers that a process has met. They are never freed. */
typedef struct prepared {
    softmma_op_desc desc;
    softmma_op *_Atomic ops[VARIANTS];
    struct prepared *next;
} prepared;

static softmma_op_desc desc_of(const prepared *p, unsigned variant) {
    softmma_op_desc desc = p->desc;
    desc.flags |= (variant & SATURATING ? SOFTMMA_FP16_OVFL : 0) |
                  (variant & OWN_COPIES ? SOFTMMA_OWN_COPY : 0);
    return desc;
}

static const softmma_op *op_of(prepared *p, unsigned variant) {
    softmma_op *op = p->ops[variant], *none = NULL;
    if (op) return op;
    softmma_op_desc desc = desc_of(p, variant);
    if (softmma_op_create(&op, NULL, &desc) != SOFTMMA_OK) return NULL;
    if (!atomic_compare_exchange_strong(&p->ops[variant], &none, op)) softmma_op_destroy(op);
    return p->ops[variant];
}

void smx_ask_host(smx_wave *wave, const softmma_instruction *instruction, const softmma_op *op) {
    const smx_host *host = &wave->worker->dispatch->launch->host;
    if (op == wave->worker->admitted || !host->admits || wave->is_twin) return;
    if (!host->admits(host->context, instruction, softmma_op_evidence(op)))
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED, "%s is refused", instruction->name);
    wave->worker->admitted = op;
}

/* A constant stands in every element. */
static const uint32_t *image_of(const smx_wave *wave, const smx_step *step, int i,
                                uint32_t *space) {
    smx_operand operand = step->instruction.src[i];
    if (operand.place == SMX_ABSENT) return NULL;
    if (operand.place == SMX_VECTOR) return smx_row(wave, operand.index);

    smx_type type = i < 3 ? step->types[i] : F32;
    uint64_t value = operand.place == SMX_SCALAR ? wave->s[operand.index]
                     : operand.place == SMX_SPECIAL
                         ? smx_special(wave, operand)
                         : smx_constant(operand, step->instruction.literal, type);
    if (type == F16 || type == BF16) value = (value & 0xffff) * 0x10001;
    for (int r = 0; r < operand.dwords; r++)
        fill_row(space + r * wave->lanes, type == F64 && r % 2 ? value >> 32 : value, wave->lanes);
    return space;
}

/* All but D's. */
static softmma_images images_of(const smx_wave *wave, const smx_step *step,
                                const softmma_instruction *matrix, smx_image space[SMX_SOURCES]) {
    bool is_sparse = matrix->modifiers & SOFTMMA_HAS_INDEX;
    const uint32_t *third = image_of(wave, step, 2, space[2]);
    softmma_images images = {sizeof images,
                             .count = 1,
                             .a = image_of(wave, step, 0, space[0]),
                             .b = image_of(wave, step, 1, space[1]),
                             .c = is_sparse ? smx_row(wave, step->instruction.dst.index) : third,
                             .index = third,
                             .scale_a = image_of(wave, step, 3, space[3]),
                             .scale_b = image_of(wave, step, 4, space[4])};
    /* The f32 instructions' A and B obey MODE, as C and D do not. */
    if (matrix->a == SOFTMMA_F32 && !(smx_denormals_of(wave->mode, true) & SMX_DENORMAL_INPUTS)) {
        flush_rows(space[0], images.a, F32, wave->lanes);
        flush_rows(space[1], images.b, F32, wave->lanes);
        images.a = space[0], images.b = space[1];
    }
    return images;
}

static unsigned variant_of(const smx_wave *wave, const softmma_instruction *matrix) {
    return wave->mode & SMX_FP16_OVFL && matrix->modifiers & SOFTMMA_HAS_FP16_OVFL ? SATURATING : 0;
}

static void multiply(smx_wave *wave, const smx_step *step) {
    _Alignas(64) smx_image space[SMX_SOURCES];
    prepared *p = (prepared *)step->detail;
    const softmma_instruction *matrix = p->desc.instruction;
    smx_operand dst = step->instruction.dst;
    bool in_place = step->parameter;
    uint32_t *d = smx_row(wave, dst.index);
    softmma_images images = images_of(wave, step, matrix, space);
    images.d = in_place ? d : smx_row(wave, SMX_SPARE);

    unsigned variant = variant_of(wave, matrix);
    /* That form takes equal copies too, so once the host allows it, the other need not fail first.
     */
    const softmma_op *op = p->ops[variant | OWN_COPIES];
    if (!op || op != wave->worker->admitted) op = op_of(p, variant);
    if (op) smx_ask_host(wave, matrix, op);
    softmma_status status = op ? softmma_op_execute(op, &images) : SOFTMMA_NO_MEMORY;
    if (status == SOFTMMA_INVALID && wave->family == SMX_GFX11 &&
        (op = op_of(p, variant | OWN_COPIES))) {
        smx_ask_host(wave, matrix, op);
        status = softmma_op_execute(op, &images);
    }
    if (status != SOFTMMA_OK && !wave->is_twin)
        smx_fault(wave, SMX_WHOLE_WAVE,
                  status == SOFTMMA_NO_MEMORY ? SMX_NO_MEMORY : SMX_UNSUPPORTED,
                  "%s cannot run: %s", matrix->name, softmma_last_error());
    for (const smx_observer *o = wave->worker->dispatch->launch->observer; o; o = o->next)
        if (o->product) o->product(o->context, matrix, softmma_op_evidence(op));

    /* On gfx11 a 16-bit result takes half of each register, and leaves the other as it was. */
    uint32_t written = !(matrix->modifiers & SOFTMMA_HAS_OPSEL_HALF) ? UINT32_MAX
                       : p->desc.opsel                               ? 0xffff0000
                                                                     : 0xffff;
    for (int r = 0; !in_place && r < dst.dwords; r++)
        merge_row(d + r * wave->lanes, images.d + r * wave->lanes, written, wave->all_lanes,
                  wave->lanes);
}

/* ---- For a debugger ---- */

bool smx_is_product(const smx_step *step) {
    return step->run == multiply;
}

static bool try_variant(smx_product *product, prepared *p, unsigned variant) {
    product->desc = desc_of(p, variant);
    product->op = op_of(p, variant);
    return product->op && softmma_op_execute(product->op, &product->images) == SOFTMMA_OK;
}

bool smx_preview_product(smx_product *product, const smx_wave *wave, const smx_step *step) {
    prepared *p = (prepared *)step->detail;
    unsigned variant = variant_of(wave, p->desc.instruction);
    product->images = images_of(wave, step, p->desc.instruction, product->sources);
    product->images.d = product->result;
    return try_variant(product, p, variant) ||
           (wave->family == SMX_GFX11 && try_variant(product, p, variant | OWN_COPIES));
}

/* ---- Binding ---- */

static smx_type type_of(softmma_format format) {
    return format == SOFTMMA_F64    ? F64
           : format == SOFTMMA_F16  ? F16
           : format == SOFTMMA_BF16 ? BF16
                                    : F32;
}

static softmma_op_desc describe(const softmma_instruction *matrix, const smx_alu_modifiers *alu,
                                int lanes) {
    bool is_scaled = matrix->modifiers & SOFTMMA_HAS_SCALES;
    /* Tensile marks an integer C as signed too, which it always is. */
    unsigned unused_neg = matrix->modifiers & SOFTMMA_HAS_SIGNEDNESS ? SOFTMMA_NEG_C : 0;
    return (softmma_op_desc){sizeof(softmma_op_desc),
                             matrix,
                             lanes,
                             .flags = alu->clamp ? SOFTMMA_CLAMP : 0,
                             .cbsz = alu->cbsz,
                             .abid = alu->abid,
                             .blgp = alu->blgp,
                             .neg = alu->neg & ~unused_neg,
                             .neg_hi = alu->abs,
                             .opsel = alu->op_sel & (is_scaled ? 3 : 7),
                             .opsel_hi = is_scaled ? alu->op_sel_hi & 3 : 0};
}

static bool is_same(const softmma_op_desc *a, const softmma_op_desc *b) {
    return a->instruction == b->instruction && a->wave == b->wave && a->flags == b->flags &&
           a->cbsz == b->cbsz && a->abid == b->abid && a->blgp == b->blgp && a->neg == b->neg &&
           a->neg_hi == b->neg_hi && a->opsel == b->opsel && a->opsel_hi == b->opsel_hi;
}

static prepared *prepare(const softmma_op_desc *desc) {
    static prepared *all;
    for (prepared *p = all; p; p = p->next)
        if (is_same(&p->desc, desc)) return p;
    prepared *p = calloc(1, sizeof *p);
    if (p) p->desc = *desc;
    if (!p || !op_of(p, 0)) {
        free(p);
        return NULL;
    }
    p->next = all;
    return all = p;
}

static bool overlap(smx_operand a, smx_operand b) {
    return a.place == SMX_VECTOR && a.index < b.index + b.dwords && b.index < a.index + a.dwords;
}

/* The library lets D be C, and nothing else. */
static bool can_work_in_place(const smx_instruction *instruction,
                              const softmma_instruction *matrix) {
    const smx_operand *src = instruction->src, dst = instruction->dst;
    bool is_c = !(matrix->modifiers & SOFTMMA_HAS_INDEX) && src[2].place == SMX_VECTOR &&
                src[2].index == dst.index;
    for (int i = 0; i < SMX_SOURCES; i++)
        if (overlap(src[i], dst) && !(i == 2 && is_c)) return false;
    return is_c || !(matrix->modifiers & SOFTMMA_HAS_OPSEL_HALF);
}

static const char *bind(smx_step *step, const smx_machine *machine) {
    const smx_instruction *instruction = &step->instruction;
    const softmma_instruction *matrix;
    if (softmma_instruction_find(machine->arch->name, instruction->name, &matrix) != SOFTMMA_OK)
        return "this instruction";
    softmma_op_desc desc = describe(matrix, &instruction->alu, machine->lanes);
    prepared *p = prepare(&desc);
    if (!p) return "its combination of modifiers";

    const softmma_operand operands[] = {
        SOFTMMA_A, SOFTMMA_B, matrix->modifiers & SOFTMMA_HAS_INDEX ? SOFTMMA_INDEX : SOFTMMA_D};
    for (int i = 0; i < 3; i++) {
        const softmma_layout *layout = softmma_op_layout(p->ops[0], operands[i]);
        if (layout->registers > instruction->src[i].dwords) return "its sources";
        step->types[i] = type_of(layout->format);
    }
    if (softmma_op_layout(p->ops[0], SOFTMMA_D)->registers != instruction->dst.dwords)
        return "its destination";
    step->detail = p;
    step->parameter = can_work_in_place(instruction, matrix);
    step->run = multiply;
    step->usage.kind = SMX_ANY_LANE;
    step->usage.traits = SMX_MATRIX | SMX_COMPUTES |
                         (matrix->modifiers & SOFTMMA_HAS_INDEX ? SMX_READS_DST : 0) |
                         (matrix->modifiers & SOFTMMA_HAS_OPSEL_HALF ? SMX_MERGES : 0);
    return NULL;
}

static const char *const names[] = {"v_mfma_* v_smfmac_* v_wmma_* v_swmmac_*"};

const smx_table smx_matrix_operations = SMX_TABLE(names, bind);
