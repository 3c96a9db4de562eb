#include "catalogue.h"

#include "status.h"

#include <assert.h>
#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_INSTRUCTIONS = 1024, BUILTIN_BYTES = 64, NAME_BYTES = 32 };

static softmma_arch archs[SMM_ARCH_COUNT];
static struct entry {
    smm_instruction instruction;
    char builtin[BUILTIN_BYTES];
} entries[MAX_INSTRUCTIONS];
static const softmma_instruction *lists[MAX_INSTRUCTIONS];
static pthread_once_t built = PTHREAD_ONCE_INIT;

static const softmma_instruction *fill_entry(struct entry *entry, int arch, const smm_row *row) {
    entry->instruction = smm_instruction_of(&smm_archs[arch], row);
    entry->instruction.info.arch = &archs[arch];
    if (!smm_is_nvidia(row->scheme)) {
        (void)snprintf(entry->builtin, sizeof entry->builtin, "__builtin_amdgcn_%s",
                       row->builtin ? row->builtin : row->name + strlen("v_"));
        entry->instruction.info.builtin = entry->builtin;
    }
    return &entry->instruction.info;
}

static int merit_as_lender(const softmma_instruction *lender, const softmma_instruction *x) {
    bool is_same_row = smm_row_of(lender) == smm_row_of(x);
    return is_same_row ? SOFTMMA_MEASURED + (int)lender->evidence : (int)lender->evidence;
}

/* Of the instructions with these steps that are not assumed: the same one on another architecture
 * if there is one, and the best known. */
static const softmma_instruction *find_lender(const softmma_instruction *x, size_t count) {
    const softmma_instruction *best = NULL;
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        const softmma_instruction *other = &entry->instruction.info;
        if (smm_row_of(other)->arithmetic != smm_row_of(x)->arithmetic ||
            other->evidence == SOFTMMA_ASSUMED)
            continue;
        if (!best || merit_as_lender(other, x) > merit_as_lender(best, x)) best = other;
    }
    return best;
}

static void build(void) {
    size_t used = 0;
    for (int i = 0; i < SMM_ARCH_COUNT; i++) {
        const smm_arch *arch = &smm_archs[i];
        size_t first = used;
        for (const smm_row *row = arch->rows; row->name; row++) {
            if (!(row->targets & arch->target)) continue;
            assert(used < MAX_INSTRUCTIONS);
            lists[used] = fill_entry(&entries[used], i, row);
            used++;
        }
        archs[i] = (softmma_arch){arch->name, arch->family, arch->products,
                                  arch->wave, used - first, &lists[first]};
    }
    for (struct entry *entry = entries; entry < entries + used; entry++) {
        if (entry->instruction.info.evidence != SOFTMMA_ASSUMED) continue;
        const softmma_instruction *lender = find_lender(&entry->instruction.info, used);
        entry->instruction.info.borrowed_from = lender ? lender->arch : NULL;
    }
}

const softmma_arch *softmma_arch_at(size_t index) {
    pthread_once(&built, build);
    return index < SMM_ARCH_COUNT ? &archs[index] : NULL;
}

const smm_arch *smm_arch_row(const softmma_arch *arch) {
    return &smm_archs[arch - archs];
}

/* Keeps the letters and digits before any target features, in lower case. */
static void simplify(char simple[NAME_BYTES], const char *name) {
    size_t length = 0;
    for (; *name && *name != ':' && length < NAME_BYTES - 1; name++)
        if (!strchr(" -_", *name)) simple[length++] = (char)tolower((unsigned char)*name);
    simple[length] = 0;
}

static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; *at; at += strspn(at, " ")) {
        size_t span = strcspn(at, " ");
        if (span == length && memcmp(at, word, length) == 0) return true;
        at += span;
    }
    return false;
}

static const softmma_arch *search(const char *name) {
    const softmma_arch *arch;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++)
        if (strcmp(arch->name, name) == 0) return arch;

    char wanted[NAME_BYTES], own[NAME_BYTES];
    simplify(wanted, name);
    bool specific = has_word("sm90a sm100a sm120a", wanted);
    if (specific) wanted[strlen(wanted) - 1] = 0;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++) {
        simplify(own, arch->name);
        if (strcmp(own, wanted) == 0 || has_word(arch->products, wanted)) return arch;
    }
    return NULL;
}

softmma_status softmma_arch_find(const char *name, const softmma_arch **arch) {
    if (!name) return SMM_INVALID("no architecture is named");
    SMM_REQUIRE(arch);
    const softmma_arch *found = search(name);
    if (found) {
        *arch = found;
        return SOFTMMA_OK;
    }

    char simple[NAME_BYTES], known[SMM_ARCH_COUNT * 10] = "";
    simplify(simple, name);
    if (has_word("gfx1170 gfx1250 gfx1251", simple))
        return SMM_UNSUPPORTED("the arithmetic of %s is not known", simple);
    for (size_t i = 0, used = 0; i < SMM_ARCH_COUNT; i++)
        used += snprintf(known + used, sizeof known - used, " %s", archs[i].name);
    return SMM_INVALID("unknown architecture '%.64s'; name a product such as mi300x, or one of:%s",
                       name, known);
}

/* Passes over what CDNA3 added to the older mnemonics, and what PTX adds to ours. */
static const char *skip_ornaments(const char *name) {
    static const char *const ornaments[] = {"_", ".mma_async", ".sync", ".aligned", ".row", ".col"};
    for (size_t i = 0; i < sizeof ornaments / sizeof *ornaments; i++)
        if (strncasecmp(name, ornaments[i], strlen(ornaments[i])) == 0)
            name += strlen(ornaments[i]);
    return name;
}

static bool resembles(const char *name, const char *own) {
    for (;; name++, own++) {
        name = skip_ornaments(name);
        own = skip_ornaments(own);
        if (!*own || tolower((unsigned char)*name) != *own) return *name == *own;
    }
}

softmma_status softmma_instruction_find(const char *arch, const char *name,
                                        const softmma_instruction **instruction) {
    const softmma_arch *found;
    SMM_TRY(softmma_arch_find(arch, &found));
    SMM_REQUIRE(name);
    SMM_REQUIRE(instruction);
    for (size_t i = 0; i < found->instruction_count; i++)
        if (strcasecmp(found->instructions[i]->name, name) == 0) {
            *instruction = found->instructions[i];
            return SOFTMMA_OK;
        }
    for (size_t i = 0; i < found->instruction_count; i++)
        if (resembles(name, found->instructions[i]->name))
            return SMM_INVALID("%s has no instruction '%.100s'; did you mean %s?", found->name,
                               name, found->instructions[i]->name);
    return SMM_INVALID("%s has no instruction '%.100s'", found->name, name);
}

const char *softmma_evidence_name(softmma_evidence evidence) {
    switch (evidence) {
    case SOFTMMA_ASSUMED: return "assumed";
    case SOFTMMA_PUBLISHED: return "published";
    case SOFTMMA_MEASURED: return "measured";
    }
    return NULL;
}
