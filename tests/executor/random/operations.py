"""Expressions that are defined for all operands, in the shapes that LLVM has instructions for.

A field in braces is filled once for each use of a template; writer.Fields lists them. Nothing here
shows a NaN's sign or payload, which IEEE 754 leaves open.
"""

import re

from kinds import FLOATS, INTEGERS, VECTORS, Kind

ANY_INTEGER = [
    *(f"{{a}} {x} {{b}}" for x in "+-*&|^"),
    *(f"{{a}} {x} ~{{b}}" for x in "&|^"),
    *(f"~({{a}} {x} {{b}})" for x in "&|^"),
    *(f"{{a}} {x} {{{count}}}" for x in ("<<", ">>") for count in "nk"),
    "-{a}",
    "~{a}",
    "{a} + {b} + {c}",
    "{a} * {b} + {c}",
    "{a} ^ {b} ^ {c}",
    "{a} | {b} | {c}",
    "({a} & {b}) | {c}",
    "({a} ^ {b}) + {c}",
    "({a} & {b}) | (~{a} & {c})",
    "({a} & {b}) | ({c} & ({a} | {b}))",
    "({a} << {n}) + {b}",
    "({a} << {small}) + {b}",
    "({a} << {k}) | {b}",
    "({a} + {b}) << {n}",
    "{a} {compared} {b} ? {c} : {d}",
    "{a} {compared} {constant} ? {c} : {d}",
    "MIN({a}, {b})",
    "MAX({a}, {b})",
    "MIN(MIN({a}, {b}), {c})",
    "MAX(MAX({a}, {b}), {c})",
    "MIN(MAX({a}, {b}), {c})",
    "MAX(MIN({a}, {b}), {c})",
    "MAX(MIN({a}, {b}), MIN(MAX({a}, {b}), {c}))",
    "MIN(MAX({a}, ({T})3), ({T})100)",
    "MAX({a}, {b}) - MIN({a}, {b}) + {c}",
    "EACH(add_sat, {a}, {b})",
    "EACH(sub_sat, {a}, {b})",
    "EACH(bitreverse, {a})",
    "EACH(popcount, {a}) + {b}",
    "EACH(fshl, {a}, {b}, {c})",
    "EACH(fshr, {a}, {b}, {c})",
    "EACH(fshl, {a}, {a}, {n})",
    "EACH(fshr, {a}, {b}, {k})",
]

SCALAR_INTEGER = [
    *(f"CHECKED({{T}}, {x}, {{a}}, {{b}})" for x in ("add", "sub", "mul")),
    # Of an input, as LLVM 22 takes a sign-extended numerator for a small one, even if unsigned.
    *(f"{{b}} == 0 || {{b}} == ({{T}})-1 ? {{c}} : {{input}} {x} {{b}}" for x in "/%"),
    "{a} / ({T})({small} * 7)",
    "{a} < 0 ? -{a} : {a}",
    "{a} - {b} < 0 ? {b} - {a} : {a} - {b}",
    "{a} + ({condition})",
    "{a} - {b} - ({condition})",
    "{condition} ? {a} : {b}",
    "({condition}) {logic} ({condition2})",
    "({condition}) {logic} !({condition2}) ? {a} : {b}",
    "({a} >> {n}) & 1 ? {b} : {c}",
    "({a} >> {k}) & 1 ? {b} : {c}",
    "{a} | ({T})1 << {n}",
    "{a} & ~(({T})1 << {k})",
    "((({T})1 << {n}) - 1) << {n2}",
    "({a} >> {n}) & ((({T})1 << {n2}) - 1)",
    "({a} >> {k}) & ((({T})1 << {k2}) - 1)",
    "({T})({a} << {k}) >> {k2}",
    "__builtin_clzg(({U}){a}, {bits})",
    "__builtin_ctzg(({U}){a}, {bits})",
    # For fewer than 32 bits, LLVM 22 gives this one the count in a whole register.
    "__builtin_clzg(({U}){a}, {bits} < 32 ? 0 : -1)",
    "__builtin_ctzg(({U}){a}, -1)",
    "__builtin_popcountg(({U})~{a})",
    *(f"{{{x}}}" for x in INTEGERS),
    *(f"({x}){{a}}" for x in INTEGERS[:6]),
    "{a} * ({T}){constant} + {b}",
]

ANY_FLOAT = [
    *(f"{{a}} {x} {{b}}" for x in "+-*/+*"),
    "-{a}",
    "ABS({a})",
    "({T})({a} * {b}) + {c}",
    "({T})1 / {a}",
    "{a} {compared} {b} ? {c} : {d}",
    *(f"EACH({x}, {{a}})" for x in ("sqrt", "floor", "ceil", "trunc", "roundeven", "round")),
    "EACH(copysign, {a}, {input})",
    *(f"{x}({{a}}, {{b}})" for x in ("MINNUM", "MAXNUM", "MINIMUM", "MAXIMUM")),
    # LLVM 22 makes v_min3 of these without quieting its operands, which it does for v_min.
    *(
        f"{outer}({inner}(QUIET({{a}}), QUIET({{b}})), QUIET({{c}}))"
        for pair in (("MINNUM", "MAXNUM"), ("MINIMUM", "MAXIMUM"))
        for outer in pair
        for inner in pair
    ),
    "MINNUM(MAXNUM(({T})({a} * {b}), ({T})0), ({T})1)",
    "MINNUM(MAXNUM(({T})({a} + {b}), ({T})-2), ({T})4)",
]

# LLVM computes bf16's fma in f32, and so rounds twice.
FUSED = ["FMA({a}, {b}, {c})"] * 3 + [
    "FMA({a}, {constant}, {b})",
    "FMA({a}, {b}, {constant})",
    "FMA({a}, {b}, -({T})({a} * {b}))",
    "MINNUM(MAXNUM(FMA({a}, {b}, {c}), ({T})0), ({T})1)",
]

SCALAR_FLOAT = [
    "{condition} ? {a} : {b}",
    "{condition} ? {a} : {b}",
    *(f"{{{x}}}" for x in FLOATS + INTEGERS[:6]),
]

VECTOR = [
    "({T}){{{elements}}}",
    "__builtin_shufflevector({a}, {b}, {shuffle})",
    "{condition} ? {a} : {b}",
    "({{ {T} t = {a}; t[{u32} % {length}] = {element}; t; }})",
]

# What is particular to one type.
SPECIAL = {
    "u16": ["__builtin_bswap16({a})", "({a} & 0xff00) | ({b} >> 8)"],
    "u32": [
        "__builtin_bswap32({a})",
        "(u64){a} * {b} >> 32",
        "({a} & 0xffffff) * ({b} & 0xffffff)",
        "({a} & 0xffffff) * ({b} & 0xffffff) + {c}",
        "(u64)({a} & 0xffffff) * ({b} >> 8) >> 32",
        "({a} >> 9) / ({b} >> 12 | 1)",
        "(u32){u16} * {u16_2} + {a}",
        "({a} & 0xffff) | {b} << 16",
        "({a} & 0xffff) | ({b} & 0xffff0000)",
        "({a} & 0xff00ff00) | ({b} >> 8 & 0xff) | ({b} << 16 & 0xff0000)",
        "(((u64){a} << 32) | {b}) >> ({c} & 31)",
        "{a} + " + " + ".join(f"(u32){{u8x4}}.{x} * {{u8x4_2}}.{x}" for x in "xyzw"),
        "{a} + (u32){u16x2}.x * {u16x2_2}.x + (u32){u16x2}.y * {u16x2_2}.y",
        "AS(u32, {u16x2})",
        "AS(u32, {u8x4})",
        "{f32} != {f32} ? 0 : AS(u32, {f32})",
        *(f"__builtin_isfpclass({{{x}}}, {{classes}})" for x in FLOATS),
    ],
    "i32": [
        "(i64){a} * {b} >> 32",
        "({a} << 8 >> 8) * ({b} >> 8)",
        "({a} << 8 >> 8) * ({b} >> 8) + {c}",
        "(i64)({a} << 8 >> 8) * ({b} >> 8) >> 32",
        # Never by -1: LLVM 22 cuts the quotient to the operands' width, where -2^22 / -1 overflows.
        "({a} >> 9) / (({b} >> 12 | 1) & ~2)",
        "(i32){i16} * {i16_2} + {a}",
        "__builtin_clrsb({a})",
        "{a} + " + " + ".join(f"{{i8x4}}.{x} * {{i8x4_2}}.{x}" for x in "xyzw"),
        "{a} + {i16x2}.x * {i16x2_2}.x + {i16x2}.y * {i16x2_2}.y",
        "ABS({f32}) < 1e9f ? (i32)EACH(floor, {f32}) : 0",
        *(
            f"({{{{ int e; __builtin_frexp{suffix}({{{x}}}, &e); "
            f"__builtin_isfinite({{{x}}}) ? e : 0; }}}})"
            for x, suffix in (("f32", "f"), ("f64", ""))
        ),
    ],
    "u64": [
        # With true16 at -O0, LLVM 22 copies only half of each word for __builtin_bswap64.
        "(u64)__builtin_bswap32({a}) << 32 | __builtin_bswap32({a} >> 32)",
        "(u64){u32} * {u32_2}",
        "(u64){u32} * {u32_2} + {a}",
        "(u128){a} * {b} >> 64",
        "{f64} != {f64} ? 0 : AS(u64, {f64})",
    ],
    "i64": ["(i64){i32} * {i32_2}", "(i64){i32} * {i32_2} + {a}", "(i128){a} * {b} >> 64"],
    "f16": [
        "__builtin_ldexpf16({a}, {i8} >> 2)",
        "__builtin_ldexpf16({a}, {i32})",
        "({{ int e; __builtin_frexpf16({a}, &e); }})",
        "FMA((f32){a}, 0.125f, (f32){b})",  # one rounding or two give the same
        "{i64}",
    ],
    "f32": [
        "__builtin_ldexpf({a}, {i8})",
        "__builtin_ldexpf({a}, {i32})",
        "({{ int e; __builtin_frexpf({a}, &e); }})",
        "FMA((f32){f16}, (f32){f16_2}, {a})",
        "FMA({a}, (f32){f16x2}.y, (f32){f16})",
        *(f"{{u32}} >> {shift} & 255" for shift in (0, 8, 16, 24)),
        "AS(f32, {u32})",
        "{u64}",
        "{i64}",
    ],
    "f64": [
        "__builtin_ldexp({a}, {i16} >> 4)",
        "__builtin_ldexp({a}, {i32})",
        "({{ int e; __builtin_frexp({a}, &e); }})",
        "AS(f64, {u64})",
        "{u64}",
        "{i64}",
    ],
    "u8x4": ["AS(u8x4, {u32})", "CONVERT(u8x4, MIN(MAX({i16x4}, (i16x4)0), (i16x4)255))"],
    "u16x2": ["AS(u16x2, {u32})", "CONVERT(u16x2, MIN({u32x2}, (u32x2)65535))"],
    "i16x2": ["ABS({a} | 1)", "CONVERT(i16x2, MIN(MAX({i32x2}, (i32x2)-32768), (i32x2)32767))"],
    "f16x2": [
        "(f16x2){{{f16}, (f16)FMA((f32){a}.x, 0.125f, (f32){b}.y)}}",
        "AS(f16x2, {u32})",
    ],
}


def truncations(to: Kind) -> list[str]:
    """C leaves a float's conversion undefined past the integer's range."""
    low, high = (-1, to.bits) if to.letters == "u" else (-(2.0 ** (to.bits - 1)), to.bits - 1)
    return [
        f"(f64){{{x}}} > {low} && (f64){{{x}}} < 0x1p{high} ? ({{T}}){{{x}}} : {{a}}"
        for x in FLOATS
    ]


def vector_conversions(to: Kind) -> list[str]:
    sources = [x for x in VECTORS if x.length == to.length and (to.is_float or not x.is_float)]
    if to.is_float and to.bits == 16:  # LLVM 22 for x86 crashes between vectors of f16 and bf16
        sources = [x for x in sources if not (x.is_float and x.bits == 16)]
    return [f"CONVERT({{T}}, {{{x}}})" for x in sources if x != to]


def rounded_twice(template: str) -> str:
    """LLVM narrows an f32 product by v_fma_mixlo_f16, in which a card rounds only once."""
    return re.sub(r"\{f32(x\d+)?\}", r"HELD(\g<0>)", template)


def templates(kind: Kind) -> list[str]:
    """All that give a value for this type."""
    found = SPECIAL.get(str(kind), []) + (ANY_FLOAT if kind.is_float else ANY_INTEGER)
    if kind.letters == "f":
        found += FUSED
    if kind.length > 1:
        found += VECTOR + vector_conversions(kind)
    else:
        found += SCALAR_FLOAT if kind.is_float else SCALAR_INTEGER + truncations(kind)
    return [rounded_twice(x) for x in found] if (kind.letters, kind.bits) == ("f", 16) else found
