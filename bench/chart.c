/* The table of arithmetics as an SVG bar chart. */
#include "bench.h"
#include "support/output.h"

#include <math.h>

enum { MAX_BARS = 64, LEFT = 215, TOP = 58, ROW = 19, PLOT = 480 };

static struct bar {
    const char *name;
    double ratio, limit;
} bars[MAX_BARS];
static int count;

void add_bar(const char *name, double ratio, double limit) {
    if (count < MAX_BARS) bars[count++] = (struct bar){name, ratio, limit};
}

static void draw(FILE *file) {
    double longest = 1;
    for (int i = 0; i < count; i++)
        longest = fmax(longest, ceil(fmax(bars[i].ratio, bars[i].limit)));
    int bottom = TOP + count * ROW;
    double unit = PLOT / longest;

    (void)fprintf(
        file,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
        "font-family='sans-serif' font-size='12'>\n"
        "<rect width='100%%' height='100%%' fill='white'/>\n"
        "<text x='12' y='22' font-size='15' font-weight='bold'>Time of an exact GEMM over "
        "that of OpenBLAS sgemm</text>\n"
        "<text x='12' y='41' fill='#555'>Shorter is faster. A black mark is the limit that "
        "the count of AVX2 operations sets.</text>\n",
        LEFT + PLOT + 50, bottom + 28);
    for (int x = 0, last = (int)longest; x <= last; x += 1 + last / 16)
        (void)fprintf(file,
                      "<path d='M%.1f %d V%d' stroke='#ddd'/>"
                      "<text x='%.1f' y='%d' text-anchor='middle' fill='#555'>%d</text>\n",
                      LEFT + x * unit, TOP - 4, bottom, LEFT + x * unit, bottom + 16, x);
    for (int i = 0, y = TOP; i < count; i++, y += ROW)
        (void)fprintf(file,
                      "<text x='%d' y='%d' text-anchor='end'>%s</text>"
                      "<rect x='%d' y='%d' width='%.1f' height='13' fill='#5b9bd5'/>"
                      "<path d='M%.1f %d v15' stroke='black' stroke-width='2'/>"
                      "<text x='%.1f' y='%d'>%.1f</text>\n",
                      LEFT - 8, y + 11, bars[i].name, LEFT, y, bars[i].ratio * unit,
                      LEFT + bars[i].limit * unit, y - 1,
                      LEFT + fmax(bars[i].ratio, bars[i].limit) * unit + 6, y + 11, bars[i].ratio);
    (void)fputs("</svg>\n", file);
}

bool write_chart(const char *path) {
    output chart;
    if (output_open(&chart, path, FILE_SVG) != EXIT_OK) return false;
    draw(chart.file);
    return output_close(&chart, EXIT_OK) == EXIT_OK;
}
