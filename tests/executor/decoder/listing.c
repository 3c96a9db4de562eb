/* Shows the Python tests what the decoder makes of code.
 *
 * Usage: listing FAMILY LANES samples|first|walk
 *
 * `samples` lists each opcode. The others read pieces of code, each after its count of words:
 * `first` lists the first instruction of each, and `walk` lists every distinct one at the end.
 *
 * A line has how often the instruction occurred, its bytes, its name and its text, between tabs.
 * What is no instruction has no name, and comes with the bytes that follow it. */
#include "executor/isa/catalogue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 4 };

typedef struct code {
    uint32_t words[WORDS];
    uint32_t length, occurrences;
} code;

static smx_family family;
static int lanes;

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) perror("listing"), exit(1);
    return memory;
}

static void list(const code *one) {
    smx_instruction decoded[2];
    int count = smx_decode(family, lanes, one->words, one->length, decoded);
    printf("%u\t", one->occurrences);
    for (unsigned i = 0; i < (count ? decoded->bytes / 4u : one->length); i++)
        printf("%08x", __builtin_bswap32(one->words[i]));
    printf("\t%s%s%s\t%s\n", count ? decoded[0].name : "", count == 2 ? " " : "",
           count == 2 ? decoded[1].name : "", smx_print(family, decoded, count).text);
}

static code beginning(const uint32_t *words, size_t count) {
    code one = {.length = count < WORDS ? count : WORDS, .occurrences = 1};
    memcpy(one.words, words, one.length * sizeof *words);
    return one;
}

static void list_sample(void *user, const smx_sample *sample) {
    (void)user;
    code one = beginning(sample->words, WORDS);
    list(&one);
}

/* ---- The distinct instructions, in a hash table that is at most half full ---- */

static code *table;
static size_t slots, used;

static code *slot_of(const code *one) {
    uint64_t hash = 0;
    for (int i = 0; i < WORDS; i++)
        hash = (hash ^ one->words[i]) * 0x9e3779b97f4a7c15;
    size_t i = (hash >> 32) % slots;
    while (table[i].length && memcmp(&table[i], one, offsetof(code, occurrences)) != 0)
        i = (i + 1) % slots;
    return &table[i];
}

static void grow(void) {
    code *old = table;
    size_t old_slots = slots;
    slots = 2 * slots + 1023;
    table = allocate(slots, sizeof *table);
    for (size_t i = 0; i < old_slots; i++)
        if (old[i].length) *slot_of(&old[i]) = old[i];
    free(old);
}

static void tally(code one) {
    if (2 * used >= slots) grow();
    code *slot = slot_of(&one);
    used += !slot->length;
    one.occurrences += slot->occurrences;
    *slot = one;
}

static void walk(const uint32_t *words, size_t count) {
    for (size_t at = 0; at < count;) {
        smx_instruction decoded[2];
        bool valid = smx_decode(family, lanes, words + at, count - at, decoded);
        tally(beginning(words + at, valid ? decoded->bytes / 4u : count - at));
        at += valid ? decoded->bytes / 4 : 1;
    }
}

static void list_first(const uint32_t *words, size_t count) {
    code one = beginning(words, count);
    list(&one);
}

static void each_piece(void (*visit)(const uint32_t *words, size_t count)) {
    uint32_t count;
    while (fread(&count, sizeof count, 1, stdin) == 1) {
        uint32_t *words = allocate(count, sizeof *words);
        if (fread(words, sizeof *words, count, stdin) != count) exit(1);
        visit(words, count);
        free(words);
    }
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    family = (smx_family)strtol(argv[1], NULL, 10);
    lanes = (int)strtol(argv[2], NULL, 10);
    if (strcmp(argv[3], "samples") == 0)
        smx_each_opcode(family, lanes, list_sample, NULL);
    else
        each_piece(strcmp(argv[3], "walk") == 0 ? walk : list_first);
    for (size_t i = 0; i < slots; i++)
        if (table[i].length) list(&table[i]);
    return 0;
}
