/* A list of pointers, in the order that they were added. All zeros is an empty one. */
#ifndef SMM_HIP_LIST_H
#define SMM_HIP_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct smm_list {
    void **items;
    size_t count, room;
} smm_list;

/* These return false if there is no memory. A merge adds those that the list lacks. */
bool smm_list_add(smm_list *list, void *item);
bool smm_list_merge(smm_list *list, const smm_list *more);

/* The list's count if it lacks the item. */
size_t smm_list_index(const smm_list *list, const void *item);
bool smm_list_has(const smm_list *list, const void *item);

/* Returns whether the item was there. */
bool smm_list_remove(smm_list *list, const void *item);
void smm_list_cut(smm_list *list, size_t first, size_t count);
void smm_list_clear(smm_list *list);

#endif
