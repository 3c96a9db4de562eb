/* A layout as a picture: the operand's matrix, each item showing its lane and its bits.
 * Each block is a panel, and a long k is cut into several. */
#include "layout_map.h"

#include <math.h>
#include <string.h>

enum {
    PANEL_ITEMS = 32, /* the most on a side */
    /* Lengths, in pixels. */
    MARGIN = 24,
    HEADING = 62,
    AXIS = 28,
    CAPTION = 18,
    GAP = 20,
    CELL_HEIGHT = 30,
    LEAST_WIDTH = 720,
    LEGEND = 64
};

typedef struct picture {
    FILE *file;
    const layout_map *map;
    int cell_width;
    int rows, cols;       /* items of a panel */
    int down, across;     /* panels of a block */
    int panels, per_line; /* in all, and side by side */
    int pitch_x, pitch_y; /* from one panel to the next */
    int width, height;
} picture;

static int least(int a, int b) {
    return a < b ? a : b;
}

static int most(int a, int b) {
    return a > b ? a : b;
}

/* The hue goes once round the wave, and odd lanes are paler, so that neighbours differ. */
static unsigned lane_colour(int lane, int wave) {
    const double turn = 6.283185307179586;
    double mean = lane % 2 ? 0.86 : 0.72, swing = lane % 2 ? 0.13 : 0.24;
    unsigned rgb = 0;
    for (int channel = 0; channel < 3; channel++) {
        double phase = 0.9 * lane / wave - channel / 3.0;
        rgb = rgb << 8 | (unsigned)lround(255 * (mean + swing * cos(turn * phase)));
    }
    return rgb;
}

static int cell_width(const layout_map *map) {
    char name[LAYOUT_NAME_BYTES];
    int letters = 0;
    for (int i = 0; i < map->count; i++)
        letters = most(letters, (int)strlen(layout_bits_name(name, map, map->items[i].location)));
    return most(map->item_cols > 1 ? 56 : 36, 5 * letters + 6);
}

static picture plan(FILE *file, const layout_map *map) {
    picture p = {file, map, cell_width(map)};
    int items_across = map->cols / map->item_cols;
    p.rows = least(map->shape.rows, PANEL_ITEMS);
    p.cols = least(items_across, PANEL_ITEMS);
    p.down = map->shape.rows / p.rows;
    p.across = items_across / p.cols;
    p.panels = map->shape.blocks * p.down * p.across;
    p.pitch_x = AXIS + p.cols * p.cell_width + GAP;
    p.pitch_y = (map->shape.blocks > 1 ? CAPTION : 0) + AXIS + p.rows * CELL_HEIGHT + GAP;
    p.per_line = p.panels; /* then fewer, until the picture is roughly the shape of a screen */
    while (p.per_line > 1 && p.per_line * p.pitch_x > 3 * (p.panels / p.per_line) * p.pitch_y)
        p.per_line /= 2;
    p.width = most(LEAST_WIDTH, 2 * MARGIN + p.per_line * p.pitch_x - GAP);
    p.height = 2 * MARGIN + HEADING + p.panels / p.per_line * p.pitch_y + LEGEND;
    return p;
}

static void draw_text(const picture *p, const char *style, int x, int y, const char *text) {
    fprintf(p->file, "<text class=\"%s\" x=\"%d\" y=\"%d\">%s</text>\n", style, x, y, text);
}

static void draw_number(const picture *p, const char *style, int x, int y, int number) {
    char text[LAYOUT_NAME_BYTES];
    snprintf(text, sizeof text, "%d", number);
    draw_text(p, style, x, y, text);
}

static void draw_box(const picture *p, int x, int y, int width, int height, int lane) {
    fprintf(p->file, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>\n", x, y,
            width - 1, height - 1, lane_colour(lane, p->map->shape.wave));
}

static void draw_item(const picture *p, int x, int y, softmma_element element) {
    softmma_location at = layout_map_find(p->map, element)->location;
    char name[LAYOUT_NAME_BYTES], bits[LAYOUT_NAME_BYTES];
    fprintf(p->file, "<g><title>%s: lane %d, %s</title>\n",
            layout_element_name(name, p->map, element), at.lane,
            layout_bits_name(bits, p->map, at));
    draw_box(p, x, y, p->cell_width, CELL_HEIGHT, at.lane);
    draw_number(p, "lane", x + p->cell_width / 2, y + 14, at.lane);
    draw_text(p, "bits", x + p->cell_width / 2, y + 25, bits);
    fputs("</g>\n", p->file);
}

static void draw_axes(const picture *p, int left, int top, softmma_element first) {
    int span = p->map->item_cols;
    for (int i = 0; i < p->rows; i++)
        draw_number(p, "axis", left - AXIS / 2, top + i * CELL_HEIGHT + 19, first.row + i);
    for (int j = 0; j < p->cols; j++) {
        char text[LAYOUT_NAME_BYTES];
        int col = first.col + j * span;
        snprintf(text, sizeof text, span > 1 ? "%d-%d" : "%d", col, col + span - 1);
        draw_text(p, "axis", left + j * p->cell_width + p->cell_width / 2, top - 7, text);
    }
}

static void draw_panel(const picture *p, int panel) {
    int left = MARGIN + panel % p->per_line * p->pitch_x + AXIS;
    int top = MARGIN + HEADING + panel / p->per_line * p->pitch_y + AXIS;
    int span = p->map->item_cols;
    softmma_element first = {.row = panel / p->across % p->down * p->rows,
                             .col = panel % p->across * p->cols * span,
                             .block = panel / p->across / p->down};
    if (p->map->shape.blocks > 1) {
        char caption[LAYOUT_NAME_BYTES];
        snprintf(caption, sizeof caption, "block %d", first.block);
        draw_text(p, "note", left - AXIS / 2, top - 8, caption);
        top += CAPTION;
    }
    draw_axes(p, left, top, first);
    for (int i = 0; i < p->rows; i++)
        for (int j = 0; j < p->cols; j++)
            draw_item(p, left + j * p->cell_width, top + i * CELL_HEIGHT,
                      (softmma_element){first.row + i, first.col + j * span, first.block});
}

static void draw_heading(const picture *p) {
    static const char *const axes[] = {
        [SOFTMMA_A] = "Rows are i and columns are k.",
        [SOFTMMA_B] = "Rows are k and columns are j.",
        [SOFTMMA_D] = "Rows are i and columns are j.",
        [SOFTMMA_INDEX] = "Rows are i and columns are k.",
        [SOFTMMA_SCALE_A] = "Rows are i and columns are k / 32.",
        [SOFTMMA_SCALE_B] = "Rows are k / 32 and columns are j.",
    };
    char text[LAYOUT_TITLE_BYTES];
    draw_text(p, "title", MARGIN, MARGIN + 14, layout_title(text, p->map));
    draw_text(p, "note", MARGIN, MARGIN + 36, layout_summary(text, p->map));
    snprintf(text, sizeof text, "%s Each cell gives the lane, then the register.",
             axes[p->map->operand]);
    draw_text(p, "note", MARGIN, MARGIN + 54, text);
}

static void draw_legend(const picture *p) {
    enum { PER_LINE = 32, SIDE = 20 };
    int top = p->height - MARGIN - LEGEND + SIDE;
    draw_text(p, "note", MARGIN, top - 6, "lanes");
    for (int lane = 0; lane < p->map->shape.wave; lane++) {
        int x = MARGIN + lane % PER_LINE * SIDE, y = top + lane / PER_LINE * SIDE;
        draw_box(p, x, y, SIDE, SIDE, lane);
        draw_number(p, "bits", x + SIDE / 2, y + 13, lane);
    }
}

void layout_write_svg(FILE *file, const layout_map *map) {
    picture p = plan(file, map);
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\">\n",
            p.width, p.height, p.width, p.height);
    fputs("<style>\n"
          "text { font-family: Helvetica, Arial, sans-serif; fill: #111 }\n"
          ".title { font-size: 17px; font-weight: bold }\n"
          ".note { font-size: 13px; fill: #444 }\n"
          ".axis { font-size: 12px; fill: #444; text-anchor: middle }\n"
          ".lane { font-size: 13px; font-weight: bold; text-anchor: middle }\n"
          ".bits { font-size: 9px; text-anchor: middle }\n"
          "</style>\n"
          "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
          file);
    draw_heading(&p);
    for (int panel = 0; panel < p.panels; panel++)
        draw_panel(&p, panel);
    draw_legend(&p);
    fputs("</svg>\n", file);
}
