#include "image_map.h"

#include "../convert.h"

#include <string.h>

enum { RUN = 16, MAX_VALUES = 2048 };

int smm_copies_used(const smm_wave *w) {
    return w->desc.flags & SOFTMMA_OWN_COPY ? w->layouts[SOFTMMA_A].shape.copies : 1;
}

size_t smm_image_map_size(const smm_wave *w, softmma_operand operand) {
    const softmma_layout *shape = &w->layouts[operand].shape;
    return (size_t)shape->blocks * shape->rows * shape->cols * shape->copies;
}

static uint16_t address_of(const smm_image_map *map, const smm_wave *w, softmma_operand operand,
                           int part, int line, int i) {
    int copies = smm_copies_used(w), copy = part % copies;
    softmma_element e = {map->transposed ? i : line, map->transposed ? line : i, part / copies};
    if (map->transposed || operand == SOFTMMA_D) e.row = e.row * copies + copy;
    int place = smm_wave_source(w, operand, e, operand == SOFTMMA_D ? 0 : copy);
    softmma_location at = smm_location(&w->layouts[operand], place);
    return (uint16_t)((at.reg * w->desc.wave + at.lane) * 32 + at.bit);
}

void smm_image_map_init(smm_image_map *map, const smm_wave *w, softmma_operand operand) {
    softmma_layout shape = map->shape = w->layouts[operand].shape;
    map->transposed =
        operand == SOFTMMA_A || operand == SOFTMMA_INDEX || operand == SOFTMMA_SCALE_A;
    int rows =
        map->transposed || operand == SOFTMMA_D ? shape.rows / smm_copies_used(w) : shape.rows;
    map->lines = map->transposed ? shape.cols : rows;
    map->length = map->transposed ? rows : shape.cols;
    map->in_runs = map->length % RUN == 0 && 32 % shape.bits == 0;

    uint16_t *at = map->addresses;
    for (int part = 0; part < smm_parts_of(w); part++)
        for (int line = 0; line < map->lines; line++)
            for (int i = 0; i < map->length; i++, at++) {
                *at = address_of(map, w, operand, part, line, i);
                if (i % RUN && *at != at[-1] + 32) map->in_runs = false;
            }
}

static inline void read_run(uint32_t *restrict to, const uint32_t *restrict words, int bit,
                            uint32_t mask) {
#pragma GCC unroll 16
    for (int i = 0; i < RUN; i++)
        to[i] = words[i] >> bit & mask;
}

static inline void write_run(uint32_t *restrict words, const uint32_t *restrict from, int bit,
                             uint32_t mask) {
#pragma GCC unroll 16
    for (int i = 0; i < RUN; i++)
        words[i] = (words[i] & ~(mask << bit)) | from[i] << bit;
}

static void read_runs(smm_image_map map, const uint16_t *at, const uint32_t *image, uint32_t *raw,
                      int pitch) {
    uint32_t mask = (uint32_t)smm_mask(map.shape.bits);
    for (int line = 0; line < map.lines; line++, at += map.length, raw += pitch)
        for (int i = 0; i < map.length; i += RUN)
            if (map.shape.bits == 32)
                memcpy(raw + i, image + at[i] / 32, RUN * sizeof *raw);
            else
                read_run(raw + i, image + at[i] / 32, at[i] % 32, mask);
}

static void read_singly(smm_image_map map, const uint16_t *at, const uint32_t *image, uint32_t *raw,
                        int pitch) {
    ptrdiff_t line_step = map.transposed ? 1 : pitch, step = map.transposed ? pitch : 1;
    uint32_t mask = (uint32_t)smm_mask(map.shape.bits);
    for (int line = 0; line < map.lines; line++, at += map.length)
        if (32 % map.shape.bits == 0)
            for (int i = 0; i < map.length; i++)
                raw[line * line_step + i * step] = image[at[i] / 32] >> at[i] % 32 & mask;
        else
            for (int i = 0; i < map.length; i++)
                smm_store(raw, line * line_step + i * step, map.shape.bits == 64 ? 8 : 4,
                          smm_register_read(&map.shape, image + at[i] / 32, at[i] % 32));
}

void smm_image_map_read(const smm_image_map *map, const smm_isa *isa, int part,
                        const uint32_t *image, uint32_t *raw, int pitch) {
    const uint16_t *at = map->addresses + part * map->lines * map->length;
    if (!map->in_runs) {
        read_singly(*map, at, image, raw, pitch);
    } else if (!map->transposed) {
        read_runs(*map, at, image, raw, pitch);
    } else {
        _Alignas(64) uint32_t columns[MAX_VALUES];
        read_runs(*map, at, image, columns, map->length);
        int size = sizeof *columns;
        isa->gather(raw, pitch,
                    &(smm_lines){(const char *)columns, size, map->length * size, size, map->length,
                                 map->lines});
    }
}

void smm_image_map_write(const smm_image_map *given, int part, uint32_t *image, const uint32_t *raw,
                         int pitch) {
    smm_image_map map = *given;
    const uint16_t *at = map.addresses + part * map.lines * map.length;
    uint32_t mask = (uint32_t)smm_mask(map.shape.bits);
    for (int line = 0; line < map.lines; line++, at += map.length)
        if (map.in_runs && map.shape.bits == 32)
            for (int i = 0; i < map.length; i += RUN)
                memcpy(image + at[i] / 32, raw + line * pitch + i, RUN * sizeof *raw);
        else if (map.in_runs)
            for (int i = 0; i < map.length; i += RUN)
                write_run(image + at[i] / 32, raw + line * pitch + i, at[i] % 32, mask);
        else if (map.shape.bits == 32)
            for (int i = 0; i < map.length; i++)
                image[at[i] / 32] = raw[line * pitch + i];
        else
            for (int i = 0; i < map.length; i++)
                smm_register_write(&map.shape, image + at[i] / 32, at[i] % 32,
                                   smm_load(raw, line * pitch + i, map.shape.bits == 64 ? 8 : 4));
}
