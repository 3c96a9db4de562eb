/* Tables of results, as text or as one JSON object. */
#include "analysis/json.h"
#include "bench.h"

#include <math.h>

static json out;
static const char *const *table_columns;

void begin_results(const settings *s, bool as_json, const char *blas_kernel) {
    if (!as_json) {
        printf("kernel %s, OpenBLAS kernel %s, size %lld, best of %lld\n", s->kernel, blas_kernel,
               (long long)s->size, (long long)s->repeats);
        return;
    }
    out.file = stdout;
    json_begin_object(&out, NULL);
    json_string(&out, "kernel", s->kernel);
    json_string(&out, "openblas_kernel", blas_kernel);
    json_integer(&out, "size", s->size);
    json_integer(&out, "repeats", s->repeats);
}

void end_results(void) {
    if (out.file) json_end_object(&out);
}

void begin_table(const char *key, const char *title, const char *const *columns) {
    table_columns = columns;
    if (out.file) {
        json_begin_array(&out, key);
        return;
    }
    printf("\n%s\n%-34s", title, "");
    for (; *columns; columns++)
        printf(" %9s", *columns);
    putchar('\n');
}

void add_row(const char *name, const double *values) {
    if (out.file) {
        json_begin_object(&out, NULL);
        json_string(&out, "name", name);
        for (int i = 0; table_columns[i]; i++)
            json_number(&out, table_columns[i], values[i]);
        json_end_object(&out);
        return;
    }
    printf("%-34s", name);
    for (int i = 0; table_columns[i]; i++)
        if (isnan(values[i]))
            printf(" %9s", "-");
        else
            printf(" %9.2f", values[i]);
    putchar('\n');
    (void)fflush(stdout);
}

void end_table(void) {
    if (out.file) json_end_array(&out);
}
