#include "banks.h"

/* ---- The rules ---- */

#define IN_EACH_HALF(lanes) (lanes), UINT64_C(lanes) << 32

/* clang-format off */
static const smx_phases whole_wave  = {"64 lanes at once", {UINT64_MAX}};
static const smx_phases thirty_twos = {"32 lanes at once", {IN_EACH_HALF(0xffffffff)}};
static const smx_phases sixteens    = {"16 lanes at once",
    {IN_EACH_HALF(0x0000ffff), IN_EACH_HALF(0xffff0000)}};
static const smx_phases eights      = {"8 lanes at once",
    {IN_EACH_HALF(0x000000ff), IN_EACH_HALF(0x0000ff00),
     IN_EACH_HALF(0x00ff0000), IN_EACH_HALF(0xff000000)}};
static const smx_phases crossed_sixteens = {"16 lanes at once, as in 0-3, 12-15 and 20-27",
    {IN_EACH_HALF(0x0ff0f00f), IN_EACH_HALF(0xf00f0ff0)}};
static const smx_phases crossed_eights   = {"8 lanes at once, as in 0-3 and 20-23",
    {IN_EACH_HALF(0x00f0000f), IN_EACH_HALF(0x000f00f0),
     IN_EACH_HALF(0xf0000f00), IN_EACH_HALF(0x0f00f000)}};

static const char guide[]    = "AMD's AMDGPU Kernel Optimization Guide";
static const char timed[]    = "AMD's Empirical LDS Measurements";
static const char disputed[] = "AMD's Empirical LDS Measurements, though rocRoller has 32 banks";
static const char profiler[] = "ROCm Compute Profiler's LDS example";
static const char ck[]       = "Composable Kernel's page on LDS bank conflicts";
static const char kittens[]  = "HipKittens' measurements";

static const struct {
    smx_family family;
    const char *instruction;
    smx_bank_rule rule;
} known[] = {
    {SMX_GFX908, "ds_read_b128",       {32, &crossed_eights,   ck}},
    {SMX_GFX908, "ds_write_b128",      {32, &eights,           ck}},
    {SMX_GFX90A, "ds_read_b32",        {32, &thirty_twos,      profiler}},
    {SMX_GFX90A, "ds_read_b128",       {32, &crossed_eights,   ck}},
    {SMX_GFX90A, "ds_write_b128",      {32, &eights,           ck}},
    {SMX_GFX942, "ds_read_b32",        {32, &thirty_twos,      timed}},
    {SMX_GFX942, "ds_read_b64",        {32, &sixteens,         timed}},
    {SMX_GFX942, "ds_read_b128",       {32, &crossed_eights,   timed}},
    {SMX_GFX942, "ds_read2_b64",       {32, &sixteens,         guide}},
    {SMX_GFX942, "ds_write_b32",       {32, &thirty_twos,      guide}},
    {SMX_GFX942, "ds_write_b128",      {32, &eights,           guide}},
    {SMX_GFX950, "ds_read_b32",        {64, &whole_wave,       disputed}},
    {SMX_GFX950, "ds_read_b64",        {64, &thirty_twos,      kittens}},
    {SMX_GFX950, "ds_read_b96",        {32, &crossed_eights,   kittens}},
    {SMX_GFX950, "ds_read_b128",       {64, &crossed_sixteens, kittens}},
    {SMX_GFX950, "ds_write_b64",       {32, &sixteens,         kittens}},
    {SMX_GFX950, "ds_read_b64_tr_b16", {64, &thirty_twos}},
    {SMX_GFX950, "ds_read_b64_tr_b8",  {64, &thirty_twos}},
    {SMX_GFX950, "ds_read_b64_tr_b4",  {64, &thirty_twos}},
    {SMX_GFX11,  "ds_load_b32",        {32, &thirty_twos,      timed}},
    {SMX_GFX11,  "ds_load_b64",        {32, &sixteens,         timed}},
    {SMX_GFX11,  "ds_load_b128",       {32, &crossed_eights,   timed}},
    {SMX_GFX12,  "ds_load_b32",        {32, &thirty_twos,      timed}},
    {SMX_GFX12,  "ds_load_b64",        {32, &sixteens,         timed}},
    {SMX_GFX12,  "ds_load_b128",       {32, &eights,           timed}},
};
/* clang-format on */

/* As many lanes as fill 32 banks, which is what all the known rules with 32 have in common. */
static smx_bank_rule assumed_rule(smx_family family, const smx_access *access) {
    const smx_phases *widest = access->writes || family == SMX_GFX12 ? &eights : &crossed_eights;
    return (smx_bank_rule){32, access->bytes <= 4   ? &thirty_twos
                               : access->bytes == 8 ? &sixteens
                                                    : widest};
}

smx_bank_rule smx_bank_rule_of(const smx_wave *wave, const smx_access *access) {
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (known[i].family != wave->family) continue;
        if (strcmp(known[i].instruction, wave->step->instruction.name) != 0) continue;
        smx_bank_rule rule = known[i].rule;
        if (smx_is_rdna(wave->family) && wave->lanes == 64) rule.source = NULL;
        return rule;
    }
    return assumed_rule(wave->family, access);
}

/* ---- Counting ---- */

enum { MOST_BANKS = 64 };

/* A lane has at most one word in a bank. Lanes that want the same word share it. */
static int passes_of(const smx_access *access, uint64_t lanes, const char *lds, int banks) {
    uint32_t words[MOST_BANKS][SMX_MOST_LANES];
    uint8_t counts[MOST_BANKS] = {0};
    int passes = 1;
    EACH_LANE (lane, lanes) {
        uint32_t offset = access->at[lane] - (uintptr_t)lds;
        for (uint32_t word = offset / 4; 4 * word < offset + access->bytes; word++) {
            int bank = word & (banks - 1), i = 0;
            while (i < counts[bank] && words[bank][i] != word)
                i++;
            if (i == counts[bank]) words[bank][counts[bank]++] = word;
            passes = MAX(passes, counts[bank]);
        }
    }
    return passes;
}

void smx_add_conflicts(smx_conflicts *sum, const smx_bank_rule *rule, const smx_access *access,
                       const char *lds) {
    uint64_t lanes = access->lanes & ~access->strays;
    for (int i = 0; i < SMX_MOST_PHASES && rule->phases->lanes[i]; i++) {
        int passes = passes_of(access, lanes & rule->phases->lanes[i], lds, rule->banks);
        sum->count += passes - 1;
        sum->ways = MAX(sum->ways, passes);
    }
}
