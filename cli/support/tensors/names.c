#include "names.h"

#include "analysis/session.h"
#include "analysis/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

shown show_safely(const char *text) {
    static const char cut[] = "...";
    shown s = {""};
    for (size_t held = 0; *text;) {
        int length = utf8_length(text);
        if (held + length + sizeof cut >= SHOWN_BYTES) {
            memcpy(s.text + held, cut, sizeof cut);
            break;
        }
        bool is_c1 = length == 2 && (uint8_t)text[0] == 0xc2 && (uint8_t)text[1] < 0xa0;
        bool is_plain = length && !is_c1 && !iscntrl((unsigned char)*text);
        memcpy(s.text + held, is_plain ? text : "?", is_plain ? length : 1);
        held += is_plain ? length : 1;
        text += length ? length : 1;
    }
    return s;
}

/* The least cost of making `wanted` a part of `name`, in any letter case. People leave out the
 * middle of a long name, as in layers.0.k_proj, so passing over a letter of it costs little. */
static int cost_between(const shown *wanted, const shown *name) {
    enum { PASS = 1, EDIT = 16 };
    int costs[SHOWN_BYTES], length = (int)strlen(wanted->text), lowest = EDIT * length;
    for (int i = 0; i <= length; i++)
        costs[i] = EDIT * i;
    for (const char *letter = name->text; *letter; letter++) {
        for (int i = 1, diagonal = 0; i <= length; i++) {
            bool differs =
                tolower((unsigned char)wanted->text[i - 1]) != tolower((unsigned char)*letter);
            int best =
                (int)least(diagonal + EDIT * differs, least(costs[i] + PASS, costs[i - 1] + EDIT));
            diagonal = costs[i];
            costs[i] = best;
        }
        if (costs[length] < lowest) lowest = costs[length];
    }
    return lowest;
}

/* Of two names that are as near, the shorter has less besides. */
static int distance_to(const name_search *search, const shown *name) {
    if (!search->wanted || !*search->wanted) return 0;
    shown wanted = show_safely(search->wanted);
    return cost_between(&wanted, name) * SHOWN_BYTES + (int)strlen(name->text);
}

static void keep_if_near(name_search *search, const char *name) {
    struct near_name offered = {show_safely(name)};
    offered.distance = distance_to(search, &offered.name);
    int64_t place = least(search->count, NAMES_SHOWN);
    for (; place > 0 && search->nearest[place - 1].distance > offered.distance; place--)
        if (place < NAMES_SHOWN) search->nearest[place] = search->nearest[place - 1];
    if (place < NAMES_SHOWN) search->nearest[place] = offered;
}

bool name_search_offer(name_search *search, const char *name) {
    bool is_wanted = search->wanted && strcmp(name, search->wanted) == 0;
    search->found |= is_wanted;
    if (!search->found) keep_if_near(search, name);
    search->count++;
    return is_wanted || !search->wanted;
}

exit_status name_search_end(const name_search *search) {
    if (search->found || (!search->wanted && search->count == 1)) return EXIT_OK;
    if (!search->count) return BAD_INPUT("%s holds no tensors", search->path);
    if (search->wanted)
        report("%s has no tensor named '%s'; it has, nearest first:", search->path, search->wanted);
    else
        report("%s holds %" PRId64 " tensors; name one, as in %s:NAME", search->path, search->count,
               search->path);
    for (int i = 0; i < least(search->count, NAMES_SHOWN); i++)
        fprintf(stderr, "  %s\n", search->nearest[i].name.text);
    if (search->count > NAMES_SHOWN)
        fprintf(stderr, "  and %" PRId64 " more; a part of a name lists those that have it\n",
                search->count - NAMES_SHOWN);
    return EXIT_BAD_INPUT;
}
