/* softmma list: the catalogue as a table or as JSON. */
#include "analysis/json.h"
#include "commands.h"
#include "support/array.h"
#include "support/options.h"

#include <string.h>

static const struct {
    softmma_modifier bit;
    const char *name;
} features[] = {
    {SOFTMMA_HAS_INDEX, "sparse"},
    {SOFTMMA_HAS_SCALES, "scales"},
    {SOFTMMA_HAS_FORMATS, "formats"},
    {SOFTMMA_HAS_CBSZ_ABID, "cbsz_abid"},
    {SOFTMMA_HAS_BLGP, "blgp"},
    {SOFTMMA_HAS_BLGP_NEGATION, "blgp_neg"},
    {SOFTMMA_HAS_NEG_AB, "neg_ab"},
    {SOFTMMA_HAS_NEG_C, "neg_c"},
    {SOFTMMA_HAS_SIGNEDNESS, "signed"},
    {SOFTMMA_HAS_OPSEL_HALF, "opsel"},
    {SOFTMMA_HAS_CLAMP, "clamp"},
    {SOFTMMA_HAS_FP16_OVFL, "fp16_ovfl"},
    {0},
};

static void print_features(const softmma_instruction *instruction) {
    for (int i = 0; features[i].name; i++)
        if (instruction->modifiers & features[i].bit) printf(" %s", features[i].name);
}

/* ---- JSON ---- */

static void write_instruction(json *out, const softmma_instruction *instruction) {
    json_begin_object(out, NULL);
    json_string(out, "arch", instruction->arch->name);
    json_string(out, "family", instruction->arch->family);
    json_string(out, "instruction", instruction->name);
    json_integer(out, "m", instruction->m);
    json_integer(out, "n", instruction->n);
    json_integer(out, "k", instruction->k);
    json_integer(out, "blocks", instruction->blocks);
    json_string(out, "a", format_name(instruction->a));
    json_string(out, "b", format_name(instruction->b));
    json_string(out, "d", format_name(instruction->d));
    json_begin_array(out, "waves");
    for (uint32_t wave = 32; wave <= 64; wave *= 2)
        if (instruction->waves & wave) json_integer(out, NULL, wave);
    json_end_array(out);
    json_begin_array(out, "modifiers");
    for (int i = 0; features[i].name; i++)
        if (instruction->modifiers & features[i].bit) json_string(out, NULL, features[i].name);
    json_end_array(out);
    json_string(out, "builtin", instruction->builtin);
    json_string(out, "arithmetic", instruction->arithmetic);
    json_string(out, "evidence", softmma_evidence_name(instruction->evidence));
    json_bool(out, "nan_bits_known", instruction->nan_bits_known);
    json_string(out, "borrowed_from",
                instruction->borrowed_from ? instruction->borrowed_from->name : NULL);
    json_string(out, "scale", instruction->scale ? format_name(instruction->scale) : NULL);
    json_integer(out, "scale_block", instruction->scale_block);
    json_bool(out, "has_layout", instruction->has_layout);
    json_end_object(out);
}

static void print_json(const softmma_arch *only) {
    json out = {stdout};
    json_begin_array(&out, NULL);
    const softmma_arch *arch;
    for (size_t a = 0; (arch = softmma_arch_at(a)); a++)
        for (size_t i = 0; (!only || arch == only) && i < arch->instruction_count; i++)
            write_instruction(&out, arch->instructions[i]);
    json_end_array(&out);
}

/* ---- Text ---- */

static void print_notes(const softmma_instruction *x) {
    if (x->scale) printf(" (%s scale per %d k)", format_name(x->scale), x->scale_block);
    if (x->borrowed_from)
        printf(" (as %s)", x->borrowed_from == x->arch ? "dense" : x->borrowed_from->name);
    if (!x->has_layout) printf(" (no layout)");
}

static void print_arch(const softmma_arch *arch) {
    int width = 0;
    for (size_t i = 0; i < arch->instruction_count; i++) {
        int length = (int)strlen(arch->instructions[i]->name);
        if (length > width) width = length;
    }
    printf("%s (%s: %s)\n", arch->name, arch->family, arch->products);
    printf("  %-*s   m  n   k blocks  %-9s %-9s %-4s  %-9s  modifiers\n", width, "instruction", "A",
           "B", "D", "evidence");
    for (size_t i = 0; i < arch->instruction_count; i++) {
        const softmma_instruction *x = arch->instructions[i];
        bool goes_on = x->modifiers || x->borrowed_from || !x->has_layout;
        printf("  %-*s  %2d %2d %3d %6d  %-9s %-9s %-4s  %-*s", width, x->name, x->m, x->n, x->k,
               x->blocks, format_name(x->a), format_name(x->b), format_name(x->d), goes_on ? 10 : 0,
               softmma_evidence_name(x->evidence));
        print_features(x);
        print_notes(x);
        putchar('\n');
    }
}

static void print_text(const softmma_arch *only) {
    const softmma_arch *arch;
    for (size_t a = 0; (arch = softmma_arch_at(a)); a++) {
        if (!only && a > 0) putchar('\n');
        if (!only || arch == only) print_arch(arch);
    }
}

exit_status list_command(int argc, char **argv) {
    const softmma_arch *arch = NULL;
    bool as_json = false;
    const cli_option options[] = {ARCH_OPTION(&arch), JSON_OPTION(&as_json), {0}};
    const command_syntax syntax = {
        "[--arch A] [--json]",
        "Lists the instructions of every architecture, or of one, with their evidence:\n"
        "  measured   matches captures from silicon of that architecture\n"
        "  published  follows a published model or the vendor's document\n"
        "  assumed    layout and mathematics are right; the low bits are a guess",
        options};
    arguments rest;
    TRY(parse_arguments(&syntax, argc, argv, &rest));
    (as_json ? print_json : print_text)(arch);
    return EXIT_OK;
}
