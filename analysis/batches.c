#include "batches.h"

#include "values.h"

#include <inttypes.h>
#include <stdio.h>

int64_t size_of_shape(axes shape) {
    int64_t size = 1;
    for (int i = 0; i < shape.count; i++)
        size *= shape.at[i];
    return size;
}

axes index_in(axes shape, int64_t place) {
    axes index = {shape.count};
    for (int i = shape.count - 1; i >= 0; place /= shape.at[i--])
        index.at[i] = place % shape.at[i];
    return index;
}

axes index_of_element(axes batch, softmma_position element) {
    axes index = index_in(batch, element.batch);
    index.at[index.count++] = element.row;
    index.at[index.count++] = element.col;
    return index;
}

static spelling spell(axes numbers, const char *between) {
    spelling s = {""};
    for (int i = 0, length = 0; i < numbers.count; i++)
        length += snprintf(s.text + length, sizeof s.text - length, "%s%" PRId64, i ? between : "",
                           numbers.at[i]);
    return s;
}

spelling spell_index(axes index) {
    return spell(index, ",");
}

spelling spell_shape(axes shape) {
    return shape.count ? spell(shape, " x ") : (spelling){"1"};
}

softmma_matrix matrix_at(softmma_matrix x, int64_t place) {
    if (x.data) x.data = (char *)x.data + place * x.batch_stride * bytes_of(x.format);
    x.batch_stride = 0;
    return x;
}

softmma_gemm_desc product_at(const softmma_gemm_desc *batch, int64_t place) {
    softmma_gemm_desc p = *batch;
    softmma_matrix *views[] = {&p.a, &p.b, &p.c, &p.d, &p.a_index, &p.a_scale, &p.b_scale};
    for (size_t i = 0; i < sizeof views / sizeof views[0]; i++)
        *views[i] = matrix_at(*views[i], place);
    p.batch = 1;
    return p;
}

bool stack_rows(softmma_gemm_desc *p) {
    if (p->batch == 1) return true;
    if (p->b.batch_stride || p->b_scale.batch_stride) return false;
    const softmma_matrix by_row[] = {p->a, p->c, p->d, p->a_index, p->a_scale};
    for (size_t i = 0; i < sizeof by_row / sizeof by_row[0]; i++)
        if (by_row[i].batch_stride != p->m * by_row[i].row_stride) return false;
    p->m *= p->batch;
    *p = product_at(p, 0);
    return true;
}
