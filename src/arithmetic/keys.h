/* An arithmetic's constants, each stated once: its word in a file, its range and its meaning.
 * Checking, reading and writing all follow from this table. */
#ifndef SMM_ARITHMETIC_KEYS_H
#define SMM_ARITHMETIC_KEYS_H

#include "emulator/arithmetic.h"

typedef enum smm_key_kind {
    SMM_KEY_NUMBER,
    SMM_KEY_POWER_OF_TWO,
    SMM_KEY_CHOICE,
    SMM_KEY_FORMAT,
    SMM_KEY_BITS
} smm_key_kind;

typedef struct smm_key {
    const char *word;
    size_t offset;  /* of a field of 32 bits, or of 64 for SMM_KEY_BITS */
    uint32_t rules; /* a bit for each that uses it */
    smm_key_kind kind;
    int least, most;            /* of a number that is not zero, or of a choice */
    const char *const *choices; /* by value */
    const char *zero;           /* the word for a default, if it has one */
    bool required;              /* in a file */
    const char *meaning;
} smm_key;

enum { SMM_KEYS = 34 };
extern const smm_key smm_keys[SMM_KEYS];

#define SMM_FIELD(name) offsetof(softmma_arithmetic, name)

const smm_key *smm_key_at(size_t offset);

static inline bool smm_key_applies(const smm_key *key, softmma_rule rule) {
    return key->rules >> rule & 1;
}

int64_t smm_key_get(const smm_key *key, const softmma_arithmetic *x);
void smm_key_set(const smm_key *key, softmma_arithmetic *x, int64_t value);

/* "one, other or third". */
enum { SMM_CHOICES_BYTES = 100 };
const char *smm_key_choices(char text[SMM_CHOICES_BYTES], const smm_key *key);

#endif
