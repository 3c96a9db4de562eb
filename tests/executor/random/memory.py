"""Statements that load and store, without a race."""

from kinds import KINDS, U32, Kind
from writer import Kernel

OWN_BYTES = 64  # as in launch.h
MOVED = [KINDS[x] for x in ["u8", "i8", "u16", "i16", "u32", "u32", "u64", "u32x3", "u32x4"]]
QUAD = KINDS["u32x4"]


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
        # Before gfx942, LLVM 22 gives an array of variable length the whole wave's stack offset.
        may_grow = not w.target.is_among("gfx908 gfx90a")
        growth = f"{w.variable(U32)} % 40" if may_grow and w.chance(0.2) else 0
        w.say(f"_Alignas(16) u8 private[OWN_BYTES + {growth}];")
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
            w.say("FORGET;")
            load(w, space, "own")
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


def long_vector(w: Kernel) -> None:
    """Its index becomes a register's number."""
    kind, name = KINDS[w.random.choice(["u32", "u64"])], w.name("vector")
    first = w.random.choice(["group", "thread"])
    w.say(f"{kind}x16 {name} = AT(CONSTANT, {kind}x16, 4, &in->{kind}[{first}]) + 1;")
    w.say(f"{name}[{w.variable(U32)} % 16] = {w.variable(kind)};")
    w.let(kind, f"{name}[{w.variable(U32)} % 16]")


def constants(w: Kernel) -> None:
    """A table in the code object, and a wide read of the inputs."""
    kind, name = w.some_kind(), w.name("table")
    values = ", ".join(w.constant(kind) for _ in range(9))
    w.say(f"static const {kind} {name}[] = {{{values}}};")
    w.let(kind, f"{name}[{w.variable(U32)} % 9]")
    wide = f"u32x{w.random.choice([3, 4, 8, 16])}"
    read = f"AT(CONSTANT, {wide}, 4, &in->u32[{w.variable(U32)} % THREADS])"
    w.let(U32, f"__builtin_reduce_add({read})")
