#include "built_in.h"

#include "assumption.h"

/* f8f6f4 takes five formats on each side. */
enum { MOST_PAIRS = 25 };

/* A file gives a product the first arithmetic that fits, so they are written in this order. */
typedef enum rank { DENSE_DEFAULT, SPARSE_DEFAULT, OTHER, RANKS } rank;

typedef struct entry {
    const softmma_instruction *instruction;
    softmma_arithmetic pairs[MOST_PAIRS];
    rank ranks[MOST_PAIRS];
    size_t count;
} entry;

/* It has the instruction's formats and features, but does not name it. */
static softmma_gemm_desc product_like(const softmma_instruction *x, softmma_format a,
                                      softmma_format b) {
    softmma_gemm_desc product = SOFTMMA_GEMM_DESC_INIT;
    product.arch = x->arch->name;
    product.a.format = a;
    product.b.format = b;
    product.d.format = product.accumulator = x->d;
    product.a_scale.format = x->scale;
    if (x->modifiers & SOFTMMA_HAS_INDEX) product.a_index.format = SOFTMMA_U8;
    return product;
}

static softmma_status add_pair(entry *e, softmma_format a, softmma_format b) {
    softmma_gemm_desc product = product_like(e->instruction, a, b);
    softmma_arithmetic x = {.size = sizeof x};
    product.instruction = e->instruction->name;
    ATTEMPT(softmma_gemm_plan(NULL, &product, &x));
    strncpy(x.name, e->instruction->name, sizeof x.name - 1);

    const softmma_instruction *usual;
    product.instruction = NULL;
    bool is_usual =
        softmma_gemm_instruction(&product, &usual) == SOFTMMA_OK && usual == e->instruction;
    e->ranks[e->count] = !is_usual                ? OTHER
                         : product.a_index.format ? SPARSE_DEFAULT
                                                  : DENSE_DEFAULT;
    e->pairs[e->count++] = x;
    return SOFTMMA_OK;
}

/* The library refuses the pairs that the instruction does not take. */
static void add_all_pairs(entry *e) {
    const softmma_instruction *x = e->instruction;
    if (!(x->modifiers & (SOFTMMA_HAS_FORMATS | SOFTMMA_HAS_SIGNEDNESS))) {
        add_pair(e, x->a, x->b);
        return;
    }
    for (softmma_format a = 1; softmma_format_describe(a); a++)
        for (softmma_format b = 1; softmma_format_describe(b) && e->count < MOST_PAIRS; b++)
            add_pair(e, a, b);
}

static softmma_status write_entry(session *s, FILE *file, entry *e) {
    const softmma_instruction *x = e->instruction;
    fprintf(file, "# %s on %s, the arithmetic %s of softmma %s\n# Evidence: %s%s\n", x->name,
            x->arch->name, x->arithmetic, softmma_version(), softmma_evidence_name(x->evidence),
            assumption_of(x, "; ").words);
    return arithmetic_set_write(s, file, &(arithmetic_set){.at = e->pairs, .count = e->count});
}

static softmma_status write_one(session *s, FILE *file, const built_in_request *wanted) {
    softmma_gemm_desc product = SOFTMMA_GEMM_DESC_INIT;
    product.arch = wanted->arch->name;
    product.instruction = wanted->instruction;
    product.a.format = wanted->a;
    product.b.format = wanted->b;
    product.accumulator = wanted->accumulator;
    product.a_scale.format = wanted->scale;
    entry *e;
    ALLOCATE(s, e, 1);
    ATTEMPT(softmma_gemm_instruction(&product, &e->instruction));
    const softmma_instruction *x = e->instruction;
    if (wanted->accumulator && wanted->accumulator != x->d)
        return REFUSE(s, SOFTMMA_UNSUPPORTED,
                      "%s sums in %s; its %s accumulator is a conversion around each instruction, "
                      "which an arithmetic cannot state",
                      x->arch->name, name_of(x->d), name_of(wanted->accumulator));
    if (wanted->scale && wanted->scale != x->scale)
        return REFUSE(s, SOFTMMA_INVALID, "%s takes no scales of %s", x->name,
                      name_of(wanted->scale));
    ATTEMPT(add_pair(e, wanted->a, wanted->b));
    return write_entry(s, file, e);
}

static bool is_wanted(const softmma_instruction *x, const softmma_instruction *named,
                      const built_in_request *wanted) {
    return (!named || x == named) && (!wanted->accumulator || x->d == wanted->accumulator) &&
           (!wanted->scale || x->scale == wanted->scale);
}

static entry pairs_ranked(const entry *e, rank wanted) {
    entry part = {e->instruction};
    for (size_t i = 0; i < e->count; i++)
        if (e->ranks[i] == wanted) part.pairs[part.count++] = e->pairs[i];
    return part;
}

static softmma_status write_all(session *s, FILE *file, const built_in_request *wanted) {
    const softmma_arch *arch = wanted->arch;
    const softmma_instruction *named = NULL;
    if (wanted->instruction)
        ATTEMPT(softmma_instruction_find(arch->name, wanted->instruction, &named));
    entry *entries, *end;
    ALLOCATE(s, entries, (int64_t)arch->instruction_count);
    end = entries;
    for (size_t i = 0; i < arch->instruction_count; i++) {
        if (!is_wanted(arch->instructions[i], named, wanted)) continue;
        end->instruction = arch->instructions[i];
        add_all_pairs(end++);
    }
    if (end == entries)
        return REFUSE(s, SOFTMMA_UNSUPPORTED, "%s has no arithmetic%s%s%s%s",
                      named ? named->name : arch->name, wanted->accumulator ? " into " : "",
                      wanted->accumulator ? name_of(wanted->accumulator) : "",
                      wanted->scale ? " with scales of " : "",
                      wanted->scale ? name_of(wanted->scale) : "");

    int written = 0;
    for (rank turn = 0; turn < RANKS; turn++)
        for (entry *e = entries; e < end; e++) {
            entry part = pairs_ranked(e, turn);
            if (!part.count) continue;
            if (written++) fputc('\n', file);
            ATTEMPT(write_entry(s, file, &part));
        }
    return SOFTMMA_OK;
}

softmma_status built_in_write(session *s, FILE *file, const built_in_request *wanted) {
    return (wanted->a ? write_one : write_all)(s, file, wanted);
}
