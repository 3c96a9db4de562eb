/* softmma explain: one output of a product, or one case of a vector file, step by step. */
#include "analysis/explain.h"

#include "analysed.h"
#include "commands.h"
#include "product.h"
#include "support/files.h"
#include "support/tensors/tensor.h"
#include "support/vectors.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

typedef struct request {
    product_options product;
    context_options where;
    axes element; /* none is the first */
    int64_t steps;
    bool as_json, describes_product;
} request;

static bool parse_index(const char *text, axes *index) {
    *index = (axes){0};
    do {
        char number[32];
        size_t length = strcspn(text, ",");
        snprintf(number, sizeof number, "%.*s", (int)length, text);
        text += length;
        if (index->count == MAX_AXES) return false;
        if (!parse_integer(number, &index->at[index->count++])) return false;
    } while (*text++);
    return true;
}

static exit_status read_element(const cli_option *option, const char *text) {
    axes *element = option->target;
    if (parse_index(text, element) && element->count >= 2) return EXIT_OK;
    return BAD_INPUT(
        "%s takes a row and a column from 0, such as 3,5, after any batch's index, not '%s'",
        option->name, text);
}

/* A batch of one needs no index. */
static exit_status find_position(softmma_position *at, axes element, const product_shape *shape) {
    const axes *batch = &shape->batch;
    int leading = element.count - 2;
    bool exists = size_of_shape(*batch) > 0;
    *at = (softmma_position){0};
    if (element.count) {
        *at = (softmma_position){0, element.at[leading], element.at[leading + 1]};
        exists &= leading == batch->count || (!leading && size_of_shape(*batch) == 1);
    }
    for (int i = 0; exists && i < leading; i++) {
        exists = element.at[i] >= 0 && element.at[i] < batch->at[i];
        if (exists) at->batch = at->batch * batch->at[i] + element.at[i];
    }
    if (exists) return EXIT_OK;
    return BAD_INPUT("the product is %s, so it has no element %s; give an index for each axis",
                     spell_shape(shape_of_matrices(*batch, shape->m, shape->n)).text,
                     spell_index(element).text);
}

static exit_status show(analysed *x, const explanation *e, const request *wanted) {
    warn_of_evidence(e->instruction, e->evidence);
    if (!wanted->as_json)
        return analysed_status(x, explanation_print(&x->session, stdout, e, wanted->steps));
    explanation_write_json(stdout, e);
    return EXIT_OK;
}

static exit_status explain_product(analysed *x, product *p, const request *wanted, char **paths) {
    TRY(product_read(p, &wanted->product, paths[0], paths[1], paths[2]));
    softmma_position at;
    TRY(find_position(&at, wanted->element, &p->shape));
    x->session.batch = p->shape.batch;
    explanation e;
    TRY(analysed_status(x, explain_output(&x->session, &e, &p->desc, at)));
    return show(x, &e, wanted);
}

typedef struct chosen_case {
    int64_t line; /* 0 takes the first */
    bool found;
    vector_header header;
    vector_case one;
} chosen_case;

static exit_status choose_case(void *user, const vector_header *header, bool new_header,
                               const vector_case *one, int64_t line) {
    (void)new_header;
    chosen_case *chosen = user;
    if (!chosen->found && (!chosen->line || chosen->line == line))
        *chosen = (chosen_case){line, true, *header, *one};
    return EXIT_OK;
}

/* Cuts :LINE from the path, as replay prints it, unless a file has the whole name. */
static int64_t take_line(char *path) {
    char *colon = strrchr(path, ':');
    int64_t line;
    if (!colon || access(path, F_OK) == 0 || !parse_integer(colon + 1, &line) || line < 1) return 0;
    *colon = '\0';
    return line;
}

static exit_status find_case(analysed *x, chosen_case *chosen, const char *path,
                             const char *arithmetic) {
    arithmetic_set set;
    if (arithmetic) TRY(arithmetic_file_read(&x->session, &set, arithmetic));
    TRY((arithmetic ? vectors_read_any_arch : vectors_read)(path, choose_case, chosen));
    if (!chosen->found && chosen->line)
        return BAD_INPUT("%s:%" PRId64 ": this line is not a case", path, chosen->line);
    if (!chosen->found) return BAD_INPUT("%s holds no case", path);
    if (!arithmetic) return EXIT_OK;
    return checked_in(&x->session, choose_for_op(&x->session, &chosen->header.op, &set));
}

static exit_status explain_vector(analysed *x, const request *wanted, char *path) {
    const char *suffix = strrchr(path, '.');
    if (wanted->describes_product || (suffix && strcmp(suffix, ".npy") == 0) ||
        names_tensor_file(path))
        return BAD_INPUT("a product needs both A.npy and B.npy; a vector file takes only --steps, "
                         "--json, --strict and --arithmetic");
    chosen_case chosen = {take_line(path)};
    TRY(find_case(x, &chosen, path, wanted->product.arithmetic));

    explanation e;
    softmma_dots dots = vector_case_dots(&chosen.one, NULL);
    TRY(analysed_status(x, explain_case(&x->session, &e, &chosen.header.op, &dots)));
    bool accepted = vector_case_accepts(&chosen.one, &chosen.header, e.result);
    if (chosen.one.any_nan) chosen.one.d = accepted ? e.result : softmma_encode(e.format, NAN, 0);
    e.expected = &chosen.one.d;
    TRY(show(x, &e, wanted));
    return accepted ? EXIT_OK : EXIT_DIFFERENT;
}

exit_status explain_command(int argc, char **argv) {
    request wanted = {.product = PRODUCT_OPTIONS_INIT, .steps = EXPLAIN_DEFAULT_STEPS};
    enum { VECTOR_OPTIONS = 4 }; /* the first ones, which a vector file takes too */
    const cli_option options[] = {
        INTEGER_OPTION("--steps", "N", "show the N steps that err most (8); 0 shows all",
                       &wanted.steps, 0, INT32_MAX),
        JSON_OPTION(&wanted.as_json),
        STRICT_OPTION(&wanted.where.strict),
        PRODUCT_OPTIONS(&wanted.product),
        {"--element", "[B,...]I,J", "the output's batch, row and column; by default 0,0",
         read_element, &wanted.element},
        {0}};
    const command_syntax syntax = {
        "--arch ARCH [--element I,J] [OPTIONS] A B [C]\n"
        "       softmma explain [--json] [--arithmetic FILE] VECTORS[:LINE]",
        "Shows how the hardware computes one output of `softmma gemm`, or one case of a\n"
        "vector file: the products, their alignment, the bits lost, each rounding, and\n"
        "the exact value beside the result." TENSOR_HELP,
        options, 1, 3};
    arguments paths;
    TRY(parse_arguments(&syntax, argc, argv, &paths));
    wanted.describes_product = paths.options_given >> VECTOR_OPTIONS;

    analysed x = {0};
    product p = {0};
    exit_status status = analysed_open(&x, "explain", &wanted.where);
    if (status == EXIT_OK)
        status = paths.count == 1 ? explain_vector(&x, &wanted, paths.values[0])
                                  : explain_product(&x, &p, &wanted, paths.values);
    product_free(&p);
    analysed_close(&x);
    return status;
}
