"""Seeded products for `identify` to judge: right ones in many orders, and ones with a bug."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import softmma
from softmma.testing import assert_matches

Matrix = NDArray[np.float64]
T = TypeVar("T")

# Significant bits, the least normal exponent, and the largest value.
FORMATS = {
    "f32": (24, -126, 3e38),
    "xf32": (11, -126, 3e38),
    "f16": (11, -14, 65504),
    "bf16": (8, -126, 3e38),
    "e4m3": (4, -6, 448),
    "e5m2": (3, -14, 57344),
    "e4m3_fnuz": (4, -7, 240),
}


def rounded(x: Matrix, format: str, rounding: str = "even") -> Matrix:
    bits, least, _ = FORMATS[format]
    unit = np.ldexp(1.0, np.maximum(np.frexp(x)[1], least + 1) - bits)
    units = x / unit
    if rounding == "away":
        units = np.trunc(units + np.copysign(0.5, units))
    return np.asarray((np.rint(units) if rounding == "even" else np.trunc(units)) * unit)


def pick(rng: Generator, *choices: T) -> T:
    return choices[rng.integers(len(choices))]


def spread(rng: Generator, least: float, most: float) -> float:
    """Evenly in the logarithm."""
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))


# ---- Inputs ----

Shape = tuple[int, int]
VALUES: dict[str, Callable[[Generator, Shape], Any]] = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "weights": lambda rng, shape: rng.standard_normal(shape) / 32,
    "uniform": lambda rng, shape: rng.uniform(-1, 1, shape),
    "positive": lambda rng, shape: rng.random(shape),
    "offset": lambda rng, shape: 1 + rng.standard_normal(shape) / 4,
    "relu": lambda rng, shape: np.maximum(rng.standard_normal(shape), 0),
    "heavy": lambda rng, shape: rng.standard_t(2.5, shape),
    "lognormal": lambda rng, shape: rng.lognormal(-1, 1.2, shape),
    "wide": lambda rng, shape: rng.standard_normal(shape) * 2 ** rng.uniform(-10, 3, shape),
    "rows": lambda rng, shape: rng.standard_normal(shape) * 2 ** rng.uniform(-9, 3, (shape[0], 1)),
    "channels": lambda rng, shape: rng.standard_normal(shape) * rng.lognormal(-1, 1.2, shape[1]),
    "sparse": lambda rng, shape: rng.standard_normal(shape) * (rng.random(shape) < 0.1),
    "integers": lambda rng, shape: rng.integers(-4, 5, shape) * 1.0,
    "counts": lambda rng, shape: rng.integers(0, 4, shape) * 1.0,
    "softmax": lambda rng, shape: (x := rng.lognormal(0, 2, shape)) / x.sum(1, keepdims=True),
    "low rank": lambda rng, shape: rng.normal(0, 0.7, (shape[0], 2))
    @ rng.normal(0, 1, (2, shape[1])),
}


def draw_shape(rng: Generator) -> tuple[int, int, int]:
    """One in eight has a side of under 8."""
    m, n, k = (spread(rng, 8, 160), spread(rng, 8, 160), spread(rng, 16, 6000))
    sizes = [round(x) if rng.random() < 0.3 else 1 << round(np.log2(x)) for x in (m, n, k)]
    if rng.random() < 1 / 8:
        sizes[rng.integers(2)] = int(rng.integers(1, 8))
    return sizes[0], sizes[1], sizes[2]


# ---- Right products ----


@dataclass
class Kernel:
    """Few of these orders are ones that `identify` searches."""

    method: str
    arch: str
    inputs: str
    rounding: str
    accumulator: str
    output: str
    step: int
    chains: int
    order: NDArray[np.int64]

    def __str__(self) -> str:
        types = f"{self.inputs} ({self.rounding}) > {self.accumulator} > {self.output}"
        return f"{self.method} {self.step}/{self.chains} {self.arch} {types}"

    def emulate(self, a: Matrix, b: Matrix, **options: Any) -> Matrix:
        if self.accumulator != "f32":
            options["accumulator"] = self.accumulator
        return np.asarray(softmma.matmul(a, b, self.arch, type=self.inputs, **options), float)

    def steps(self, a: Matrix, b: Matrix) -> list[Matrix]:
        return [a[:, k : k + self.step] @ b[k : k + self.step] for k in range(0, len(b), self.step)]

    def chain(self, parts: list[Matrix]) -> Matrix:
        total = np.zeros_like(parts[0])
        for part in parts:
            total = rounded(total + part, self.accumulator)
        return total

    def tree(self, parts: list[Matrix]) -> Matrix:
        if len(parts) == 1:
            return rounded(parts[0], self.accumulator)
        half = len(parts) // 2
        return rounded(self.tree(parts[:half]) + self.tree(parts[half:]), self.accumulator)

    def sums(self, a: Matrix, b: Matrix) -> Matrix:
        """Before they are rounded to the output's type."""
        a, b = (rounded(x, self.inputs, self.rounding) for x in (a, b))
        if self.method == "staggered":
            starts = [(row, row // 16 * 32 + 32) for row in range(0, len(a), 16)]
            return np.vstack(
                [self.emulate(np.roll(a[i : i + 16], -k, 1), np.roll(b, -k, 0)) for i, k in starts]
            )
        a, b = a[:, self.order], b[self.order]
        if self.method == "blas":
            return np.asarray(a.astype(np.float32) @ b.astype(np.float32), float)
        if self.method == "pairwise":
            return self.tree(self.steps(a, b))
        if self.method == "loop":
            parts = self.steps(a, b)
            count = min(self.chains, len(parts))
            return self.chain([self.chain(parts[i::count]) for i in range(count)])
        return self.emulate(a, b, split_k=self.chains if len(b) >= 64 * self.chains else 0)


def can_run(arch: str, inputs: str, accumulator: str) -> bool:
    try:
        narrow = None if accumulator == "f32" else accumulator
        softmma.default_instruction(arch, inputs, accumulator=narrow)
    except softmma.UnsupportedError:
        return False
    return True


def draw_kernel(rng: Generator, k: int) -> Kernel:
    fp8 = pick(rng, "e4m3", "e5m2", "e4m3_fnuz")
    inputs = pick(rng, "f16", "f16", "bf16", "bf16", "bf16", "xf32", "f32", fp8)
    is_narrow = inputs in ("f16", "bf16") and rng.random() < 0.4
    accumulator = inputs if is_narrow else "f32"
    sixteen = inputs if inputs in ("f16", "bf16") else pick(rng, "f16", "bf16")
    archs = [x.name for x in softmma.architectures() if can_run(x.name, inputs, accumulator)]
    orders = rng.permutation(k), rng.permutation(k), np.arange(k)[::-1]
    return Kernel(
        method=pick(
            rng,
            "permuted",
            "permuted",
            "staggered",
            "pairwise",
            "loop",
            "loop" if is_narrow else "blas",
        ),
        arch=pick(rng, *archs),
        inputs=inputs,
        rounding=pick(rng, "even", "cut", "away") if inputs == "xf32" else "even",
        accumulator=accumulator,
        output=accumulator if is_narrow else pick(rng, "f32", sixteen),
        step=max(pick(rng, 1, 4, 8, 16, 16, 32, 64), 1 + k // 1500),
        chains=pick(rng, 1, 1, 1, 2, 3, 4, 8),
        order=pick(rng, *orders),
    )


@dataclass
class Product:
    a: Matrix
    b: Matrix
    c: Matrix | None
    kernel: Kernel
    values: str

    def __str__(self) -> str:
        shape = f"{len(self.a)}x{self.b.shape[1]}x{len(self.b)}"
        return f"{shape} {self.values}{'' if self.c is None else ' +C'}, {self.kernel}"

    def store(self, sums: Matrix) -> Matrix:
        return rounded(sums if self.c is None else sums + self.c, self.kernel.output)

    def right(self) -> Matrix:
        return self.store(self.kernel.sums(self.a, self.b))

    def error_of(self, d: Matrix) -> float:
        """The root mean square, against the product in f64."""
        exact = self.a @ self.b + (0 if self.c is None else self.c)
        return float(np.sqrt(np.mean((d - exact) ** 2)))


def draw_product(rng: Generator) -> Product:
    """Its sums stay well within f16's range."""
    while True:
        m, n, k = draw_shape(rng)
        kernel = draw_kernel(rng, k)
        left = pick(rng, "normal", "normal", "positive", *VALUES)
        right = pick(rng, left, left, "normal", "weights")
        largest = FORMATS[kernel.inputs][2]
        a = np.clip(VALUES[left](rng, (m, k)), -largest, largest)
        b = np.clip(VALUES[right](rng, (n, k)).T, -largest, largest)
        # Kernels for tf32, and a few others, round their own inputs.
        saved = "f32" if kernel.inputs == "xf32" or rng.random() < 0.1 else kernel.inputs
        a, b = rounded(a, saved), rounded(b, saved)
        c = rounded(rng.normal(0, np.std(a @ b), (m, n)), kernel.output)
        if 0 < (np.abs(a) @ np.abs(b)).max() < 20000:
            return Product(a, b, c if rng.random() < 0.1 else None, kernel, f"{left}*{right}")


# ---- Bugs ----


def draw_run(rng: Generator, size: int, lengths: tuple[int, ...]) -> slice:
    length = min(pick(rng, *lengths), max(size // 2, 1))
    first = rng.integers(size // length) * length
    return slice(first, first + length)


def spoil_operands(rng: Generator, bug: str, a: Matrix, b: Matrix) -> None:
    if rng.random() < 0.5:
        a, b = b.T, a.T
    k = len(b)
    run = draw_run(rng, k, (1, 1, 2, 4, 8, 16, 32, 64))
    if bug == "skipped k":
        a[:, run] = 0
    elif bug == "missing tail":
        a[:, k - (run.stop - run.start) :] = 0
    elif bug == "k skipped in each tile":
        a[:, pick(rng, 0, 7, 15) :: pick(rng, 16, 32, 128)] = 0
    elif bug == "scattered k skipped":
        a[:, rng.choice(k, 4)] = 0
    elif bug in ("doubled k", "negated k"):
        a[:, run] *= 2 if bug == "doubled k" else -1
    elif bug == "swapped k":
        pair = rng.choice(k, 2, replace=False)
        a[:, pair] = a[:, pair[::-1]]
    elif bug == "stale tile of k":
        a[:, run] = np.roll(a, run.stop - run.start, 1)[:, run]
    elif bug == "shuffled tile of k":
        a[:, run] = rng.permutation(a[:, run], 1)
    elif bug == "lost fragment":
        a[draw_run(rng, len(a), (1, 4, 16)), run] = 0


def spoil_sums(rng: Generator, bug: str, p: Product, size: float) -> Matrix:
    """`size` is how large the bug is, where that is free."""
    d = p.kernel.sums(p.a, p.b)
    m, n = d.shape
    share = pick(rng, -1, 1) * min(size / (np.sqrt(np.mean(d**2)) + 1e-30), 0.9)
    line = pick(rng, (m, 1), (1, n))
    tile = draw_run(rng, m, (1, 4, 16, 32, 64)), draw_run(rng, n, (1, 8, 16, 32, 64))
    if bug == "factor":
        d *= pick(rng, 1 + share, 1 + share, 1 + share, -1, 0.5, len(p.b) ** -0.5)
    elif bug == "factor per line":
        d *= 1 + share * rng.standard_normal(line)
    elif bug == "constant":
        d += pick(rng, -size, size)
    elif bug == "bias per line":
        d += size * rng.standard_normal(line)
    elif bug == "wrong beta":
        d += pick(rng, -1, 1, share) * (np.zeros_like(d) if p.c is None else p.c)
    elif bug == "stale outputs":
        d[tile] = pick(rng, 0 * d[tile], np.roll(d, 1, 0)[tile], np.roll(d, 1, 1)[tile])
    elif bug == "noisy tile":
        d[tile] += size * np.sqrt(d.size / d[tile].size) * rng.standard_normal(d[tile].shape)
    elif bug == "scaled line":
        pick(rng, d[rng.integers(m)], d[:, rng.integers(n)])[:] *= 1 + 4 * share
    elif bug == "wrong elements":
        d.flat[rng.choice(d.size, 3)] += size * np.sqrt(d.size / 3)
    elif bug == "tile lacks k":
        run = draw_run(rng, len(p.b), (1, 8, 32))
        d[tile] -= (p.a[:, run] @ p.b[run])[tile]
    elif bug == "activation":
        limit = np.quantile(np.abs(d), 0.9)
        d = pick(rng, np.maximum(d, 0), d / (1 + np.exp(-d.clip(-50))), d.clip(-limit, limit))
    return d


OPERAND_BUGS = (
    "skipped k",
    "missing tail",
    "k skipped in each tile",
    "scattered k skipped",
    "doubled k",
    "negated k",
    "swapped k",
    "stale tile of k",
    "shuffled tile of k",
    "lost fragment",
)
SUM_BUGS = (
    "factor",
    "factor per line",
    "constant",
    "bias per line",
    "wrong beta",
    "stale outputs",
    "noisy tile",
    "scaled line",
    "wrong elements",
    "tile lacks k",
    "activation",
)


@dataclass
class Plant:
    product: Product
    d: Matrix
    bug: str | None = None
    ratio: float = 1  # of its error to the right product's

    def identify(self, search_all: bool = False) -> softmma.Identification:
        p = self.product
        a, b, d = (x.astype(np.float32) for x in (p.a, p.b, self.d))
        c = None if p.c is None else p.c.astype(np.float32)
        return softmma.identify(a, b, d, None if search_all else p.kernel.arch, c=c, threads=1)

    def failure(self) -> str | None:
        """What `assert_matches` says, when it is told the kernel's types but not its order."""
        p, kernel = self.product, self.product.kernel
        a, b, d = (x.astype(np.float32) for x in (p.a, p.b, self.d))
        types: dict[str, Any] = {"type": kernel.inputs, "accumulator": kernel.accumulator}
        try:
            assert_matches(
                d, a, b, kernel.arch, c=p.c, output_type=kernel.output, threads=1, **types
            )
        except AssertionError as error:
            return str(error)
        return None


def right_plant(seed: int) -> Plant:
    product = draw_product(np.random.default_rng([0, seed]))
    return Plant(product, product.right())


def wrong_plant(seed: int) -> Plant:
    """Its error is over three times the right product's, and where the bug has a size to choose,
    at most about a hundred times."""
    rng = np.random.default_rng([1, seed])
    bug = pick(rng, *OPERAND_BUGS, *SUM_BUGS)
    while True:
        p = draw_product(rng)
        right_error = p.error_of(p.right())
        if bug in OPERAND_BUGS:
            a, b = p.a.copy(), p.b.copy()
            spoil_operands(rng, bug, a, b)
            d = p.store(p.kernel.sums(a, b))
        else:
            d = p.store(spoil_sums(rng, bug, p, (right_error or 0.01) * spread(rng, 3, 100)))
        if np.abs(d).max() < 60000 and p.error_of(d) > 3 * right_error:
            return Plant(p, d, bug, p.error_of(d) / right_error if right_error else np.inf)
