#include "recipe.h"

#include "scales.h"
#include "text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Its value is `text`, or else `number`. With neither it has its default, and is left out. The
 * command line spells the keyword with hyphens. */
typedef struct option {
    const char *keyword, *text;
    int64_t number;
    bool is_switch; /* which `number` turns on */
} option;

enum { OPTIONS = 20 };

typedef struct option_list {
    option at[OPTIONS];
    const arithmetic_set *set; /* in place of an architecture */
} option_list;

const char *k_order_name(softmma_k_order order) {
    static const char *const names[] = {"rising", "rocwmma-2", "rocwmma-1.7", "rocwmma-1.6"};
    return names[order];
}

static const char *rounding_name(uint32_t rounding) {
    if (!rounding) return NULL;
    return rounding == SOFTMMA_TOWARD_ZERO ? "cut" : "away";
}

static option_list options_of(const softmma_gemm_desc *p, uint32_t rounding) {
    static const char *const reductions[] = {NULL, "tree", "rounded", "in-place"};
    const softmma_instruction *instruction = NULL;
    softmma_gemm_instruction(p, &instruction);
    bool mixed = p->a.format != p->b.format;
    bool converts = (instruction || p->arithmetic || p->tensile) &&
                    p->d.format != accumulator_of(p, instruction);
    /* A type would round the inputs, whereas an instruction alone takes them as they are. */
    bool cuts = instruction && cuts_inputs(p);
    return (option_list){{
        {"arch", p->arch},
        {"instruction", cuts ? instruction->name : p->instruction},
        {"type", mixed || cuts ? NULL : name_of(p->a.format)},
        {"type_a", mixed ? name_of(p->a.format) : NULL},
        {"type_b", mixed ? name_of(p->b.format) : NULL},
        {"input_rounding", rounding_name(rounding)},
        {"scale_type", scale_format_of(p) ? name_of(scale_format_of(p)) : NULL},
        {"accumulator", p->accumulator ? name_of(p->accumulator) : NULL},
        {"output_type", converts ? name_of(p->d.format) : NULL},
        {"beta", NULL, (int64_t)p->beta},
        {"tensile", p->tensile},
        {"k_order", p->k_order ? k_order_name(p->k_order) : NULL},
        {"tile_m", NULL, p->tile_m},
        {"tile_k", NULL, p->tile_k},
        {"split_k", NULL, p->split_k},
        {"slice_k", NULL, p->slice_k},
        {"remainder_first", NULL, p->remainder_first},
        {"reduction", reductions[p->reduction]},
        {"clamp", .number = p->flags & SOFTMMA_CLAMP, .is_switch = true},
        {"fp16_ovfl", .number = p->flags & SOFTMMA_FP16_OVFL, .is_switch = true},
    }};
}

static void write_flag(FILE *file, const option *o) {
    fputs(" --", file);
    for (const char *letter = o->keyword; *letter; letter++)
        fputc(*letter == '_' ? '-' : *letter, file);
    if (o->text)
        fprintf(file, " %s", o->text);
    else if (!o->is_switch)
        fprintf(file, " %" PRId64, o->number);
}

static void write_shell(FILE *file, const session *s, option_list options,
                        const softmma_position *element) {
    fputs(element ? "softmma explain" : "softmma gemm", file);
    if (options.set) {
        fputs(" --arithmetic", file);
        write_shell_word(file, options.set->source);
    }
    for (const option *o = options.at; o < options.at + OPTIONS; o++)
        if (o->text || o->number) write_flag(file, o);
    if (element)
        fprintf(file, " --element %s", spell_index(index_of_element(s->batch, *element)).text);
    else
        fputs(" -o again.npy", file);
    for (const char *const *word = s->operands; *word; word++)
        write_shell_word(file, *word);
}

static void write_python(FILE *file, option_list options, const softmma_gemm_desc *product,
                         const softmma_position *element) {
    fputs(element ? "softmma.explain(a, b" : "softmma.matmul(a, b", file);
    if (product->c.data) fputs(", c=c", file);
    if (product->a_scale.data) fputs(", scale_a=scale_a", file);
    if (product->b_scale.data) fputs(", scale_b=scale_b", file);
    if (options.set) fprintf(file, ", arithmetic=%s", options.set->expression);
    for (const option *o = options.at; o < options.at + OPTIONS; o++)
        if (o->text)
            fprintf(file, ", %s=\"%s\"", o->keyword, o->text);
        else if (o->number && o->is_switch)
            fprintf(file, ", %s=True", o->keyword);
        else if (o->number)
            fprintf(file, ", %s=%" PRId64, o->keyword, o->number);
    if (element) fprintf(file, ", element=(%" PRId64 ", %" PRId64 ")", element->row, element->col);
    fputc(')', file);
}

static softmma_status write_command(session *s, const char **command,
                                    const softmma_gemm_desc *product, option_list options,
                                    const softmma_position *element) {
    *command = NULL;
    if (s->fixed_format && s->fixed_format != product->a.format) return SOFTMMA_OK;

    /* Quoting makes a word at most twenty times as long. */
    size_t bytes = 512 + sizeof(spelling);
    for (const char *const *word = s->operands; word && *word; word++)
        bytes += 20 * strlen(*word) + 3;
    if (options.set)
        bytes += 20 * strlen(s->operands ? options.set->source : options.set->expression);
    char *text;
    ALLOCATE(s, text, bytes + 1);
    FILE *file = fmemopen(text, bytes, "w");
    if (!file) return REFUSE(s, SOFTMMA_NO_MEMORY, "out of memory for a command");
    if (s->operands)
        write_shell(file, s, options, element);
    else
        write_python(file, options, product, element);
    fclose(file);
    *command = text;
    return SOFTMMA_OK;
}

softmma_status recipe_command(session *s, const char **command, const softmma_gemm_desc *product,
                              const softmma_position *element) {
    return write_command(s, command, product, options_of(product, 0), element);
}

softmma_status recipe_arithmetic_command(session *s, const char **command,
                                         const softmma_gemm_desc *product,
                                         const arithmetic_set *set,
                                         const softmma_position *element) {
    option_list options = options_of(product, 0);
    options.set = set;
    return write_command(s, command, product, options, element);
}

softmma_status recipe_rounding_command(session *s, const char **command,
                                       const softmma_gemm_desc *product, uint32_t rounding) {
    return write_command(s, command, product, options_of(product, rounding), NULL);
}

void recipe_write_json(json *out, const softmma_gemm_desc *product, uint32_t rounding) {
    option_list options = options_of(product, rounding);
    for (const option *o = options.at; o < options.at + OPTIONS; o++)
        if (o->text)
            json_string(out, o->keyword, o->text);
        else if (o->number && o->is_switch)
            json_bool(out, o->keyword, true);
        else if (o->number)
            json_integer(out, o->keyword, o->number);
}
