/* Most probes are a sketch: a few terms, each a product or c, at chosen distances below the
 * largest. A sketch is moved to where the formats can hold it, and drawn anew if they cannot. */
#include "probes.h"

#include <math.h>

enum {
    MAX_TERMS = 8,
    WIDEST_GRID = 52,    /* binades: a little more than any arithmetic keeps */
    FARTHEST_DROP = 110, /* likewise, for how far below a grid c may still count */
    TRIES = 50
};

typedef enum significand { ONE, ANY, ALL_ONES, ONE_AND_A_BIT, OPPOSITE } significand;

typedef struct term {
    int gap;
    significand bits; /* OPPOSITE cancels the term before */
    bool is_c, negative;
    bool is_inexact; /* an opposite that leaves a little */
} term;

typedef struct sketch {
    term terms[MAX_TERMS];
    int count;
    bool has_c;
    bool is_close; /* its products are neighbours */
} sketch;

typedef struct span {
    int least, most;
} span;

typedef struct prober {
    rng *r;
    const softmma_arithmetic *shape;
    vector_case *one;
    bool block_is_scaled[VECTOR_MAX_SCALES];
    bool taken[VECTOR_MAX_K];
    bool stays_close;
    int last; /* the place of the latest product */
} prober;

static int between(const prober *p, int least, int most) {
    return (int)rng_between(p->r, least, most);
}

static bool one_in(const prober *p, int n) {
    return between(p, 1, n) == 1;
}

static int scale_count(const softmma_arithmetic *shape) {
    return shape->scale ? shape->products / shape->scale_block : 0;
}

/* ---- Ranges of exponents ---- */

static span span_of(softmma_format format, bool with_subnormals) {
    const softmma_format_info *info = softmma_format_describe(format);
    double largest = softmma_decode(format, softmma_encode(format, INFINITY, SOFTMMA_SATURATE));
    return (span){1 - info->bias - (with_subnormals ? info->fraction_bits : 0), ilogb(largest)};
}

static span sum_of(span x, span y) {
    return (span){x.least + y.least, x.most + y.most};
}

static span overlap(span x, span y) {
    return (span){x.least > y.least ? x.least : y.least, x.most < y.most ? x.most : y.most};
}

static bool is_empty(span x) {
    return x.least > x.most;
}

static span factors_span(const softmma_arithmetic *shape, bool with_subnormals) {
    return sum_of(span_of(shape->a, with_subnormals), span_of(shape->b, with_subnormals));
}

static span products_span(const softmma_arithmetic *shape, bool with_subnormals) {
    span factors = factors_span(shape, with_subnormals);
    if (!shape->scale) return factors;
    span scale = span_of(shape->scale, with_subnormals);
    return sum_of(factors, sum_of(scale, scale));
}

/* An exponent in `first` that leaves the rest of `total` in `second`, or the nearest to that. */
static int share_of(const prober *p, int total, span first, span second) {
    span both = overlap(first, (span){total - second.most, total - second.least});
    if (!is_empty(both)) return between(p, both.least, both.most);
    return total - second.most > first.most ? first.most : first.least;
}

/* ---- Writing terms ---- */

static double draw_significand(const prober *p, significand bits, softmma_format format) {
    int fraction = softmma_format_describe(format)->fraction_bits;
    if (bits == ONE || !fraction) return 1;
    if (bits == ALL_ONES) return 2 - ldexp(1, -fraction);
    if (bits == ONE_AND_A_BIT) return 1 + ldexp(1, -between(p, 1, fraction));
    return 1 + ldexp((double)(rng_bits(p->r) >> (64 - fraction)), -fraction);
}

static uint64_t draw_value(const prober *p, softmma_format format, significand bits, int exponent,
                           bool negative) {
    double size = ldexp(draw_significand(p, bits, format), exponent);
    return softmma_encode(format, negative ? -size : size, SOFTMMA_SATURATE | SOFTMMA_TOWARD_ZERO);
}

static uint64_t negated(softmma_format format, uint64_t bits) {
    return softmma_encode(format, -softmma_decode(format, bits), 0);
}

/* Near the latest, at any scale of nearness, so as to fall in its part, its step or neither. */
static int take_place(prober *p) {
    int products = p->shape->products, reach = 2 << between(p, 0, ilogb(products));
    if (p->stays_close || one_in(p, 3)) reach = 2;
    int place = p->taken[p->last] ? (p->last ^ between(p, 1, reach - 1)) % products : p->last;
    for (int tries = 0; p->taken[place] && tries < products; tries++)
        place = (place + 1) % products;
    p->taken[place] = true;
    return p->last = place;
}

static double scales_at(const prober *p, int place) {
    const softmma_arithmetic *shape = p->shape;
    if (!shape->scale) return 1;
    int block = place / shape->scale_block;
    return softmma_decode(shape->scale, p->one->scale_a[block]) *
           softmma_decode(shape->scale, p->one->scale_b[block]);
}

/* The first product of a block chooses its scales. It keeps room below itself for later ones. */
static void choose_scales(prober *p, int place, int exponent, significand bits) {
    const softmma_arithmetic *shape = p->shape;
    int block = place / shape->scale_block;
    if (p->block_is_scaled[block]) return;
    p->block_is_scaled[block] = true;
    span each = span_of(shape->scale, one_in(p, 8)), factors = factors_span(shape, false);
    if (one_in(p, 2)) factors.least = factors.most;
    int both = share_of(p, exponent, sum_of(each, each), factors);
    int first = share_of(p, both, each, each);
    p->one->scale_a[block] = draw_value(p, shape->scale, bits, first, false);
    p->one->scale_b[block] = draw_value(p, shape->scale, bits, both - first, false);
}

static void put_product(prober *p, const term *t, int exponent) {
    const softmma_arithmetic *shape = p->shape;
    int place = take_place(p);
    if (shape->scale) choose_scales(p, place, exponent, t->bits);
    exponent -= ilogb(scales_at(p, place));
    bool subnormal = exponent < factors_span(shape, false).least || one_in(p, 12);
    int of_a = share_of(p, exponent, span_of(shape->a, subnormal), span_of(shape->b, subnormal));
    bool flipped = one_in(p, 2);
    p->one->a[place] = draw_value(p, shape->a, t->bits, of_a, t->negative != flipped);
    p->one->b[place] = draw_value(p, shape->b, t->bits, exponent - of_a, flipped);
}

static double product_at(const prober *p, int place) {
    return softmma_decode(p->shape->a, p->one->a[place]) *
           softmma_decode(p->shape->b, p->one->b[place]) * scales_at(p, place);
}

/* With one bit of its fraction changed. */
static uint64_t nudged(const prober *p, softmma_format format, uint64_t bits) {
    const softmma_format_info *info = softmma_format_describe(format);
    int below_exponent = info->bits - 1 - info->exponent_bits;
    return bits ^ (uint64_t)1 << (below_exponent - between(p, 1, info->fraction_bits));
}

static void put_opposite(prober *p, const term *t) {
    const softmma_arithmetic *shape = p->shape;
    vector_case *one = p->one;
    int from = p->last;
    if (t->is_c) {
        one->c = softmma_encode(shape->d, -product_at(p, from), SOFTMMA_SATURATE);
        if (t->is_inexact) one->c = nudged(p, shape->d, one->c);
        return;
    }
    int to = take_place(p);
    one->a[to] = negated(shape->a, one->a[from]);
    if (t->is_inexact) one->a[to] = nudged(p, shape->a, one->a[to]);
    one->b[to] = one->b[from];
    if (!shape->scale) return;
    one->scale_a[to / shape->scale_block] = one->scale_a[from / shape->scale_block];
    one->scale_b[to / shape->scale_block] = one->scale_b[from / shape->scale_block];
    p->block_is_scaled[to / shape->scale_block] = true;
}

/* ---- Sketches ---- */

/* A term of either sign, which is c one time in `c_odds` if c is free, and never if that is 0. */
static term *add(const prober *p, sketch *s, int gap, significand bits, int c_odds) {
    bool is_c = c_odds && !s->has_c && one_in(p, c_odds);
    s->has_c |= is_c;
    s->terms[s->count] = (term){.gap = gap, .bits = bits, .is_c = is_c, .negative = one_in(p, 2)};
    return &s->terms[s->count++];
}

static significand any_kind(const prober *p) {
    return one_in(p, 2) ? ANY : (significand)between(p, ONE, ONE_AND_A_BIT);
}

static void add_small_ones(const prober *p, sketch *s, int gap) {
    add(p, s, gap, any_kind(p), 3);
    for (int more = 0; more < 3 && one_in(p, 3); more++)
        add(p, s, one_in(p, 2) ? gap + between(p, 0, 2) : between(p, 0, gap), any_kind(p), 3);
}

static void add_cancelling_pair(const prober *p, sketch *s, int c_odds) {
    add(p, s, 0, one_in(p, 2) ? ONE : any_kind(p), 0);
    add(p, s, 0, OPPOSITE, c_odds);
}

static void sketch_alone(const prober *p, sketch *s) {
    add(p, s, 0, any_kind(p), 3);
}

static void sketch_gap(const prober *p, sketch *s) {
    add(p, s, 0, any_kind(p), 2);
    add_small_ones(p, s, between(p, 0, WIDEST_GRID));
}

/* A power of two less a little is a run of ones, which shows the little however few bits follow. */
static void sketch_borrow(const prober *p, sketch *s) {
    bool negative = add(p, s, 0, ONE, 4)->negative;
    add(p, s, between(p, 4, s->has_c ? WIDEST_GRID : 42), any_kind(p), 5)->negative = !negative;
    s->is_close = !one_in(p, 3);
}

/* What is left shows what was kept beside the pair. */
static void sketch_cancellation(const prober *p, sketch *s) {
    add_cancelling_pair(p, s, 3);
    add_small_ones(p, s, between(p, 0, WIDEST_GRID));
}

/* Whether a far smaller term breaks the tie shows bits that the result has no room for. */
static void sketch_tie(const prober *p, sketch *s) {
    int half = softmma_format_describe(p->shape->d)->fraction_bits + 1;
    bool is_c = add(p, s, 0, ONE, 2)->is_c;
    if (is_c) s->terms[0].bits = any_kind(p);
    add(p, s, half, ONE, 3);
    if (one_in(p, 12)) return;
    int gap = half + between(p, 1, one_in(p, 2) ? 12 : WIDEST_GRID - 2 - half % 48);
    const term *small = add(p, s, gap, any_kind(p), 2);

    /* Small terms that cancel exactly do not, once each is floored. */
    if (!small->is_c && one_in(p, 3))
        add(p, s, gap, OPPOSITE, 3)->is_inexact = one_in(p, 2);
    else if (one_in(p, 3))
        add(p, s, gap + between(p, 0, 1), any_kind(p), 3);
}

/* Large terms may leave what no product could be, such as a subnormal. */
static void sketch_remainder(const prober *p, sketch *s) {
    add(p, s, 0, any_kind(p), 0);
    add(p, s, 0, OPPOSITE, 2)->is_inexact = true;
}

/* The same at a result's least value, where only the finest grid stands in the way. */
static void sketch_neighbours(const prober *p, sketch *s) {
    add(p, s, 0, ONE, 6);
    add(p, s, between(p, 1, one_in(p, 2) ? 16 : WIDEST_GRID), any_kind(p), 0);
    s->is_close = true;
}

/* A negative c that is floored takes a unit however small it is, unless it is dropped. */
static void sketch_far_c(const prober *p, sketch *s) {
    if (one_in(p, 4))
        add(p, s, 0, ONE, 0);
    else
        add_cancelling_pair(p, s, 0);
    add(p, s, between(p, 4, one_in(p, 2) ? WIDEST_GRID : FARTHEST_DROP), ANY, 1)->negative =
        !one_in(p, 8);
}

/* Where the largest term may lie, for the formats to hold every term. */
static span room_for(const prober *p, const sketch *s, bool with_subnormals) {
    span products = products_span(p->shape, with_subnormals), room = {INT16_MIN, INT16_MAX};
    span c = span_of(p->shape->d, with_subnormals);
    for (const term *t = s->terms; t < s->terms + s->count; t++)
        room = overlap(room, sum_of(t->is_c ? c : products, (span){t->gap, t->gap}));
    return room;
}

typedef enum region { INSIDE, LOW, UNDERFLOW, LEAST, OVERFLOW, ANYWHERE } region;

static span region_for(const prober *p, const sketch *s, region where) {
    span normal = span_of(p->shape->d, false), all = span_of(p->shape->d, true);
    int gap = s->terms[s->count - 1].gap;
    if (where == OVERFLOW) return (span){normal.most - 1, normal.most + 2};
    if (where == LEAST || (where == UNDERFLOW && one_in(p, 3)))
        return (span){all.least - 1, all.least - !one_in(p, 3)};
    if (where == UNDERFLOW && one_in(p, 2)) return (span){normal.least - 1, normal.least + 2};
    if (where == UNDERFLOW) return (span){all.least - 2, normal.least + 1 + one_in(p, 2) * gap};
    if (where == LOW) return (span){all.least, overlap(room_for(p, s, false), normal).least + 12};
    if (where == ANYWHERE) return (span){all.least - WIDEST_GRID, all.most + WIDEST_GRID};

    /* High enough to be clear of any least unit, if that can be. */
    span inside = overlap(room_for(p, s, true), normal);
    if (inside.least < inside.most - 6 && !one_in(p, 4)) inside.least = inside.most - 6;
    return inside;
}

typedef void sketcher(const prober *p, sketch *s);

static void put_sketch(prober *p, sketcher *draw, region where) {
    sketch s;
    span room = {1, 0};
    for (int tries = 0; is_empty(room); tries++) {
        if (tries == TRIES / 2) where = INSIDE;
        if (tries == TRIES) draw = sketch_alone;
        s = (sketch){0};
        draw(p, &s);
        room = overlap(room_for(p, &s, where != INSIDE || one_in(p, 2)), region_for(p, &s, where));
    }
    int top = between(p, room.least, room.most);
    p->stays_close = s.is_close;
    for (const term *t = s.terms; t < s.terms + s.count; t++)
        if (t->bits == OPPOSITE)
            put_opposite(p, t);
        else if (t->is_c)
            p->one->c = draw_value(p, p->shape->d, t->bits, top - t->gap, t->negative);
        else
            put_product(p, t, top - t->gap);
}

/* ---- Probes of other kinds ---- */

/* Many products, whose carries need high bits while c takes them away or shows the low ones. */
static void put_crowd(prober *p) {
    const softmma_arithmetic *shape = p->shape;
    span room = overlap(products_span(shape, false), span_of(shape->d, false));
    int top = room.most - between(p, 0, room.most < 12 ? room.most : 12);
    if (one_in(p, 3)) top = between(p, room.least, one_in(p, 2) ? room.least + 4 : room.most);
    int spread = one_in(p, 2) ? between(p, 0, 3) : between(p, 0, WIDEST_GRID);
    int count = shape->products >> between(p, 0, ilogb(shape->products));
    bool negative = one_in(p, 2), mixed = one_in(p, 2);
    double sum = 0;
    for (int i = 0; i < count; i++) {
        term t = {.bits = ANY, .negative = mixed ? one_in(p, 2) : negative};
        put_product(p, &t, top - (one_in(p, 2) ? 0 : between(p, 0, spread)));
        sum += product_at(p, p->last);
    }
    p->one->c = one_in(p, 2)
                    ? softmma_encode(shape->d, -sum, SOFTMMA_SATURATE)
                    : draw_value(p, shape->d, ANY, top + between(p, -30, 30), one_in(p, 2));
}

/* Beyond the reach of any gap, c may still break a tie, give a zero its sign, or overflow. */
static void put_extreme_c(prober *p) {
    softmma_format d = p->shape->d;
    span all = span_of(d, true);
    int lot = between(p, 0, 7);
    bool negative = one_in(p, 2);
    p->one->c = lot == 0  ? draw_value(p, d, ALL_ONES, all.most, negative)
                : lot < 3 ? draw_value(p, d, ONE, all.least, negative)
                          : softmma_encode(d, -0.0, 0);
}

/* Zeros of one sign or of both, alone or around a value too small for the result. */
static void put_zeros(prober *p) {
    const softmma_arithmetic *shape = p->shape;
    bool mixed = one_in(p, 3);
    for (int k = 0; k < shape->products; k++) {
        bool negative = !mixed || one_in(p, 2), a_is_zero = one_in(p, 2);
        p->one->a[k] = softmma_encode(shape->a, a_is_zero ? 0 : negative ? -1 : 1, 0);
        p->one->b[k] = softmma_encode(shape->b, !a_is_zero ? 0 : negative ? -1 : 1, 0);
    }
    if (!one_in(p, 4)) put_extreme_c(p);
    if (one_in(p, 2)) put_sketch(p, sketch_alone, UNDERFLOW);
}

static uint64_t draw_special(const prober *p, softmma_format format) {
    const softmma_format_info *info = softmma_format_describe(format);
    uint64_t infinity = softmma_encode(format, one_in(p, 2) ? INFINITY : -INFINITY, 0);
    if (one_in(p, 2)) return infinity;
    if (info->bits <= 8) return softmma_encode(format, NAN, 0);
    return infinity | rng_bits(p->r) >> (65 - info->bits + info->exponent_bits);
}

/* Infinities and NaNs, which meet each other, zeros and subnormals. */
static void put_specials(prober *p) {
    const softmma_arithmetic *shape = p->shape;
    vector_case *one = p->one;
    if (one_in(p, 2)) one->c = draw_special(p, shape->d);
    for (int count = between(p, 0, 2); count > 0; count--) {
        int k = take_place(p), special = between(p, 1, 3);
        one->a[k] =
            special & 1 ? draw_special(p, shape->a) : input_draw(p->r, shape->a, INPUT_SUBNORMAL);
        one->b[k] =
            special & 2 ? draw_special(p, shape->b) : input_draw(p->r, shape->b, INPUT_SUBNORMAL);
    }
    if (shape->scale && one_in(p, 6))
        one->scale_b[between(p, 0, scale_count(shape) - 1)] = softmma_encode(shape->scale, NAN, 0);
}

/* A sum that passes the limit and comes back shows where the steps saturate. */
static void put_integers(prober *p) {
    const softmma_arithmetic *shape = p->shape;
    for (int count = between(p, 1, one_in(p, 2) ? 3 : shape->products); count > 0; count--) {
        int k = take_place(p);
        p->one->a[k] = input_draw(p->r, shape->a, INPUT_OVERFLOW);
        p->one->b[k] = input_draw(p->r, shape->b, INPUT_OVERFLOW);
    }
    int room = between(p, 0, 1 << between(p, 0, 12));
    p->one->c = (uint32_t)(one_in(p, 2) ? INT32_MAX - room : INT32_MIN + room);
}

/* Products that are zero, or that flushing would make so, count by their signs in some adders. */
static void put_background(prober *p) {
    const softmma_arithmetic *shape = p->shape;
    span tiny = span_of(shape->a, true);
    int odds = 1 << between(p, 0, 3);
    for (int k = 0; k < shape->products; k++) {
        if (p->taken[k] || !one_in(p, odds)) continue;
        bool is_zero = one_in(p, 2), negative = one_in(p, 2);
        p->one->a[k] = is_zero ? softmma_encode(shape->a, negative ? -0.0 : 0.0, 0)
                               : draw_value(p, shape->a, ONE, tiny.least, negative);
        p->one->b[k] = softmma_encode(shape->b, one_in(p, 2) ? -0.0 : 0.0, 0);
    }
}

/* A run of products from a random class, and a c from another. Being few, they seldom overflow. */
static void put_run(prober *p) {
    static const input_class kinds[] = {INPUT_WIDE,      INPUT_WIDE,         INPUT_TIES,
                                        INPUT_SUBNORMAL, INPUT_CANCELLATION, INPUT_RANDOM_BITS,
                                        INPUT_NORMAL,    INPUT_ZEROS};
    int products = p->shape->products, run = products >> between(p, 0, ilogb(products));
    class_draw(p->r, p->shape, kinds[between(p, 0, 6)], p->one);
    if (one_in(p, 2)) p->one->c = input_draw(p->r, p->shape->d, kinds[between(p, 0, 7)]);
    if (one_in(p, 2)) return;
    for (int k = 0; k < products; k++)
        if (k / run != p->last / run) p->one->a[k] = p->one->b[k] = 0;
}

static void put_floats(prober *p) {
    /* Their shares, and those of the four below, make 140. */
    static const struct {
        int share;
        sketcher *draw;
        region where;
    } sketches[] = {{3, sketch_alone, ANYWHERE},        {3, sketch_alone, UNDERFLOW},
                    {1, sketch_alone, OVERFLOW},        {10, sketch_gap, INSIDE},
                    {15, sketch_borrow, INSIDE},        {2, sketch_gap, LOW},
                    {4, sketch_gap, UNDERFLOW},         {1, sketch_gap, OVERFLOW},
                    {12, sketch_cancellation, INSIDE},  {2, sketch_cancellation, UNDERFLOW},
                    {1, sketch_cancellation, OVERFLOW}, {2, sketch_cancellation, ANYWHERE},
                    {2, sketch_remainder, LOW},         {2, sketch_remainder, UNDERFLOW},
                    {19, sketch_tie, INSIDE},           {3, sketch_tie, LOW},
                    {4, sketch_neighbours, LEAST},      {11, sketch_far_c, INSIDE}};
    int lot = between(p, 0, 139);
    for (size_t i = 0; i < sizeof sketches / sizeof *sketches; i++) {
        if ((lot -= sketches[i].share) >= 0) continue;
        put_sketch(p, sketches[i].draw, sketches[i].where);
        if (!p->one->c && one_in(p, 2)) put_extreme_c(p);
        if (one_in(p, 6)) put_background(p);
        return;
    }
    (lot < 2 ? put_zeros : lot < 5 ? put_specials : lot < 21 ? put_crowd : put_run)(p);
}

int64_t probes_for(const softmma_arithmetic *shape, int64_t cases) {
    bool is_simple = shape->d == SOFTMMA_I32 || shape->a == SOFTMMA_F32 || shape->a == SOFTMMA_F64;
    return cases * (is_simple ? 4 : 96);
}

void probe_draw(rng *r, const softmma_arithmetic *shape, vector_case *one) {
    *one = (vector_case){0};
    prober p = {.r = r, .shape = shape, .one = one};
    for (int s = 0; s < scale_count(shape); s++)
        one->scale_a[s] = one->scale_b[s] = softmma_encode(shape->scale, 1, 0);

    /* The first step meets c as it is, and no later one disturbs the last. */
    int end = between(&p, 0, 4);
    p.last = end < 2 ? 0 : end < 4 ? shape->products - 1 : between(&p, 0, shape->products - 1);
    (shape->d == SOFTMMA_I32 ? put_integers : put_floats)(&p);
}

void class_draw(rng *r, const softmma_arithmetic *shape, input_class kind, vector_case *one) {
    *one = (vector_case){.c = input_draw(r, shape->d, kind)};
    for (int k = 0; k < shape->products; k++) {
        one->a[k] = input_draw(r, shape->a, kind);
        one->b[k] = input_draw(r, shape->b, kind);
    }
    for (int s = 0; s < scale_count(shape); s++) {
        one->scale_a[s] = input_draw(r, shape->scale, kind);
        one->scale_b[s] = input_draw(r, shape->scale, kind);
    }
}
