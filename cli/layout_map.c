#include "layout_map.h"

#include "analysis/modifiers.h"
#include "support/array.h"

#include <stdlib.h>

enum { REGISTER_BITS = 32 };

/* K for the index is the usage of AMD's matrix instruction calculator. */
static const struct {
    const char *name, *letter;
} operands[] = {
    [SOFTMMA_A] = {"A", "A"},
    [SOFTMMA_B] = {"B", "B"},
    [SOFTMMA_D] = {"D", "D"},
    [SOFTMMA_INDEX] = {"index", "K"},
    [SOFTMMA_SCALE_A] = {"scale_a", "SA"},
    [SOFTMMA_SCALE_B] = {"scale_b", "SB"},
};

static exit_status add_copies(layout_map *map, const softmma_op *op, softmma_element first) {
    softmma_element stored = first;
    stored.col = first.col / map->item_cols * map->item_slots;
    for (int copy = 0; copy < map->shape.copies; copy++) {
        layout_item *item = &map->items[map->count++];
        item->first = first;
        TRY(checked(copy ? softmma_op_locate(op, map->operand, stored, copy, &item->location)
                         : softmma_op_source(op, map->operand, stored, &item->location)));
    }
    return EXIT_OK;
}

static exit_status fill(layout_map *map, const softmma_op *op) {
    const softmma_instruction *instruction = map->desc.instruction;
    const softmma_layout *shape = softmma_op_layout(op, map->operand);
    if (!shape)
        return BAD_INPUT("%s has no operand %s", instruction->name, operands[map->operand].name);
    bool grouped = instruction->modifiers & SOFTMMA_HAS_INDEX &&
                   (map->operand == SOFTMMA_A || map->operand == SOFTMMA_INDEX);
    map->shape = *shape;
    map->item_cols = grouped ? 4 : 1;
    map->item_slots = grouped ? 2 : 1;
    map->cols = grouped ? instruction->k : shape->cols;

    map->items = calloc((size_t)shape->wave * shape->slots, sizeof *map->items);
    if (!map->items) return NO_MEMORY("a layout");
    for (softmma_element e = {0}; e.block < shape->blocks; e.block++)
        for (e.row = 0; e.row < shape->rows; e.row++)
            for (e.col = 0; e.col < map->cols; e.col += map->item_cols)
                TRY(add_copies(map, op, e));
    return EXIT_OK;
}

exit_status layout_map_create(layout_map *map, const softmma_op_desc *desc,
                              softmma_operand operand) {
    *map = (layout_map){.desc = *desc, .operand = operand};
    softmma_op *op;
    TRY(checked(softmma_op_create(&op, NULL, desc)));
    exit_status status = fill(map, op);
    softmma_op_destroy(op);
    return status;
}

void layout_map_free(layout_map *map) {
    free(map->items);
}

const layout_item *layout_map_find(const layout_map *map, softmma_element e) {
    int elements_before = (e.block * map->shape.rows + e.row) * map->cols + e.col;
    int items_before = elements_before / map->item_cols;
    return &map->items[items_before * map->shape.copies];
}

const char *layout_bits_name(char text[LAYOUT_NAME_BYTES], const layout_map *map,
                             softmma_location at) {
    char letter = map->desc.instruction->name[0] == 'v' ? 'v' : 'r'; /* AMD's or NVIDIA's */
    int bits = map->shape.bits * map->item_slots, high = at.bit + bits - 1;
    int length = high < REGISTER_BITS
                     ? snprintf(text, LAYOUT_NAME_BYTES, "%c%d", letter, at.reg)
                     : snprintf(text, LAYOUT_NAME_BYTES, "%c[%d:%d]", letter, at.reg + 1, at.reg);
    if (bits % REGISTER_BITS)
        snprintf(text + length, LAYOUT_NAME_BYTES - length, ".[%d:%d]", high, at.bit);
    return text;
}

const char *layout_element_name(char text[LAYOUT_NAME_BYTES], const layout_map *map,
                                softmma_element e) {
    snprintf(text, LAYOUT_NAME_BYTES, map->shape.blocks > 1 ? "%s[%d][%d].B%d" : "%s[%d][%d]",
             operands[map->operand].letter, e.row, e.col, e.block);
    return text;
}

const char *layout_title(char text[LAYOUT_TITLE_BYTES], const layout_map *map) {
    softmma_op_desc desc = map->desc;
    desc.wave = 0; /* the summary has it */
    char modifiers[MODIFIERS_TEXT_BYTES];
    modifiers_format(modifiers, &desc);
    snprintf(text, LAYOUT_TITLE_BYTES, "%s of %s%s%s on %s", operands[map->operand].name,
             desc.instruction->name, *modifiers ? " " : "", modifiers,
             desc.instruction->arch->name);
    return text;
}

const char *layout_summary(char text[LAYOUT_TITLE_BYTES], const layout_map *map) {
    const softmma_layout *shape = &map->shape;
    char blocks[LAYOUT_NAME_BYTES] = "", copies[LAYOUT_NAME_BYTES] = "";
    if (shape->blocks > 1) snprintf(blocks, sizeof blocks, "%d blocks of ", shape->blocks);
    if (shape->copies > 1)
        snprintf(copies, sizeof copies, "; %d copies, %d lanes apart", shape->copies,
                 map->items[1].location.lane - map->items[0].location.lane);
    snprintf(text, LAYOUT_TITLE_BYTES, "%s%d x %d %s%s in %d register%s of %d lanes%s", blocks,
             shape->rows, map->cols,
             map->operand == SOFTMMA_INDEX ? "2-bit places" : format_name(shape->format),
             map->item_cols > 1 ? ", two stored of each four k," : "", shape->registers,
             shape->registers > 1 ? "s" : "", shape->wave, copies);
    return text;
}
