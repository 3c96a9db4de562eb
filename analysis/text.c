#include "text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool parse_integer(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return end != text && !*end && errno == 0;
}

int utf8_length(const char *text) {
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint8_t lead = (uint8_t)*text;
    if (lead < 0x80) return 1;
    if (lead < 0xc0 || lead >= 0xf8) return 0;
    int length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    uint32_t code = lead & 0x7f >> length;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code < least[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

void write_shell_word(FILE *file, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:_";
    if (*word && !word[strspn(word, plain)]) {
        fprintf(file, " %s", word);
        return;
    }
    fputs(" '", file);
    for (int length; *word; word += length ? length : 1) {
        length = utf8_length(word);
        if (!length)
            fprintf(file, "'\"$(printf '\\%o')\"'", (unsigned char)*word);
        else if (*word == '\'')
            fputs("'\\''", file);
        else
            fwrite(word, 1, length, file);
    }
    fputc('\'', file);
}
