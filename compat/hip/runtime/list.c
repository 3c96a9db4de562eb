#include "list.h"

#include <stdlib.h>
#include <string.h>

bool smm_list_add(smm_list *list, void *item) {
    if (list->count == list->room) {
        size_t room = 2 * list->room + 2;
        void **items = (void **)realloc((void *)list->items, room * sizeof *items);
        if (!items) return false;
        list->items = items;
        list->room = room;
    }
    list->items[list->count++] = item;
    return true;
}

bool smm_list_merge(smm_list *list, const smm_list *more) {
    for (size_t i = 0; i < more->count; i++)
        if (!smm_list_has(list, more->items[i]) && !smm_list_add(list, more->items[i]))
            return false;
    return true;
}

/* From the end, where the items that are asked for mostly are. */
size_t smm_list_index(const smm_list *list, const void *item) {
    for (size_t i = list->count; i--;)
        if (list->items[i] == item) return i;
    return list->count;
}

bool smm_list_has(const smm_list *list, const void *item) {
    return smm_list_index(list, item) < list->count;
}

bool smm_list_remove(smm_list *list, const void *item) {
    size_t at = smm_list_index(list, item);
    if (at == list->count) return false;
    smm_list_cut(list, at, 1);
    return true;
}

void smm_list_cut(smm_list *list, size_t first, size_t count) {
    if (!count) return;
    list->count -= count;
    memmove((void *)&list->items[first], (void *)&list->items[first + count],
            (list->count - first) * sizeof *list->items);
}

void smm_list_clear(smm_list *list) {
    free((void *)list->items);
    *list = (smm_list){0};
}
