#include "lanewise.h"

#define TABLES(TABLE)                                                                              \
    TABLE(smx_transfers)                                                                           \
    TABLE(smx_logic)                                                                               \
    TABLE(smx_integers)                                                                            \
    TABLE(smx_bytes)                                                                               \
    TABLE(smx_floats)                                                                              \
    TABLE(smx_doubles)                                                                             \
    TABLE(smx_conversions)                                                                         \
    TABLE(smx_transcendentals)                                                                     \
    TABLE(smx_small_floats)                                                                        \
    TABLE(smx_noise)                                                                               \
    TABLE(smx_dots)                                                                                \
    TABLE(smx_comparisons)

#define DECLARE(name) extern const smx_table FOR_THIS_ISA(name);
#define ADDRESS(name) &FOR_THIS_ISA(name),

TABLES(DECLARE)
const smx_table *const FOR_THIS_ISA(smx_vector_tables)[] = {TABLES(ADDRESS) NULL};
