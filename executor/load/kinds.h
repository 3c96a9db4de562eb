/* The kinds of kernel argument, with their names in the metadata. Private to load/. */
#ifndef SMX_KINDS_H
#define SMX_KINDS_H

/* Each X is followed by its Y and its Z. */
#define SMX_HIDDEN_KINDS(KIND)                                                                     \
    KIND(NONE, "none")                                                                             \
    KIND(BLOCK_COUNT_X, "block_count_x")                                                           \
    KIND(BLOCK_COUNT_Y, "block_count_y")                                                           \
    KIND(BLOCK_COUNT_Z, "block_count_z")                                                           \
    KIND(GROUP_SIZE_X, "group_size_x")                                                             \
    KIND(GROUP_SIZE_Y, "group_size_y")                                                             \
    KIND(GROUP_SIZE_Z, "group_size_z")                                                             \
    KIND(REMAINDER_X, "remainder_x")                                                               \
    KIND(REMAINDER_Y, "remainder_y")                                                               \
    KIND(REMAINDER_Z, "remainder_z")                                                               \
    KIND(GLOBAL_OFFSET_X, "global_offset_x")                                                       \
    KIND(GLOBAL_OFFSET_Y, "global_offset_y")                                                       \
    KIND(GLOBAL_OFFSET_Z, "global_offset_z")                                                       \
    KIND(GRID_DIMS, "grid_dims")                                                                   \
    KIND(DYNAMIC_LDS_SIZE, "dynamic_lds_size")                                                     \
    KIND(PRIVATE_BASE, "private_base")                                                             \
    KIND(SHARED_BASE, "shared_base")                                                               \
    KIND(QUEUE, "queue_ptr")                                                                       \
    KIND(HOSTCALL, "hostcall_buffer")                                                              \
    KIND(PRINTF, "printf_buffer")                                                                  \
    KIND(HEAP, "heap_v1")                                                                          \
    KIND(GRID_SYNC, "multigrid_sync_arg")                                                          \
    KIND(DEFAULT_QUEUE, "default_queue")                                                           \
    KIND(COMPLETION_ACTION, "completion_action")

#define SMX_ENUMERATOR(kind, name) SMX_HIDDEN_##kind,
typedef enum smx_kind {
    SMX_DECLARED, /* a value or a pointer, which the caller passes */
    SMX_HIDDEN_KINDS(SMX_ENUMERATOR) SMX_KIND_COUNT
} smx_kind;
#undef SMX_ENUMERATOR

#endif
