/* The fragment level, in the manner of rocWMMA: name an architecture, a shape and types.
 *
 * A tile is a grid of one instruction. A fragment is one operand of a tile, held as the
 * instructions' register images. On a CPU only the create functions allocate. Threads may share
 * a tile, and any fragment that none of them writes. */
#ifndef SOFTMMA_FRAGMENT_H
#define SOFTMMA_FRAGMENT_H

#include <softmma/matrix.h>
#include <softmma/op.h>

/* ---- Tiles ---- */

typedef struct softmma_tile softmma_tile;

/* m, n and k are at most 256. The instruction is the one of that very shape if there is one;
 * otherwise, of those whose shape divides the tile's, a 16-row one with the largest k.
 * On CDNA an f16 or bf16 accumulator is widened before each instruction and rounded to
 * nearest even after it, as in rocWMMA.
 *
 * The tile keeps `context`. Fails with SOFTMMA_UNSUPPORTED if no instruction fits, or as
 * softmma_op_create does. */
SOFTMMA_API softmma_status softmma_tile_create(softmma_tile **tile, const softmma_context *context,
                                               const char *arch, int32_t m, int32_t n, int32_t k,
                                               softmma_format a, softmma_format b,
                                               softmma_format accumulator);

/* Zero in a field after `accumulator` means its default. */
typedef struct softmma_tile_desc {
    size_t size;
    const char *arch;
    int32_t m, n, k;
    softmma_format a, b, accumulator;
    const char *instruction; /* a mnemonic; name one for a sparse or a scaled tile */
    int32_t wave;
    uint32_t flags; /* SOFTMMA_CLAMP, SOFTMMA_FP16_OVFL */
    softmma_k_order k_order;
} softmma_tile_desc;

/* The same with options. A named instruction that does not fit is SOFTMMA_INVALID. */
SOFTMMA_API softmma_status softmma_tile_create_from(softmma_tile **tile,
                                                    const softmma_context *context,
                                                    const softmma_tile_desc *desc);

/* The tile must outlive its fragments. */
SOFTMMA_API void softmma_tile_destroy(softmma_tile *tile);

/* An entry of the catalogue; NULL if `tile` is. */
SOFTMMA_API const softmma_instruction *softmma_tile_instruction(const softmma_tile *tile);

/* The shape of a whole fragment, owned by the tile; NULL if it has no such operand. */
SOFTMMA_API const softmma_layout *softmma_tile_layout(const softmma_tile *tile,
                                                      softmma_operand operand);

/* ---- Fragments ---- */

typedef struct softmma_fragment softmma_fragment;

/* Makes a fragment of zero bits on the heap, which keeps `tile`. An operand that the tile lacks
 * is SOFTMMA_INVALID. Also fails with SOFTMMA_NO_MEMORY. */
SOFTMMA_API softmma_status softmma_fragment_create(softmma_fragment **fragment,
                                                   const softmma_tile *tile,
                                                   softmma_operand operand);
SOFTMMA_API void softmma_fragment_destroy(softmma_fragment *fragment);

/* Makes one in the caller's storage instead: softmma_fragment_size() bytes or more, aligned as
 * a pointer is. It lasts as long as they do, must not be destroyed, and may be moved with memcpy.
 * The size is 0 if the tile has no such operand. */
SOFTMMA_API size_t softmma_fragment_size(const softmma_tile *tile, softmma_operand operand);
SOFTMMA_API softmma_status softmma_fragment_init(softmma_fragment **fragment,
                                                 const softmma_tile *tile, softmma_operand operand,
                                                 void *storage, size_t size);

/* Sets every element to `value`, rounded to the fragment's format. */
SOFTMMA_API softmma_status softmma_fragment_fill(softmma_fragment *fragment, double value);

/* Memory holds elements of the fragment's format, rows (or columns) `ld` elements apart. It
 * needs no alignment, and must not be the fragment's own registers.
 * A load takes any `ld` from 0 up; a store refuses one that makes its rows overlap. */
SOFTMMA_API softmma_status softmma_fragment_load(softmma_fragment *fragment, const void *data,
                                                 int64_t ld, softmma_order order);
SOFTMMA_API softmma_status softmma_fragment_store(void *data, const softmma_fragment *fragment,
                                                  int64_t ld, softmma_order order);

/* At the edge of a matrix, where only `rows` x `cols` elements remain: the load pads and the
 * store clips. Values are padded with +0, scales with 1 and indices with the pair 0, 1. Either
 * number may exceed the fragment's. */
SOFTMMA_API softmma_status softmma_fragment_load_partial(softmma_fragment *fragment,
                                                         const void *data, int64_t ld,
                                                         softmma_order order, int64_t rows,
                                                         int64_t cols);
SOFTMMA_API softmma_status softmma_fragment_store_partial(void *data,
                                                          const softmma_fragment *fragment,
                                                          int64_t ld, softmma_order order,
                                                          int64_t rows, int64_t cols);

/* Moves wave `index`'s share of the elements, when `count` waves move a tile together. The
 * shares are disjoint and cover the tile; elements outside the share are left as they were. */
SOFTMMA_API softmma_status softmma_fragment_load_coop(softmma_fragment *fragment, const void *data,
                                                      int64_t ld, softmma_order order,
                                                      int32_t index, int32_t count);
SOFTMMA_API softmma_status softmma_fragment_store_coop(void *data, const softmma_fragment *fragment,
                                                       int64_t ld, softmma_order order,
                                                       int32_t index, int32_t count);

/* Bit patterns by row and column. Setting an element sets all of its copies. Here and below, a
 * pattern too wide for an element is SOFTMMA_INVALID. */
SOFTMMA_API softmma_status softmma_fragment_get(const softmma_fragment *fragment, int32_t row,
                                                int32_t col, uint64_t *bits);
SOFTMMA_API softmma_status softmma_fragment_set(softmma_fragment *fragment, int32_t row,
                                                int32_t col, uint64_t bits);

/* Bit patterns by lane, like rocWMMA's x[slot]. A tile of several instructions numbers their
 * slots in turn: along k first for A and B, along n first for D. */
SOFTMMA_API softmma_status softmma_fragment_get_lane(const softmma_fragment *fragment, int32_t lane,
                                                     int32_t slot, uint64_t *bits);
SOFTMMA_API softmma_status softmma_fragment_set_lane(softmma_fragment *fragment, int32_t lane,
                                                     int32_t slot, uint64_t bits);

/* The register image, uint32_t[registers][wave], inside the fragment; NULL if that is. */
SOFTMMA_API uint32_t *softmma_fragment_registers(softmma_fragment *fragment);

/* Multiplies each element by `factor`, rounding the exact product once. */
SOFTMMA_API softmma_status softmma_fragment_scale(softmma_fragment *fragment, double factor);

/* Copy between fragments of any tiles and operands, converting as softmma_convert does.
 * `to` has the rows and columns of `from`, or of its transpose. They may be one fragment. */
SOFTMMA_API softmma_status softmma_fragment_convert(softmma_fragment *to,
                                                    const softmma_fragment *from, uint32_t flags);
SOFTMMA_API softmma_status softmma_fragment_transpose(softmma_fragment *to,
                                                      const softmma_fragment *from);

/* d = a b + c, on fragments of one tile. d may be c. A tile takes the one of these three that
 * suits its instruction. They fail as softmma_op_execute does. */
SOFTMMA_API softmma_status softmma_mma(softmma_fragment *d, const softmma_fragment *a,
                                       const softmma_fragment *b, const softmma_fragment *c);
SOFTMMA_API softmma_status softmma_mma_sparse(softmma_fragment *d, const softmma_fragment *a,
                                              const softmma_fragment *index,
                                              const softmma_fragment *b, const softmma_fragment *c);
SOFTMMA_API softmma_status softmma_mma_scaled(softmma_fragment *d, const softmma_fragment *a,
                                              const softmma_fragment *scale_a,
                                              const softmma_fragment *b,
                                              const softmma_fragment *scale_b,
                                              const softmma_fragment *c);

#endif
