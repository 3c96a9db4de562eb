/* A comparison as one page that needs nothing else: no script, font or image. */
#include "compare.h"
#include "text.h"

#include <inttypes.h>

enum { BARS = 2 * ERROR_LEVELS - 1, BAR_WIDTH = 16, PLOT_HEIGHT = 150, PLOT_TOP = 16 };

/* One hue that darkens with the level, so the order reads without colour vision too. */
static const char *const colours[ERROR_LEVELS] = {"#fdf3dc", "#fde5b0", "#fdd287", "#fcb962",
                                                  "#f99b46", "#f27b33", "#e35a28", "#cb3c25",
                                                  "#aa2429", "#84152d", "#5c0c2b", "#330620"};

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
    "<title>softmma compare</title>\n<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1d2125; background: #fff;\n"
    "       max-width: 64rem; margin: 2rem auto; padding: 0 1rem }\n"
    "h1 { margin-bottom: 0 } h2 { margin: 2rem 0 .25rem } h3 { margin: 0 }\n"
    "p, small, figcaption { color: #545d66; font-weight: normal; margin: .25rem 0 .75rem }\n"
    ".wide { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .3rem .7rem; text-align: right; border-bottom: 1px solid #dde1e5 }\n"
    "th:first-child { text-align: left }\n"
    "section { border-top: 1px solid #dde1e5; padding: 1rem 0; break-inside: avoid }\n"
    ".plots { display: flex; flex-wrap: wrap; gap: 0 2.5rem }\n"
    "figure { margin: .5rem 0; max-width: 100% }\n"
    "svg { display: block; height: 14rem; max-width: 100%; font-size: 10px; fill: #545d66 }\n"
    ".map { width: 14rem; outline: 1px solid #aab1b8 }\n"
    ".key span { display: inline-block; white-space: nowrap; margin-right: .7rem }\n"
    ".key i { display: inline-block; width: .9em; height: .9em; margin-right: .25em;\n"
    "         outline: 1px solid #dde1e5 }\n"
    "pre { background: #f3f5f7; padding: .5rem .75rem; margin: 0; white-space: pre-wrap;\n"
    "      overflow-wrap: anywhere; user-select: all }\n"
    "</style>\n";

/* Commands and notes hold the user's file names. It stands in for fputs. */
static int write_escaped(const char *text, FILE *file) {
    for (int length; *text; text += length ? length : 1) {
        length = utf8_length(text);
        if (!length || *text == '<' || *text == '>' || *text == '&')
            fprintf(file, "&#%d;", length ? *text : 0xfffd);
        else
            fwrite(text, 1, length, file);
    }
    return 0;
}

static void write_errors(FILE *file, const comparison *c) {
    fputs("<h2>Errors</h2>\n<p>In units in the last place (ULPs) of the exact value. A negative "
          "bias is toward zero.</p>\n<div class='wide'><table>\n<tr><th>Architecture<th>Evidence"
          "<th>Correctly rounded<th>Median<th>99%<th>Worst<th>Bias<th>Flushed inputs"
          "<th>Flushed outputs<th>Overflows\n",
          file);
    for (const arch_result *r = c->archs; r < c->archs + c->count; r++)
        fprintf(file,
                "<tr><th>%s<td>%s<td>%.1f%%<td>%.3g<td>%.3g<td>%.3g<td>%+.3g<td>%" PRId64
                "<td>%" PRId64 "<td>%" PRId64 "\n",
                r->label, evidence_of_result(r), comparison_share(c, r->correctly_rounded),
                r->median_error, r->p99_error, fabs(r->worst_error), r->bias, r->flushed_inputs,
                r->flushed_outputs, r->overflows);
    fputs("</table></div>\n<p style='white-space: pre-line'>", file);
    for (const arch_result *r = c->archs; r < c->archs + c->count; r++)
        comparison_print_notes(file, c, r, write_escaped);
    fputs("</p>\n", file);
}

static void write_equal_bits(FILE *file, const comparison *c) {
    fputs("<h2>Equal bits</h2>\n<p>The share of outputs on which two architectures agree.</p>\n"
          "<div class='wide'><table>\n<tr><td>",
          file);
    for (int j = 0; j < c->count; j++)
        fprintf(file, "<th>%s", c->archs[j].label);
    for (int i = 0; i < c->count; i++) {
        fprintf(file, "\n<tr><th>%s", c->archs[i].label);
        for (int j = 0; j < c->count; j++) {
            double share = comparison_share(c, c->archs[i].equal[j]);
            if (i == j)
                fputs("<td>", file);
            else
                fprintf(file, "<td style='background: rgba(40, 120, 200, %.2f)'>%.1f%%",
                        share / 200, share);
        }
    }
    fputs("\n</table></div>\n", file);
}

static void write_level(FILE *file, int level) {
    if (level == ERROR_LEVELS - 1)
        fprintf(file, "over %g", ldexp(0.5, level - 1));
    else
        fprintf(file, "up to %g", ldexp(0.5, level));
}

static void write_key(FILE *file) {
    fputs("<h2>Each architecture</h2>\n<p class='key'>", file);
    for (int level = 0; level < ERROR_LEVELS; level++) {
        fprintf(file, "<span><i style='background: %s'></i>", colours[level]);
        write_level(file, level);
        fputs(level == ERROR_LEVELS - 1 ? " ULPs</span></p>\n" : "</span>", file);
    }
}

static void write_bar(FILE *file, const comparison *c, int bar, int64_t count, int64_t tallest) {
    int offset = bar - (ERROR_LEVELS - 1), level = offset < 0 ? -offset : offset;
    int x = bar * BAR_WIDTH, base = PLOT_TOP + PLOT_HEIGHT;
    if (level % 3 == 1 && level > 1)
        fprintf(file, "<text x='%d' y='%d' text-anchor='middle'>%+g</text>\n",
                offset > 0 ? x + BAR_WIDTH : x, base + 13, ldexp(offset < 0 ? -0.5 : 0.5, level));
    if (level == 0)
        fprintf(file, "<text x='%d' y='%d' text-anchor='middle'>0</text>\n", x + BAR_WIDTH / 2,
                base + 13);
    if (!count) return;

    double height = fmax(1, PLOT_HEIGHT * (double)count / (double)tallest);
    fprintf(file,
            "<rect x='%d' y='%.1f' width='%d' height='%.1f' fill='%s' stroke='#545d66' "
            "stroke-width='.4'><title>%" PRId64 " outputs, ",
            x + 1, base - height, BAR_WIDTH - 2, height, colours[level], count);
    write_level(file, level);
    fputs(" ULPs</title></rect>\n", file);
    double share = comparison_share(c, count);
    if (share >= 1)
        fprintf(file, "<text x='%d' y='%.1f' text-anchor='middle' font-size='8'>%.0f</text>\n",
                x + BAR_WIDTH / 2, base - height - 3, share);
}

/* All the histograms have one scale. */
static int64_t tallest_bar(const comparison *c) {
    int64_t tallest = 1;
    for (const arch_result *r = c->archs; r < c->archs + c->count; r++)
        for (int bar = 0; bar < BARS; bar++)
            if (r->histogram[bar] > tallest) tallest = r->histogram[bar];
    return tallest;
}

static void write_histogram(FILE *file, const comparison *c, const arch_result *r) {
    fprintf(file,
            "<figure><svg role='img' aria-label='Histogram of errors' viewBox='0 0 %d %d'>\n"
            "<path d='M0 %dh%d' stroke='#aab1b8'/>\n",
            BARS * BAR_WIDTH, PLOT_TOP + PLOT_HEIGHT + 16, PLOT_TOP + PLOT_HEIGHT,
            BARS * BAR_WIDTH);
    for (int bar = 0; bar < BARS; bar++)
        write_bar(file, c, bar, r->histogram[bar], tallest_bar(c));
    fputs("</svg><figcaption>Percent of outputs by error in ULPs; negative is toward zero"
          "</figcaption></figure>\n",
          file);
}

static void write_map(FILE *file, const comparison *c, const arch_result *r) {
    fprintf(file,
            "<figure><svg class='map' role='img' aria-label='Map of errors' viewBox='0 0 %d %d' "
            "preserveAspectRatio='none' shape-rendering='crispEdges'>\n",
            c->map_cols, c->map_rows);
    for (int level = 0; level < ERROR_LEVELS; level++) {
        fprintf(file, "<path fill='%s' d='", colours[level]);
        for (int i = 0; i < c->map_rows; i++)
            for (int j = 0; j < c->map_cols; j++)
                if (r->map[i][j] == level) fprintf(file, "M%d %dh1v1h-1z", j, i);
        fputs("'/>\n", file);
    }
    fprintf(file,
            "</svg><figcaption>D%s: the worst error in each %" PRId64 " × %" PRId64
            " outputs</figcaption></figure>\n",
            c->product.batch > 1 ? ", one matrix below another" : "",
            ceil_div(c->product.batch * c->product.m, c->map_rows),
            ceil_div(c->product.n, c->map_cols));
}

static void write_arch(FILE *file, const comparison *c, const arch_result *r) {
    fprintf(file, "<section><h3>%s <small>", r->label);
    if (r->instruction)
        fprintf(file, "%s, %s", r->instruction->arch->family, r->instruction->name);
    else
        fputs("a given arithmetic", file);
    fputs("</small></h3>\n", file);
    fputs("<div class='plots'>\n", file);
    write_histogram(file, c, r);
    write_map(file, c, r);
    fprintf(file, "</div>\n<p>Its worst element is D[%s].</p>\n",
            spell_index(index_of_element(c->batch, r->worst)).text);
    if (r->worst_command) {
        fputs("<pre>", file);
        write_escaped(r->worst_command, file);
        fputs("</pre>", file);
    }
    fputs("</section>\n", file);
}

void comparison_write_html(FILE *file, const comparison *c) {
    fprintf(file, "%s<h1>", HEAD);
    comparison_print_title(file, c, "×");
    fprintf(file,
            "</h1>\n<p>One product as each architecture computes it, against the exact one. "
            "Emulated by softmma %s.</p>\n",
            softmma_version());
    write_errors(file, c);
    if (c->count > 1) write_equal_bits(file, c);
    write_key(file);
    for (int i = 0; i < c->count; i++)
        write_arch(file, c, &c->archs[i]);
    fputs("</html>\n", file);
}
