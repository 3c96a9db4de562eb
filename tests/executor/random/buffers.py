"""Statements that reach memory through a buffer's descriptor. Past its end, a load gives zero, and
a store or an atomic does nothing."""

from kinds import KINDS, U32, Kind
from writer import Kernel

RAW = [KINDS[x] for x in ("u8", "u16", "u32", "u32x2", "u32x3", "u32x4")]
UPDATES = {
    "swap": "x",
    "add": "old + x",
    "sub": "old - x",
    "and": "old & x",
    "or": "old | x",
    "xor": "old ^ x",
    "umin": "MIN(old, x)",
    "umax": "MAX(old, x)",
    "smin": "MIN(({S})old, ({S})x)",
    "smax": "MAX(({S})old, ({S})x)",
    "inc": "old >= x ? 0 : old + 1",
    "dec": "old == 0 || old > x ? x : old - 1",
}


def some_size(w: Kernel) -> int:
    """Each thread has 16 bytes, and the last few are outside."""
    return 16 * w.random.randint(100, 127)


def builtin(verb: str, kind: Kind) -> str:
    return f"__builtin_amdgcn_raw_buffer_{verb}_b{kind.bits * kind.length}"


def load(w: Kernel) -> None:
    kind, size = w.random.choice(RAW), some_size(w)
    offset = w.let(U32, f"{w.variable(U32)} % ITEMS * 16")
    device = f"{builtin('load', kind)}(BUFFER(in->u32, {size}), {offset}, 0, 0)"
    host = f"{offset} < {size} ? *({kind} *)((u8 *)in->u32 + {offset}) : ({kind})0"
    if kind.bits < 32 and w.chance(0.5):
        w.let(U32, f"({kind.signed})EITHER({device}, {host})")
    else:
        w.let(kind, f"EITHER({device}, {host})")


def store(w: Kernel) -> None:
    kind, size = w.random.choice(RAW), some_size(w)
    value, mine = w.variable(kind), f"*(GLOBAL {kind} *)(global + item * 16)"
    device = f"{builtin('store', kind)}({value}, BUFFER(global, {size}), item * 16, 0, 0)"
    w.say(f"{mine} = 7, barrier();")
    w.say(f"EITHER({device}, item * 16 < {size} ? {mine} = {value} : ({kind})0), barrier();")
    w.let(kind, mine)
    w.say("barrier();")


def atomic(w: Kernel) -> None:
    kind, size = KINDS[w.random.choice(["u32", "u64"])], some_size(w)
    name, update = w.random.choice(list(UPDATES.items()))
    value, mine = w.variable(kind), f"*(GLOBAL {kind} *)(global + item * 16)"
    device = f"BUFFER_ATOMIC({name}, {kind.bits}, {value}, BUFFER(global, {size}), item * 16)"
    updated = f"{mine} = {update.format(S=kind.signed)}"
    host = f"item * 16 < {size} ? ({{ {kind} old = {mine}, x = {value}; {updated}; old; }}) : 0"
    w.say(f"{mine} = {w.variable(kind)}, barrier();")
    w.let(kind, f"EITHER({device}, {host})")
    w.say("barrier();")
    w.let(kind, mine)
    w.say("barrier();")


def load_to_lds(w: Kernel) -> None:
    """A wave's lanes fill consecutive places. RDNA has no such load."""
    if w.target.is_rdna:
        load(w)
        return
    kind = KINDS[w.random.choice(["u32", "u32x4"]) if w.target.is_among("gfx95") else "u32"]
    index, size = w.let(U32, f"{w.variable(U32)} % ITEMS * 4"), some_size(w)
    to = f"shared + item / LANES * LANES * {kind.size}, {kind.size}"
    value = f"*({kind} *)&in->u32[{index}]"
    if w.chance(0.5):
        device = f"global_load_lds((GLOBAL u32 *)&in->u32[{index}], {to}, 0, 0)"
    else:
        device = f"raw_ptr_buffer_load_lds(BUFFER(in->u32, {size}), {to}, {index} * 4, 0, 0, 0)"
        value = f"{index} * 4 < {size} ? {value} : ({kind})0"
    places = f"((SHARED {kind} *)shared)"
    w.say(f"EITHER(__builtin_amdgcn_{device}, {places}[item] = {value}), barrier();")
    w.let(kind, f"{places}[{w.variable(U32)} % ITEMS]")
    w.say("barrier();")
