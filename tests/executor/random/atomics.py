"""Atomics, in ways whose outcome does not depend on the threads' order."""

from kinds import KINDS, U32, Kind
from writer import Kernel

ORDER = "__ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE"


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
    names += ["uinc", "udec"] * 2 * (kind.letters == "u" and kind.bits >= 32)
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
