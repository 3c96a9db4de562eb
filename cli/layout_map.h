/* Where an op keeps one operand, in the terms that `softmma layout` shows. */
#ifndef SOFTMMA_LAYOUT_MAP_H
#define SOFTMMA_LAYOUT_MAP_H

#include "support/report.h"

#include <stdbool.h>
#include <stdio.h>

enum { LAYOUT_NAME_BYTES = 48, LAYOUT_TITLE_BYTES = 512 };

/* An item is an element of the operand. In a sparse A and its index, it is a group of four k:
 * two stored values, of which only the index can tell which k they are. */
typedef struct layout_item {
    softmma_element first; /* its column counts every k */
    softmma_location location;
} layout_item;

typedef struct layout_map {
    softmma_op_desc desc;
    softmma_operand operand;
    softmma_layout shape;
    int cols;           /* counting every k */
    int item_cols;      /* 4 for a group, else 1 */
    int item_slots;     /* 2 for a group, else 1 */
    int count;          /* of items, each copy counted */
    layout_item *items; /* in order of block, row, column and copy */
} layout_map;

/* Under CBSZ and BLGP, an item is placed where the instruction reads it. Free the map even after
 * a failure. */
exit_status layout_map_create(layout_map *map, const softmma_op_desc *desc,
                              softmma_operand operand);
void layout_map_free(layout_map *map);

/* The copies of the item that holds an element, one after another. */
const layout_item *layout_map_find(const layout_map *map, softmma_element element);

/* These write `text` and return it. An item's bits are like "v1", "v1.[31:16]" or "v[3:2]", and
 * an element is like "A[2][5]", or "A[2][5].B1" where there are several blocks. */
const char *layout_bits_name(char text[LAYOUT_NAME_BYTES], const layout_map *map,
                             softmma_location location);
const char *layout_element_name(char text[LAYOUT_NAME_BYTES], const layout_map *map,
                                softmma_element element);

/* The op and the operand; and the operand's shape, format and size. */
const char *layout_title(char text[LAYOUT_TITLE_BYTES], const layout_map *map);
const char *layout_summary(char text[LAYOUT_TITLE_BYTES], const layout_map *map);

/* The operand as a picture of its matrix, coloured by lane. */
void layout_write_svg(FILE *file, const layout_map *map);

#endif
