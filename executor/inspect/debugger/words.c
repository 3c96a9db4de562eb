/* The arguments of commands, other than expressions. */
#include "session.h"

#include <ctype.h>
#include <stdlib.h>

static const char *past_spaces(const char *text) {
    return text + strspn(text, " \t");
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

bool smx_take_word(const char **text, const char *word) {
    size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0 || (is_in_word(*word) && is_in_word((*text)[length])))
        return false;
    *text = past_spaces(*text + length);
    return true;
}

bool smx_take_number(const char **text, uint32_t *number) {
    if (!isdigit((unsigned char)**text)) return false;
    char *end;
    unsigned long long wide = strtoull(*text, &end, (*text)[1] == 'x' ? 16 : 10);
    if (wide > INT32_MAX || is_in_word(*end)) return false;
    *number = wide;
    *text = past_spaces(end);
    return true;
}

int smx_take_triple(const char **text, uint32_t triple[3]) {
    const char *rest = *text;
    bool is_enclosed = smx_take_word(&rest, "(");
    int count = 0;
    triple[1] = triple[2] = 0;
    do {
        if (count == 3 || !smx_take_number(&rest, &triple[count])) return 0;
        count++;
    } while (smx_take_word(&rest, ","));
    if (is_enclosed && !smx_take_word(&rest, ")")) return 0;
    *text = rest;
    return count;
}

void smx_expect_end(smx_debugger *d, const char *text) {
    if (*text) smx_refuse(d, "\"%s\" is not understood here; see help", text);
}

uint32_t smx_count_in(smx_debugger *d, const char *text) {
    uint32_t count = 1;
    smx_take_number(&text, &count);
    smx_expect_end(d, text);
    if (!count) smx_refuse(d, "a count starts at 1");
    return count;
}
