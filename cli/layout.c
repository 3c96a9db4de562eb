/* softmma layout: which lane and register hold each element of an operand. */
#include "commands.h"
#include "layout_map.h"
#include "support/options.h"
#include "support/output.h"

#include <string.h>

/* CBSZ can send one register to 16 blocks. */
enum { UNSET = -1, CELL_BYTES = 16 * LAYOUT_NAME_BYTES };

/* The choices of --operand, and what each means. C lies where D does. */
static const char OPERAND_CHOICES[] = "A|B|C|D|index|scale_a|scale_b";
static const softmma_operand chosen_operand[] = {
    SOFTMMA_A, SOFTMMA_B, SOFTMMA_D, SOFTMMA_D, SOFTMMA_INDEX, SOFTMMA_SCALE_A, SOFTMMA_SCALE_B};

typedef struct request {
    const softmma_arch *arch;
    int operand;
    int64_t wave, cbsz, abid, blgp, opsel, opsel_hi;
    bool csv;
    const char *svg, *element;
    int64_t lane, reg, slot;
} request;

/* ---- Tables: a row for each lane that holds anything, and a column for each item of a lane ----
 */

/* NULL if the slot holds nothing in any lane, or the lane in any slot. Either may be UNSET. */
static const layout_item *first_at(const layout_map *map, int lane, int slot) {
    for (int i = 0; i < map->count; i++) {
        softmma_location at = map->items[i].location;
        if ((lane == UNSET || at.lane == lane) && (slot == UNSET || at.slot == slot))
            return &map->items[i];
    }
    return NULL;
}

static const char *heading_of(char text[LAYOUT_NAME_BYTES], const layout_map *map, int slot) {
    return layout_bits_name(text, map, first_at(map, UNSET, slot)->location);
}

/* Every element that the slot may supply. If `brief`, a group is like "A[0][4..7]". */
static const char *cell_of(char text[CELL_BYTES], const layout_map *map, int lane, int slot,
                           bool brief) {
    char *end = text, name[LAYOUT_NAME_BYTES];
    *end = 0;
    for (const layout_item *item = map->items; item < map->items + map->count; item++) {
        if (item->location.lane != lane || item->location.slot != slot) continue;
        softmma_element e = item->first;
        int last = e.col + map->item_cols - 1;
        for (; e.col <= (brief ? item->first.col : last); e.col++)
            end += sprintf(end, "%s%s", end == text ? "" : " ", layout_element_name(name, map, e));
        if (brief && map->item_cols > 1) end += sprintf(end - 1, "..%d]", last) - 1;
    }
    return text;
}

static void print_csv(const layout_map *map) {
    char text[CELL_BYTES];
    printf("lane");
    for (int slot = 0; slot < map->shape.slots; slot += map->item_slots)
        printf(",%s", heading_of(text, map, slot));
    putchar('\n');
    for (int lane = 0; lane < map->shape.wave; lane++) {
        if (!first_at(map, lane, UNSET)) continue;
        printf("%d", lane);
        for (int slot = 0; slot < map->shape.slots; slot += map->item_slots)
            printf(",%s", cell_of(text, map, lane, slot, false));
        putchar('\n');
    }
}

static int widest_cell(const layout_map *map) {
    char text[CELL_BYTES];
    size_t width = 0;
    for (int i = 0; i < map->count; i++) {
        softmma_location at = map->items[i].location;
        size_t cell = strlen(cell_of(text, map, at.lane, at.slot, true));
        size_t heading = strlen(layout_bits_name(text, map, at));
        if (cell > width) width = cell;
        if (heading > width) width = heading;
    }
    return (int)width;
}

/* Slots from `first` up to `end`. */
static void print_columns(const layout_map *map, int first, int end, int width) {
    char text[CELL_BYTES];
    int last = end - map->item_slots;
    printf("\nlane");
    for (int slot = first; slot < end; slot += map->item_slots)
        printf("  %-*s", slot < last ? width : 0, heading_of(text, map, slot));
    putchar('\n');
    for (int lane = 0; lane < map->shape.wave; lane++) {
        if (!first_at(map, lane, UNSET)) continue;
        printf("%4d", lane);
        for (int slot = first; slot < end; slot += map->item_slots)
            printf("  %-*s", slot < last ? width : 0, cell_of(text, map, lane, slot, true));
        putchar('\n');
    }
}

/* A wide table is printed in parts. */
static void print_table(const layout_map *map) {
    enum { LINE_WIDTH = 116 };
    char text[LAYOUT_TITLE_BYTES];
    puts(layout_title(text, map));
    puts(layout_summary(text, map));
    int width = widest_cell(map), slots = map->shape.slots;
    while (slots > map->item_slots && slots / map->item_slots * (width + 2) > LINE_WIDTH)
        slots /= 2;
    for (int first = 0; first < map->shape.slots; first += slots)
        print_columns(map, first, first + slots, width);
}

/* ---- Lookups ---- */

static void print_location(const layout_map *map, const char *elements, softmma_location at) {
    char bits[LAYOUT_NAME_BYTES];
    printf("%s: lane %d, %s, ", elements, at.lane, layout_bits_name(bits, map, at));
    printf(map->item_slots > 1 ? "slot %d or %d\n" : "slot %d\n", at.slot, at.slot + 1);
}

static bool parse_element(const char *text, softmma_element *e) {
    char copy[LAYOUT_NAME_BYTES], *rest;
    snprintf(copy, sizeof copy, "%s", text);
    int64_t numbers[3] = {0};
    int count = 0;
    for (char *word = strtok_r(copy, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest)) {
        if (count == 3 || !parse_integer(word, &numbers[count])) return false;
        if (numbers[count] < 0 || numbers[count] > INT32_MAX) return false;
        count++;
    }
    *e = (softmma_element){(int32_t)numbers[0], (int32_t)numbers[1], (int32_t)numbers[2]};
    return count >= 2;
}

static exit_status look_up_element(const layout_map *map, const char *text) {
    softmma_element e;
    if (!parse_element(text, &e))
        return BAD_INPUT("--element takes ROW,COL or ROW,COL,BLOCK, from 0, not '%s'", text);
    if (e.row >= map->shape.rows || e.col >= map->cols || e.block >= map->shape.blocks)
        return BAD_INPUT("there is no element %s; the last is %d,%d,%d", text, map->shape.rows - 1,
                         map->cols - 1, map->shape.blocks - 1);
    char name[LAYOUT_NAME_BYTES];
    for (int copy = 0; copy < map->shape.copies; copy++)
        print_location(map, layout_element_name(name, map, e),
                       layout_map_find(map, e)[copy].location);
    return EXIT_OK;
}

static bool is_wanted(const layout_map *map, softmma_location at, const request *r) {
    int last_register = at.reg + (at.bit + map->shape.bits - 1) / 32;
    return (r->lane == UNSET || r->lane == at.lane) &&
           (r->slot == UNSET || r->slot / map->item_slots == at.slot / map->item_slots) &&
           (r->reg == UNSET || (r->reg >= at.reg && r->reg <= last_register));
}

static exit_status look_up_registers(const layout_map *map, const request *r) {
    const softmma_layout *shape = &map->shape;
    if (r->lane >= shape->wave || r->reg >= shape->registers || r->slot >= shape->slots)
        return BAD_INPUT("the last lane is %d, the last register %d and the last slot %d",
                         shape->wave - 1, shape->registers - 1, shape->slots - 1);
    bool found = false;
    for (int lane = 0; lane < shape->wave; lane++)
        for (int slot = 0; slot < shape->slots; slot += map->item_slots) {
            const layout_item *item = first_at(map, lane, slot);
            if (!item || !is_wanted(map, item->location, r)) continue;
            char text[CELL_BYTES];
            print_location(map, cell_of(text, map, lane, slot, true), item->location);
            found = true;
        }
    if (!found) puts("The instruction reads nothing there.");
    return EXIT_OK;
}

/* ---- The command ---- */

static exit_status write_svg(const layout_map *map, const char *path) {
    output out;
    TRY(output_open(&out, path, FILE_SVG));
    layout_write_svg(out.file, map);
    return output_close(&out, EXIT_OK);
}

static exit_status show(const layout_map *map, const request *r) {
    bool by_register = r->lane != UNSET || r->reg != UNSET || r->slot != UNSET;
    if (r->csv + by_register + (r->element != NULL) > 1)
        return BAD_INPUT("choose one of --csv, --element, and --lane, --register or --slot");
    if (r->svg && (r->csv || by_register || r->element))
        TRY(keep_off_standard_output(r->svg, "the text"));
    if (r->element)
        TRY(look_up_element(map, r->element));
    else if (by_register)
        TRY(look_up_registers(map, r));
    else if (r->csv)
        print_csv(map);
    else if (!r->svg)
        print_table(map);
    return r->svg ? write_svg(map, r->svg) : EXIT_OK;
}

static exit_status run(const request *r, const char *instruction) {
    if (!r->arch) return BAD_INPUT("name an architecture with --arch; 'softmma list' shows them");
    if (r->operand == UNSET)
        return BAD_INPUT("choose an operand with --operand %s", OPERAND_CHOICES);
    softmma_op_desc desc = {.size = sizeof desc,
                            .wave = (int32_t)r->wave,
                            .cbsz = (uint32_t)r->cbsz,
                            .abid = (uint32_t)r->abid,
                            .blgp = (uint32_t)r->blgp,
                            .opsel = (uint32_t)r->opsel,
                            .opsel_hi = (uint32_t)r->opsel_hi};
    TRY(checked(softmma_instruction_find(r->arch->name, instruction, &desc.instruction)));
    if (!desc.instruction->has_layout)
        return UNSUPPORTED("the register layout of %s is not modelled", desc.instruction->name);

    layout_map map;
    exit_status status = layout_map_create(&map, &desc, chosen_operand[r->operand]);
    if (status == EXIT_OK) status = show(&map, r);
    layout_map_free(&map);
    return status;
}

exit_status layout_command(int argc, char **argv) {
    request r = {.operand = UNSET, .lane = UNSET, .reg = UNSET, .slot = UNSET};
    const cli_option options[] = {
        ARCH_OPTION(&r.arch),
        CHOICE_OPTION("--operand", OPERAND_CHOICES, "C lies where D does", &r.operand),
        INTEGER_OPTION("--wave", "N", "32 or 64 lanes", &r.wave, 32, 64),
        FLAG_OPTION("--csv", "print the table as CSV", &r.csv),
        TEXT_OPTION("--svg", "FILE", "draw the matrix, coloured by lane", &r.svg),
        TEXT_OPTION("--element", "ROW,COL[,BLOCK]", "look up where an element is", &r.element),
        INTEGER_OPTION("--lane", "N", "look up what a lane holds", &r.lane, 0, 63),
        INTEGER_OPTION("--register", "N", "look up what a register holds", &r.reg, 0, 255),
        INTEGER_OPTION("--slot", "N", "look up each lane's element N", &r.slot, 0, 255),
        INTEGER_OPTION("--cbsz", "N", "broadcast among 2^N blocks of A; f8f6f4: A's format",
                       &r.cbsz, 0, 7),
        INTEGER_OPTION("--abid", "N", "the block of A to broadcast, or the set of indices", &r.abid,
                       0, 15),
        INTEGER_OPTION("--blgp", "N", "B's lane pattern; f8f6f4: B's format", &r.blgp, 0, 7),
        INTEGER_OPTION("--opsel", "N", "the half of D, the set of indices or a scale's byte",
                       &r.opsel, 0, 7),
        INTEGER_OPTION("--opsel-hi", "N", "the upper bit of a scale's byte", &r.opsel_hi, 0, 7),
        {0}};
    const command_syntax syntax = {
        "--arch A INSTRUCTION --operand X [OPTIONS]",
        "Shows the lane and the register from which an instruction reads each element of\n"
        "an operand, or to which it writes it.",
        options, 1, 1};
    arguments rest;
    TRY(parse_arguments(&syntax, argc, argv, &rest));
    return run(&r, rest.values[0]);
}
