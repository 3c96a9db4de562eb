/* Making a tile: its instruction, and the tables that place each operand's elements. */
#include "tile.h"

#include "choose.h"
#include "emulator/k_order.h"
#include "status.h"

#include <stdlib.h>

static bool runs_along_rows(softmma_operand operand) {
    return operand == SOFTMMA_B || operand == SOFTMMA_SCALE_B;
}

/* Where line `at` of the `image`th of `images` lies in the tile. rocWMMA 2.x interleaves them. */
static uint16_t line_of(softmma_k_order order, int image, int images, int at, int lines) {
    return order == SOFTMMA_K_ROCWMMA_2 ? at * images + image : image * lines + at;
}

/* The element of the tile that is `element` of the operand's image number `image`. */
static smm_cell cell_of(const softmma_tile *tile, softmma_operand operand, const smm_layout *layout,
                        int image, softmma_element element, softmma_k_order order,
                        const uint8_t *k_map) {
    int minor = operand == SOFTMMA_D ? tile->cols : tile->depth;
    int outer = image / minor, inner = image % minor;
    int rows = layout->shape.rows, cols = layout->shape.cols;
    if (runs_along_rows(operand))
        return (smm_cell){k_map[inner * rows + element.row],
                          line_of(order, outer, tile->cols, element.col, cols)};
    return (smm_cell){line_of(order, outer, tile->rows, element.row, rows),
                      operand == SOFTMMA_D ? line_of(order, inner, tile->cols, element.col, cols)
                                           : k_map[inner * cols + element.col]};
}

static void fill_tables(softmma_tile *tile, softmma_operand operand, const smm_layout *layout,
                        const softmma_tile_desc *desc) {
    smm_tile_operand *x = &tile->operands[operand];
    uint8_t k_maps[SMM_MAX_COPIES][SMM_MAX_TILE];
    for (int copy = 0; copy < x->shape.copies; copy++)
        smm_k_order_map(&tile->op->wave, desc->k_order, desc->k, copy, k_maps[copy]);

    for (int slot = 0; slot < x->shape.slots; slot++)
        for (int lane = 0; lane < x->shape.wave; lane++) {
            smm_cell *cell = &x->cells[slot * x->shape.wave + lane];
            softmma_element element;
            int copy;
            *cell = (smm_cell){SMM_NO_ELEMENT, SMM_NO_ELEMENT};
            if (!smm_element_at(layout, smm_place_at(lane, slot % x->image_slots), &element, &copy))
                continue;
            *cell = cell_of(tile, operand, layout, slot / x->image_slots, element, desc->k_order,
                            k_maps[copy]);
            x->addresses[(copy * x->shape.rows + cell->row) * x->shape.cols + cell->col] =
                smm_slot_address(x, lane, slot);
        }
}

static softmma_status add_operand(softmma_tile *tile, softmma_operand operand,
                                  const softmma_tile_desc *desc) {
    const smm_wave *wave = &tile->op->wave;
    smm_layout layout = wave->layouts[operand];
    if (operand == SOFTMMA_D && tile->narrowed)
        smm_layout_init(&layout, smm_row_of(wave->desc.instruction), wave->desc.wave, operand,
                        desc->accumulator);

    int down = runs_along_rows(operand) ? tile->depth : tile->rows;
    int across = runs_along_rows(operand) || operand == SOFTMMA_D ? tile->cols : tile->depth;
    smm_tile_operand *x = &tile->operands[operand];
    *x = (smm_tile_operand){layout.shape, layout.shape.slots, layout.shape.registers, layout.pitch};
    x->shape.rows *= down;
    x->shape.cols *= across;
    x->shape.slots *= down * across;
    x->shape.registers *= down * across;

    x->cells = malloc(sizeof *x->cells * x->shape.slots * x->shape.wave);
    x->addresses = malloc(sizeof *x->addresses * x->shape.copies * x->shape.rows * x->shape.cols);
    if (!x->cells || !x->addresses) return SMM_NO_MEMORY("a tile");
    fill_tables(tile, operand, &layout, desc);
    return SOFTMMA_OK;
}

static softmma_status build(softmma_tile *tile, const softmma_context *context,
                            const softmma_tile_desc *desc) {
    smm_wish wish = {.arch = desc->arch,
                     .instruction = desc->instruction,
                     .a = desc->a,
                     .b = desc->b,
                     .accumulator = desc->accumulator,
                     .m = desc->m,
                     .n = desc->n,
                     .k = desc->k,
                     .needs_layout = true,
                     .k_order = desc->k_order,
                     .wave = desc->wave,
                     .flags = desc->flags};
    softmma_op_desc op;
    SMM_TRY(smm_choose(&op, &wish));
    const softmma_instruction *instruction = op.instruction;
    if (instruction->blocks > 1)
        return SMM_UNSUPPORTED("%s has several blocks; run it as an op", instruction->name);
    SMM_TRY(softmma_op_create(&tile->op, context, &op));
    SMM_TRY(smm_check_k_order(&tile->op->wave, desc->k_order));

    tile->rows = desc->m / instruction->m;
    tile->cols = desc->n / instruction->n;
    tile->depth = desc->k / instruction->k;
    tile->narrowed = desc->accumulator && desc->accumulator != instruction->d;
    for (softmma_operand operand = SOFTMMA_A; smm_is_operand(operand); operand++)
        if (smm_wave_has(&tile->op->wave, operand)) SMM_TRY(add_operand(tile, operand, desc));
    return SOFTMMA_OK;
}

softmma_status softmma_tile_create_from(softmma_tile **tile, const softmma_context *context,
                                        const softmma_tile_desc *desc) {
    SMM_REQUIRE(tile);
    softmma_tile_desc d;
    SMM_TRY(SMM_READ(softmma_tile_desc, &d, desc, instruction));
    if (smm_min(d.m, smm_min(d.n, d.k)) < 1 || smm_max(d.m, smm_max(d.n, d.k)) > SMM_MAX_TILE)
        return SMM_INVALID("a tile's m, n and k are from 1 to %d, not %d x %d x %d", SMM_MAX_TILE,
                           d.m, d.n, d.k);

    softmma_tile *made = calloc(1, sizeof *made);
    if (!made) return SMM_NO_MEMORY("a tile");
    softmma_status status = build(made, context, &d);
    if (status == SOFTMMA_OK)
        *tile = made;
    else
        softmma_tile_destroy(made);
    return status;
}

softmma_status softmma_tile_create(softmma_tile **tile, const softmma_context *context,
                                   const char *arch, int32_t m, int32_t n, int32_t k,
                                   softmma_format a, softmma_format b, softmma_format accumulator) {
    softmma_tile_desc desc = {sizeof desc, arch, m, n, k, a, b, accumulator};
    return softmma_tile_create_from(tile, context, &desc);
}

void softmma_tile_destroy(softmma_tile *tile) {
    if (!tile) return;
    for (int operand = 0; operand < SMM_OPERANDS; operand++) {
        free(tile->operands[operand].cells);
        free(tile->operands[operand].addresses);
    }
    softmma_op_destroy(tile->op);
    free(tile);
}

const softmma_instruction *softmma_tile_instruction(const softmma_tile *tile) {
    return tile ? tile->op->wave.desc.instruction : NULL;
}

const softmma_layout *softmma_tile_layout(const softmma_tile *tile, softmma_operand operand) {
    return tile && smm_wave_has(&tile->op->wave, operand) ? &tile->operands[operand].shape : NULL;
}
