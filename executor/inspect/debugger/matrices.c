/* A matrix instruction's operands as matrices, and one of its outputs as a case. */
#include "../../instructions/bits.h"
#include "../../instructions/matrix.h"
#include "values.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum { A, B, C, D, INDEX, SCALE_A, SCALE_B, OPERANDS };

static const struct {
    const char *name;
    softmma_operand operand;
} operands[OPERANDS] = {{"A", SOFTMMA_A},
                        {"B", SOFTMMA_B},
                        {"C", SOFTMMA_D},
                        {"D", SOFTMMA_D},
                        {"index", SOFTMMA_INDEX},
                        {"scale_a", SOFTMMA_SCALE_A},
                        {"scale_b", SOFTMMA_SCALE_B}};

static const softmma_layout *layout_of(const smx_product *p, int which) {
    return softmma_op_layout(p->op, operands[which].operand);
}

static uint64_t bits_at(const smx_product *p, int which, softmma_location at) {
    const softmma_images *images = &p->images;
    const uint32_t *const all[OPERANDS] = {images->a,      images->b,     images->c,
                                           images->d,      images->index, images->scale_a,
                                           images->scale_b};
    const softmma_layout *layout = layout_of(p, which);
    const uint32_t *word = all[which] + at.reg * layout->wave + at.lane;
    uint64_t above = at.bit + layout->bits > 32 ? word[layout->wave] : 0;
    return field(above << 32 | *word, at.bit, layout->bits);
}

/* What the instruction reads for an element. Where lanes hold copies of A and B, each row of D
 * takes one of them. */
static uint64_t element_of(const smx_product *p, int which, softmma_element element, int row_of_d) {
    int copy = row_of_d % layout_of(p, which)->copies;
    softmma_location at = {0};
    if (copy)
        softmma_op_locate(p->op, operands[which].operand, element, copy, &at);
    else
        softmma_op_source(p->op, operands[which].operand, element, &at);
    return bits_at(p, which, at);
}

/* False if the wave must first run to its next matrix instruction. */
static bool preview(smx_debugger *d, smx_request *request, smx_product *p) {
    if (!smx_is_product(d->thread.step)) {
        smx_aim_at(d, request, SMX_NEXT_PRODUCT, 1);
        request->is_deferred = true;
        return false;
    }
    if (!smx_preview_product(p, d->thread.wave, d->thread.step))
        smx_refuse(d, "the instruction cannot run: %s", softmma_last_error());
    return true;
}

/* ---- Showing them ---- */

static smx_numeral numeral_of(const softmma_layout *layout, uint64_t bits, char format) {
    if (!format) return smx_numeral_of(layout->format, bits);
    smx_numeral numeral;
    snprintf(numeral.text, sizeof numeral.text, "%0*" PRIx64, (layout->bits + 3) / 4, bits);
    return numeral;
}

/* A sparse A is written out, with a dot where it is pruned. */
static smx_numeral entry_of(const smx_product *p, int which, softmma_element element, char format) {
    const softmma_layout *layout = layout_of(p, which);
    if (which != A || !layout_of(p, INDEX))
        return numeral_of(layout, element_of(p, which, element, which == A ? element.row : 0),
                          format);
    for (int s = 0; s < 2; s++) {
        softmma_element stored = {element.row, element.col / 4 * 2 + s, element.block};
        if (element_of(p, INDEX, stored, 0) == (uint64_t)element.col % 4)
            return numeral_of(layout, element_of(p, A, stored, 0), format);
    }
    return (smx_numeral){"."};
}

static void say_block(smx_debugger *d, const smx_product *p, int which, int block, char format) {
    const softmma_layout *layout = layout_of(p, which);
    int cols = which == A ? p->desc.instruction->k : layout->cols, width = 3;
    for (softmma_element e = {0, 0, block}; e.row < layout->rows; e.row++)
        for (e.col = 0; e.col < cols; e.col++)
            width = MAX(width, (int)strlen(entry_of(p, which, e, format).text));

    smx_say(d, "%s, %d x %d %s", operands[which].name, layout->rows, cols,
            softmma_format_describe(layout->format)->name);
    if (layout->blocks > 1) smx_say(d, ", block %d", block);
    smx_say(d, which == D ? ", as it will be:\n    " : ":\n    ");
    for (int col = 0; col < cols; col++)
        smx_say(d, " %*d", width, col);
    for (softmma_element e = {0, 0, block}; e.row < layout->rows; e.row++) {
        smx_say(d, "\n%3d:", e.row);
        for (e.col = 0; e.col < cols; e.col++)
            smx_say(d, " %*s", width, entry_of(p, which, e, format).text);
    }
    smx_say(d, "\n");
}

static unsigned read_operands(smx_debugger *d, const char *text) {
    unsigned chosen = 0;
    for (size_t length; (length = strcspn(text, " \t")); text += strspn(text, " \t")) {
        int which = 0;
        while (which < OPERANDS && (strlen(operands[which].name) != length ||
                                    strncasecmp(operands[which].name, text, length) != 0))
            which++;
        if (which == OPERANDS) smx_expect_end(d, text);
        chosen |= 1U << which;
        text += length;
    }
    return chosen;
}

void smx_matrix(smx_debugger *d, smx_request *request) {
    if (request->format && request->format != 'x') smx_refuse(d, "matrix has only /x");
    unsigned chosen = read_operands(d, request->text);
    smx_product p;
    if (!preview(d, request, &p)) return;
    for (int which = 0; which < OPERANDS; which++)
        if (chosen >> which & 1 && !layout_of(&p, which))
            smx_refuse(d, "%s has no %s", p.desc.instruction->name, operands[which].name);

    smx_say_step(d);
    if (p.desc.flags & SOFTMMA_OWN_COPY)
        smx_say(d, "The lanes' copies differ. A is as each row uses it, and B as row 0 does.\n");
    for (int which = 0; which < OPERANDS; which++) {
        const softmma_layout *layout = layout_of(&p, which);
        if (!layout || (chosen ? !(chosen >> which & 1) : which == INDEX)) continue;
        for (int block = 0; block < layout->blocks; block++)
            say_block(d, &p, which, block, request->format);
    }
}

/* ---- Saving one output ---- */

enum { MOST_K = 128 };

typedef struct saved_case {
    softmma_op_desc desc;
    uint64_t a[MOST_K], b[MOST_K], c, d, index[MOST_K / 2], scale_a[MOST_K], scale_b[MOST_K];
} saved_case;

/* The case holds the values that were broadcast, so it needs no broadcast. */
static softmma_op_desc without_broadcasts(softmma_op_desc desc) {
    uint32_t modifiers = desc.instruction->modifiers;
    if (modifiers & SOFTMMA_HAS_CBSZ_ABID && !(modifiers & SOFTMMA_HAS_INDEX))
        desc.cbsz = desc.abid = 0;
    if (modifiers & SOFTMMA_HAS_BLGP) desc.blgp = 0;
    return desc;
}

static void gather(saved_case *one, const smx_product *p, softmma_element output) {
    int row = output.row, col = output.col, block = output.block;
    *one = (saved_case){without_broadcasts(p->desc), .c = element_of(p, C, output, 0),
                        .d = element_of(p, D, output, 0)};
    for (int k = 0; k < p->desc.instruction->k; k++)
        one->b[k] = element_of(p, B, (softmma_element){k, col, block}, row);
    for (int s = 0; s < layout_of(p, A)->cols; s++) {
        softmma_element stored = {row, s, block};
        bool is_sparse = layout_of(p, INDEX);
        if (is_sparse) one->index[s] = element_of(p, INDEX, stored, 0);
        one->a[is_sparse ? s / 2 * 4 + (int)one->index[s] : s] = element_of(p, A, stored, row);
    }
    for (int s = 0; layout_of(p, SCALE_A) && s < layout_of(p, SCALE_A)->cols; s++) {
        one->scale_a[s] = element_of(p, SCALE_A, (softmma_element){row, s, block}, 0);
        one->scale_b[s] = element_of(p, SCALE_B, (softmma_element){s, col, block}, 0);
    }
}

/* By default it is the first that the thread's own lane holds. */
static softmma_element choose_output(smx_debugger *d, const smx_product *p, const uint32_t *given) {
    const softmma_layout *layout = layout_of(p, D);
    softmma_element output;
    if (given)
        output = (softmma_element){(int)given[0], (int)given[1], (int)given[2]};
    else
        softmma_op_element_at(p->op, SOFTMMA_D, d->thread.lane, 0, &output);
    if (output.row < 0) smx_refuse(d, "this lane holds no output, so name a row and a column");
    if (output.row >= layout->rows || output.col >= layout->cols || output.block >= layout->blocks)
        smx_refuse(d, "D is %d x %d, in %d block%s", layout->rows, layout->cols, layout->blocks,
                   layout->blocks > 1 ? "s" : "");
    return output;
}

/* A file's name may hold spaces, so it ends where the rest is an output. */
static bool split_path(char *path, uint32_t output[3]) {
    for (char *space = path; (space = strpbrk(space, " \t")); space++) {
        const char *rest = space + strspn(space, " \t");
        int count = smx_take_triple(&rest, output);
        if (count == 1 && smx_take_number(&rest, &output[1])) count++;
        if (count < 2 || *rest) continue;
        *space = '\0';
        return true;
    }
    return false;
}

static void describe(char *text, size_t room, const smx_debugger *d, softmma_element output) {
    const smx_wave *wave = d->thread.wave;
    smx_line line = smx_selected(d)->spot.line;
    int length =
        line.number ? snprintf(text, room, "%.256s:%d: ", line.file->name, line.number) : 0;
    snprintf(text + length, room - length,
             "kernel %s, block (%u, %u, %u), wave %d: row %d, column %d of D's block %d",
             smx_title_of(d->launch->kernel).text, wave->group->id[0], wave->group->id[1],
             wave->group->id[2], wave->number, output.row, output.col, output.block);
}

void smx_save(smx_debugger *d, smx_request *request) {
    char path[SMX_LONGEST_COMMAND], comment[2048];
    uint32_t given[3];
    snprintf(path, sizeof path, "%s", request->text);
    bool is_given = split_path(path, given);
    if (!*path) smx_refuse(d, "a file is wanted");
    smx_product p;
    if (!preview(d, request, &p)) return;

    softmma_element output = choose_output(d, &p, is_given ? given : NULL);
    saved_case one;
    gather(&one, &p, output);
    describe(comment, sizeof comment, d, output);
    softmma_dots dots = {sizeof dots,
                         1,
                         one.a,
                         one.b,
                         &one.c,
                         &one.d,
                         layout_of(&p, INDEX) ? one.index : NULL,
                         one.scale_a,
                         one.scale_b};
    smx_error error;
    int line = d->console.save(d->console.context, path, comment, &one.desc, &dots, &error);
    if (!line) smx_refuse(d, "%s", error.message);
    const softmma_layout *layout = layout_of(&p, D);
    smx_say(d, "Saved D[%d][%d] = %s (%s) as %s:%d.\n", output.row, output.col,
            numeral_of(layout, one.d, 0).text, numeral_of(layout, one.d, 'x').text, path, line);
}
