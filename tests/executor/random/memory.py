"""Statements that load, store and update memory, without a race."""

from kinds import KINDS, U32, Kind
from writer import Kernel

OWN_BYTES = 64  # as in launch.h
MOVED = [KINDS[x] for x in ["u8", "i8", "u16", "i16", "u32", "u32", "u64", "u32x3", "u32x4"]]
QUAD = KINDS["u32x4"]
ORDER = "__ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE"


def place(w: Kernel, space: str, base: str, kind: Kind) -> str:
    """Somewhere in the OWN_BYTES at `base`, aligned or not."""
    alignment = w.random.choice([kind.size] * 3 + [min(4, kind.size), 1])
    places = (OWN_BYTES - kind.size) // alignment + 1
    fixed = w.random.randrange(places)
    offset = f"{fixed * alignment}"
    if w.chance(0.7):
        offset = f"({w.variable(U32)} & {places - 1 - fixed}) * {alignment} + {offset}"
    return f"AT({space}, {kind}, {alignment}, {base} + {offset})"


def load(w: Kernel, space: str, base: str) -> None:
    kind = w.random.choice(MOVED)
    value = place(w, space, base, kind)
    if kind.bits <= 16 and w.chance(0.6):  # into half of a register
        pair, half = KINDS["u16x2"], w.random.choice("xy")
        w.let(pair, f"({{ u16x2 t = {w.variable(pair)}; t.{half} = {value}; t; }})")
    else:
        w.let(U32 if kind.bits < 32 else kind, value)


def store(w: Kernel, space: str, base: str) -> None:
    kind = w.random.choice(MOVED)
    value = (
        w.variable(kind) if kind.bits > 16 else f"{w.variable(U32)} >> {w.random.choice([0, 16])}"
    )
    guard = f"if ({w.condition()}) " if w.chance(0.2) else ""
    if kind.length == 3:  # whose fourth element may or may not be written
        to = f"({space} u32 *)({base} + 16)"
        w.say(f"{guard}{{ {kind} t = {value}; __builtin_memcpy({to}, &t, 12); }}")
    else:
        w.say(f"{guard}{place(w, space, base, kind)} = {value};")


def own_bytes(w: Kernel) -> None:
    """A thread works on bytes of its own. If others can reach them, it then reads another's."""
    with w.block():
        w.say("_Alignas(16) u8 private[OWN_BYTES];")
        mine = "item * OWN_BYTES"
        either = f"{w.variable(U32)} & 1 ? (u8 *)shared + {mine} : (u8 *)global + {mine}"
        space, start, is_public = w.random.choice(
            [
                ("GENERIC", "private", False),
                ("SHARED", f"shared + {mine}", True),
                ("GLOBAL", f"global + {mine}", True),
                ("GENERIC", f"disguised({w.variable(U32)} & 2 ? private : {either})", False),
            ]
        )
        w.say(f"{space} u8 *const own = {start};")
        for i in range(OWN_BYTES // QUAD.size):
            w.say(f"(({space} u32x4 *)own)[{i}] = {w.input(QUAD)} * {2 * i + 1};")
        for _ in range(3):
            store(w, space, "own")
            load(w, space, "own")
        if is_public:
            w.say("barrier();")
            w.say(
                f"{space} u8 *const other = own - {mine} + {w.variable(U32)} % ITEMS * OWN_BYTES;"
            )
            load(w, space, "other")
            load(w, space, "other")
        else:
            w.let(QUAD, " ^ ".join(f"((u32x4 *)own)[{i}]" for i in range(4)))
    w.say("barrier();")


def shared_rows(w: Kernel) -> None:
    """Accesses at fixed distances, which LLVM joins in pairs."""
    kind = KINDS[w.random.choice(["u32", "u64"])]
    row, near = f"((SHARED {kind} *)shared)", w.chance(0.5)
    first, step = ("item * 4", 2) if near else ("item", 128 * w.random.randint(1, 7))
    w.say(f"{row}[{first}] = {w.variable(kind)}, {row}[{first} + {step}] = {w.variable(kind)};")
    w.say("barrier();")
    other = first.replace("item", f"(item + {w.variable(U32)}) % ITEMS")
    w.let(kind, f"{row}[{other}] - 3 * {row}[{other} + {step}]")
    w.say("barrier();")


def private_array(w: Kernel) -> None:
    """A short one stays in registers, which are then indexed."""
    kind, name = w.some_kind(), w.name("array")
    length = w.random.choice([4, 8, 16, 16, 32, 50])
    w.say(f"{kind} {name}[] = {{{', '.join(w.variable(kind) for _ in range(length))}}};")
    w.say(f"{name}[{w.variable(U32)} % {length}] = {w.operand(kind)};")
    w.let(kind, f"{name}[{w.variable(U32)} % {length}]")


def constants(w: Kernel) -> None:
    """A table in the code object, and a wide read of the inputs."""
    kind, name = w.some_kind(), w.name("table")
    values = ", ".join(w.constant(kind) for _ in range(9))
    w.say(f"static const {kind} {name}[] = {{{values}}};")
    w.let(kind, f"{name}[{w.variable(U32)} % 9]")
    wide = f"u32x{w.random.choice([3, 4, 8, 16])}"
    read = f"AT(CONSTANT, {wide}, 4, &in->u32[{w.variable(U32)} % THREADS])"
    w.let(U32, f"__builtin_reduce_add({read})")


def buffer(w: Kernel) -> None:
    """Past a buffer's end, a load gives zero and a store does nothing."""
    kind = w.random.choice([x for x in MOVED if x.letters == "u"])
    raw = "u32x2" if kind.bits == 64 else kind
    width, size = f"b{kind.bits * kind.length}", 16 * w.random.randint(100, 127)
    offset = w.let(U32, f"{w.variable(U32)} % ITEMS * 16")
    get = f"__builtin_amdgcn_raw_buffer_load_{width}(BUFFER(in->u32, {size}), {offset}, 0, 0)"
    there = f"*({raw} *)((u8 *)in->u32 + {offset})"
    w.let(KINDS[str(raw)], f"EITHER({get}, {offset} < {size} ? {there} : ({raw})0)")

    value, mine = w.variable(KINDS[str(raw)]), f"*(GLOBAL {raw} *)(global + item * 16)"
    where = f"BUFFER(global, {size}), item * 16, 0, 0"
    put = f"__builtin_amdgcn_raw_buffer_store_{width}({value}, {where})"
    w.say(f"{mine} = 7, barrier();")
    w.say(f"EITHER({put}, item * 16 < {size} ? {mine} = {value} : ({raw})0), barrier();")
    w.let(KINDS[str(raw)], mine)
    w.say("barrier();")


def float_update(w: Kernel, kind: Kind, space: str) -> tuple[str, str]:
    """The numbers are small and whole, so that a sum is exact in any order."""
    start, x = (f"({kind})(i32)({w.variable(U32)} % 3 + {n})" for n in (1, -4))
    if kind.length == 1:
        name = w.random.choice(["add", "add", "min", "max"])
        return start, f"__scoped_atomic_fetch_{name}(cell, {x}, {ORDER})"
    memory = {"SHARED": "ds", "GLOBAL": "global", "GENERIC": "flat"}[space]
    raw = "f16x2" if kind.letters == "f" else "i16x2"
    x = f"(({kind}){{1, -1}} * {x})"
    builtin = f"__builtin_amdgcn_{memory}_atomic_fadd_v2{kind.element}"
    device = f"AS({kind}, {builtin}(({space} {raw} *)cell, AS({raw}, {x})))"
    return start, f"EITHER({device}, ({{ {kind} old = *cell; *cell = old + {x}; old; }}))"


def integer_update(w: Kernel, kind: Kind, is_alone: bool) -> tuple[str, str]:
    start, x = w.variable(kind), w.variable(kind)
    names = ["add", "sub", "and", "or", "xor", "min", "max", "min", "max", "multiply"]
    names += ["uinc", "udec"] * (kind.letters == "u" and kind.bits >= 32)
    names += ["exchange", "compare", "nand"] * is_alone
    swap = f"__scoped_atomic_compare_exchange_n(cell, &old, {{}}, 0, __ATOMIC_RELAXED, {ORDER})"
    match name := w.random.choice(names):
        case "exchange":
            update = f"__scoped_atomic_exchange_n(cell, {x}, {ORDER})"
        case "compare":
            update = f"({{ {kind} old = {start} ^ (item & 1); {swap.format(x)}; old; }})"
        case "multiply":
            update = f"({{ {kind} old = 0; while (!{swap.format(f'old * ({x} | 1)')}); old; }})"
        case "uinc" | "udec":  # which commute if all have one limit
            update = f"__scoped_atomic_fetch_{name}(cell, {x if is_alone else 11}, {ORDER})"
        case _:
            update = f"__scoped_atomic_fetch_{name}(cell, {x}, {ORDER})"
    return start, update


def atomic(w: Kernel) -> None:
    """On a cell that many threads update, or on a thread's own, whose old value is then known."""
    names = ["u32", "i32", "u64", "i64"] * 3 + ["u8", "i16", "f32", "f32", "f64", "f64"]
    if w.target.is_among("gfx94 gfx95 gfx12"):
        names += ["f16x2", "bf16x2"]
    kind = KINDS[w.random.choice(names)]
    space, cells = w.random.choice(
        [
            ("SHARED", "shared"),
            ("GLOBAL", "global"),
            ("GENERIC", "disguised(group & 1 ? (u8 *)shared : (u8 *)global)"),
        ]
    )
    is_alone = w.chance(0.5)
    start, update = (
        float_update(w, kind, space) if kind.is_float else integer_update(w, kind, is_alone)
    )
    chosen = w.random.choice(["group", f"(item + {w.variable(U32)} % 2)"]) + " % 16"
    if kind.length > 1:  # bf16 counts exactly only to 256
        chosen = "item / 8"
    with w.block():
        w.say(f"{space} {kind} *const cells = ({space} {kind} *){cells};")
        w.say(f"{space} {kind} *const cell = cells + {'item' if is_alone else chosen};")
        w.say(f"cells[item] = {start}, barrier();")
        with w.block(f"if ({w.condition()})" if w.chance(0.3) else ""):
            if is_alone:
                w.let(kind, update)
            else:
                w.say(f"(void){update};")
        w.say("barrier();")
        w.let(kind, "cells[item]")
        w.say("barrier();")
