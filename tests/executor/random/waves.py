"""Statements in which a wave's lanes see each other. ACROSS is in device.h and host.h."""

from kinds import U32
from writer import Kernel

# A function gives what the GPU is asked, and what the host computes for one lane.
Pair = tuple[str, str]


def reduction(w: Kernel) -> Pair:
    name, kind, fold = w.random.choice(
        [
            ("add", "u32", "a + b"),
            *(("min", kind, "MIN(a, b)") for kind in ("u32", "i32")),
            *(("max", kind, "MAX(a, b)") for kind in ("u32", "i32")),
            ("and", "b32", "a & b"),
            ("or", "b32", "a | b"),
            ("xor", "b32", "a ^ b"),
        ]
    )
    device = f"__builtin_amdgcn_wave_reduce_{name}_{kind}(x, 0)"
    return device, f"FOLD({kind.replace('b', 'u')}, {fold})"


def vote(w: Kernel) -> Pair:
    mask = f"(u64)__builtin_amdgcn_ballot_w{w.target.lanes}(x)"
    below = f"__builtin_amdgcn_mbcnt_hi({mask} >> 32, __builtin_amdgcn_mbcnt_lo({mask}, 5))"
    return w.random.choice(
        [
            (f"{mask} % 1000003", "ballot(w) % 1000003"),
            (below, "5 + __builtin_popcountg(ballot(w) & ((1ull << lane) - 1))"),
            ("__builtin_amdgcn_readfirstlane(x)", "FOLD(u32, a)"),
        ]
    )


def swizzle(w: Kernel) -> Pair:
    if w.chance(0.3):
        quad = w.random.getrandbits(8)
        pattern, source = 0x8000 | quad, f"lane & ~3 | {quad} >> lane % 4 * 2 & 3"
    else:
        keep, raised, flipped = (w.random.getrandbits(5) for _ in range(3))
        pattern = keep | raised << 5 | flipped << 10
        source = f"(lane & {32 | keep} | {raised}) ^ {flipped}"
    return f"__builtin_amdgcn_ds_swizzle(x, {pattern:#x})", f"lane_or(w, {source}, 0)"


def dpp_control(w: Kernel) -> tuple[int, str]:
    """A control, and the lane that it reads, or -1."""
    n, quad = w.random.randint(1, 15), w.random.getrandbits(8)
    controls = [
        (quad, f"lane & ~3 | {quad} >> lane % 4 * 2 & 3"),
        (0x100 + n, f"lane % 16 + {n} < 16 ? lane + {n} : -1"),
        (0x110 + n, f"lane % 16 >= {n} ? lane - {n} : -1"),
        (0x120 + n, f"lane & ~15 | (lane - {n}) % 16"),
        (0x140, "lane ^ 15"),
        (0x141, "lane ^ 7"),
    ]
    if w.target.arch != "gfx908":
        controls += [(0x150 + n, f"lane & ~15 | {n}")]
    if w.target.is_rdna:
        controls += [(0x160 + n, f"lane ^ {n}")]
    else:
        controls += [
            (0x130, "lane < 63 ? lane + 1 : -1"),
            (0x134, "(lane + 1) % 64"),
            (0x138, "lane - 1"),
            (0x13C, "(lane - 1) % 64"),
        ]
    return w.random.choice(controls)


def dpp(w: Kernel) -> Pair:
    """LLVM may fold the move into the operation that follows it."""
    control, source = dpp_control(w)
    rows, banks = (15 if w.chance(0.6) else w.random.getrandbits(4) for _ in range(2))
    zeroes, old = w.random.getrandbits(1), w.random.choice(["0u", w.variable(U32)])
    device = f"__builtin_amdgcn_update_dpp({old}, x, {control:#x}, {rows}, {banks}, {zeroes})"
    enabled = f"{rows} >> lane / 16 & {banks} >> lane / 4 % 4 & 1"
    host = f"({enabled} ? lane_or(w, {source}, {'0' if zeroes else old}) : {old})"
    then = w.random.choice(["{}", "{} + x", "x - {}", "{} ^ x", "MAX((u32){}, x)", "{} + x + item"])
    return then.format(device), then.format(host)


def permutation(w: Kernel) -> Pair:
    """These need every lane to be active."""
    index, lanes = w.variable(U32), w.target.lanes
    span = 32 if w.target.is_among("gfx11") else lanes  # its wave64 permutes each half by itself
    half = f"item % LANES & ~{span - 1}"
    pairs = [
        ("__builtin_amdgcn_readlane(x, group * 7 % LANES)", "w->x[group * 7 % LANES]"),
        ("write_lane(group, group * 5 % LANES, x)", "lane == group * 5 % LANES ? group : x"),
        (
            f"__builtin_amdgcn_ds_bpermute(({half} | {index} % {span}) * 4, x)",
            f"w->x[{half} | {index} % {span}]",
        ),
        ("__builtin_amdgcn_ds_permute((item % LANES ^ group) * 4, x)", "w->x[lane ^ group]"),
    ]
    if w.target.is_rdna:
        eight, sixteen = w.random.getrandbits(24), w.random.getrandbits(64)
        selects = f"{sixteen & 0xFFFFFFFF}u, {sixteen >> 32}u"
        within = f"lane & ~15 | {sixteen}ull >> lane % 16 * 4 & 15"
        pairs += [
            (
                f"__builtin_amdgcn_mov_dpp8(x, {eight})",
                f"w->x[lane & ~7 | {eight} >> lane % 8 * 3 & 7]",
            ),
            (f"__builtin_amdgcn_permlane16(0, x, {selects}, 0, 0)", f"w->x[{within}]"),
            (f"__builtin_amdgcn_permlanex16(0, x, {selects}, 0, 0)", f"w->x[({within}) ^ 16]"),
        ]
    if w.target.is_rdna and lanes == 64:
        pairs += [("__builtin_amdgcn_permlane64(x)", "w->x[lane ^ 32]")]
    if w.target.is_among("gfx12"):
        within = f"lane & ~15 | {index} % 16"
        pairs += [
            (f"__builtin_amdgcn_permlane16_var(0, x, {index}, 0, 0)", f"w->x[{within}]"),
            (f"__builtin_amdgcn_permlanex16_var(0, x, {index}, 0, 0)", f"w->x[({within}) ^ 16]"),
        ]
    if w.target.is_among("gfx95"):
        for n in (16, 32):
            swap = f"__builtin_amdgcn_permlane{n}_swap(x, ~x, 0, 0)"
            pairs += [
                (f"{swap}[0]", f"lane & {n} ? ~w->x[lane ^ {n}] : x"),
                (f"{swap}[1]", f"lane & {n} ? ~x : w->x[lane ^ {n}]"),
            ]
    return w.random.choice(pairs)


def across(w: Kernel) -> None:
    sort = w.random.choice([reduction, vote, swizzle, dpp, dpp, permutation, permutation])
    active = w.condition() if sort is not permutation and w.chance(0.5) else "true"
    value = w.variable(U32)
    if sort is vote and w.chance(0.7):  # of integers: LLVM 22's ballot takes a NaN for <>
        value = f"{value} < {w.variable(U32)}"
    device, host = sort(w)
    w.let(U32, f"ACROSS({active}, {value}, {device}, {host})")
