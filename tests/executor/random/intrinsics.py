"""Instructions that plain C does not reach, each beside its definition in C.

These definitions are a reading of AMD's manuals, and so prove less than operations.py does.
"""

from typing import NamedTuple

from kinds import KINDS
from writer import Kernel

ALL, CDNA, RDNA = "gfx", "gfx9", "gfx1"


class Intrinsic(NamedTuple):
    targets: str
    kind: str
    device: str  # with @ for __builtin_amdgcn_
    host: str


def assembly(instruction: str, result: str, *operands: str) -> str:
    """Operands are fields of a template."""
    listed = ", ".join(f'"v"({{{x}}})' for x in operands)
    return f'({{{{ {result} r; __asm__("{instruction}" : "=&v"(r) : {listed}); r; }}}})'


def integer_dots() -> list[Intrinsic]:
    found = []
    for bits, name in ((8, "dot4"), (4, "dot8")):
        for targets, call, signs in (
            (ALL, f"@u{name}({{a}}, {{b}}", (0, 0)),
            (CDNA, f"@s{name}({{a}}, {{b}}", (1, 1)),
            *(
                (RDNA, f"@sudot{name[-1]}({p}, {{a}}, {q}, {{b}}", (p, q))
                for p, q in ((0, 1), (1, 0), (1, 1))
            ),
        ):
            kind = "i32" if any(signs) else "u32"
            total = f"dot({{a}}, {signs[0]}, {{b}}, {signs[1]}, {bits}) + {{c}}"
            limits = "INT32_MIN, INT32_MAX" if any(signs) else "0, UINT32_MAX"
            found += [
                Intrinsic(targets, kind, call + ", {c}, 0)", total),
                Intrinsic(targets, kind, call + ", {c}, 1)", f"saturated({total}, {limits})"),
            ]
    return found


def saturating_conversions() -> list[Intrinsic]:
    return [
        Intrinsic(
            ALL,
            to,
            assembly(f"v_cvt_{to}_{source} %0, %1", to, source),
            f"saturated({{{source}}}, {limits})",
        )
        for source, bits in (("f16", 16), ("f32", 32), ("f64", 32))
        for to, limits in (
            (f"u{bits}", f"0, UINT{bits}_MAX"),
            (f"i{bits}", f"INT{bits}_MIN, INT{bits}_MAX"),
        )
    ]


def float_parts() -> list[Intrinsic]:
    """The fraction of a tiny negative number is the last float before 1."""
    return [
        x
        for kind, suffix, below_one in (("f16", "h", 11), ("f32", "f", 24), ("f64", "", 53))
        for x in (
            Intrinsic(
                ALL,
                kind,
                f"@fract{suffix}({{a}})",
                f"MINIMUM(({{T}})({{a}} - EACH(floor, {{a}})), ({{T}})(1 - 0x1p-{below_one}))",
            ),
            Intrinsic(
                ALL,
                kind,
                f"@frexp_exp{suffix}({{a}})",
                "({{ int e = 0; if (__builtin_isfinite({a})) __builtin_frexp({a}, &e); e; }})",
            ),
        )
    ]


def quads(count: int, masked: int, total: str) -> str:
    """Sums of differences at four successive bytes of a."""
    sums = (f"differences({{u64}} >> {8 * i}, {{u32}}, 8, {masked})" for i in range(count))
    return f"{{a}} + ({total}){{{{{', '.join(sums)}}}}}"


def pair(kind: str, element: str) -> str:
    """`element` has # for x or y."""
    return f"(({kind}){{{{{element.replace('#', 'x')}, {element.replace('#', 'y')}}}}})"


OFFSET, WIDTH = "({b} & 31)", "({c} & 31)"
FIELD = f"!{WIDTH} ? 0 : ({{T}})({{a}} >> {OFFSET} << (32 - {WIDTH})) >> (32 - {WIDTH})"
A, B, C = (f"MINNUM({{{x}}}, 1e30f)" for x in "abc")  # never NaNs

ROWS = [
    (ALL, "u32", "@sad_u8({a}, {b}, {c})", "differences({a}, {b}, 8, 0) + {c}"),
    (ALL, "u32", "@msad_u8({a}, {b}, {c})", "differences({a}, {b}, 8, 1) + {c}"),
    (ALL, "u32", "@sad_hi_u8({a}, {b}, {c})", "(differences({a}, {b}, 8, 0) << 16) + {c}"),
    (ALL, "u32", "@sad_u16({a}, {b}, {c})", "differences({a}, {b}, 16, 0) + {c}"),
    (ALL, "u16x4", "AS(u16x4, @qsad_pk_u16_u8({u64}, {u32}, AS(u64, {a})))", quads(4, 0, "u16x4")),
    (ALL, "u16x4", "AS(u16x4, @mqsad_pk_u16_u8({u64}, {u32}, AS(u64, {a})))", quads(4, 1, "u16x4")),
    (ALL, "u32x4", "@mqsad_u32_u8({u64}, {u32}, {a})", quads(4, 1, "u32x4")),
    (
        ALL,
        "u8x4",
        "AS(u8x4, @lerp(AS(u32, {a}), AS(u32, {b}), AS(u32, {c})))",
        "({a} >> 1) + ({b} >> 1) + ((({a} & 1) + ({b} & 1) + ({c} & 1)) >> 1)",
    ),
    (ALL, "u32", "@alignbyte({a}, {b}, {c} & 3)", "((u64){a} << 32 | {b}) >> 8 * ({c} & 3)"),
    (
        ALL,
        "u32",
        "@perm({a}, {b}, {c} & 0x0f1f0f8f)",
        "permuted((u64){a} << 32 | {b}, AS(u8x4, {c} & 0x0f1f0f8f))",
    ),
    (ALL, "u32", "@ubfe({a}, {b}, {c})", FIELD),
    (ALL, "i32", "@sbfe({a}, {b}, {c})", FIELD),
    *integer_dots(),
    *saturating_conversions(),
    *float_parts(),
    (
        CDNA,
        "i32",
        "@sdot2(AS(i16x2, {u32}), AS(i16x2, {u32_2}), {a}, 1)",
        "saturated(dot({u32}, 1, {u32_2}, 1, 16) + {a}, INT32_MIN, INT32_MAX)",
    ),
    (
        ALL,
        "f16x2",
        "AS(f16x2, @cvt_pkrtz({f32x2}.x, {f32x2}.y))",
        pair("f16x2", "toward_zero({f32x2}.#)"),
    ),
    (
        ALL,
        "i16x2",
        "@cvt_pk_i16({i32x2}.x, {i32x2}.y)",
        pair("i16x2", "saturated({i32x2}.#, -32768, 32767)"),
    ),
    (ALL, "u16x2", "@cvt_pk_u16({u32x2}.x, {u32x2}.y)", pair("u16x2", "MIN({u32x2}.#, 65535u)")),
    (
        ALL,
        "i16x2",
        "@cvt_pknorm_i16({f32x2}.x, {f32x2}.y)",
        pair("i16x2", "saturated(__builtin_rint({f32x2}.# * 32767.0), -32767, 32767)"),
    ),
    (
        ALL,
        "u16x2",
        "@cvt_pknorm_u16({f32x2}.x, {f32x2}.y)",
        pair("u16x2", "saturated(__builtin_rint({f32x2}.# * 65535.0), 0, 65535)"),
    ),
    (ALL, "f32", "@cvt_off_f32_i4({i32})", "({i32} << 28 >> 28) / 16.0"),
    (
        ALL,
        "f32",
        f"@fmed3f({A}, {B}, {C})",
        f"MAXNUM(MINNUM({A}, {B}), MINNUM(MAXNUM({A}, {B}), {C}))",
    ),
    (
        "gfx95",
        "u32",
        "@bitop3_b32({a}, {b}, {c}, {byte})",
        "BY_BIT(32, {byte} >> (({a} >> i & 1) * 4 + ({b} >> i & 1) * 2 + ({c} >> i & 1)))",
    ),
]
INTRINSICS = [Intrinsic(*row) for row in ROWS]


def intrinsic(w: Kernel) -> None:
    row = w.random.choice([x for x in INTRINSICS if w.target.is_among(x.targets)])
    template = f"EITHER(({row.device.replace('@', '__builtin_amdgcn_')}), ({row.host}))"
    w.let(KINDS[row.kind], w.fill(template, KINDS[row.kind]))


def in_other_mode(w: Kernel) -> None:
    """Rounds in any direction. Arithmetic may also flush its operands, its result, or both."""
    kind = source = w.random.choice(["f16", "f32", "f64"])
    name, operands, host = w.random.choice(
        [
            ("add", "%1, %3", "x + z"),
            ("add", "%1, -%3", "x - z"),
            ("mul", "%1, %2", "x * y"),
            ("fma", "%1, %2, %3", "FMA(x, y, z)"),
            ("cvt", "%1", "x"),
        ]
    )
    instruction, denormals = f"v_{name}_{kind}", w.random.choice([0, 1, 2, 3, 3])
    if kind == "f64" and name != "add":  # how cards flush just under its least normal is not known
        denormals |= 2
    if name == "cvt":
        kind, source = w.random.choice([("f16", "f32"), ("f32", "f64")])
        instruction, denormals = f"v_cvt_{kind}_{source}", 3
    mode = denormals * 0x50 | w.random.randrange(4) * 5
    a, b, c = (w.variable(KINDS[source]) for _ in range(3))
    text = f'"{instruction} %0, {operands}"'
    w.let(KINDS[kind], f"IN_MODE({mode:#x}, {kind}, {text}, {host}, {a}, {b}, {c})")
