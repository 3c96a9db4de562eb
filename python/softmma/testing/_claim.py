"""The product that a kernel is said to compute."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import ml_dtypes
import numpy as np

from .._arithmetic import ArithmeticLike, as_arithmetic, find_target, multiply_adds
from .._arrays import Array, ArrayLike, readable
from .._catalogue import architecture
from .._formats import FORMATS, Format, FormatLike
from .._matmul import choose_chain, factors, input_types, matmul, product_shape
from .._options import formats_with
from .._scales import read_scales
from .._sparse import is_sparse
from .._sparse import prune as pruned

ORDER_KEYWORDS = {
    *("instruction", "tensile", "k_order", "tile_m", "tile_k"),
    *("split_k", "slice_k", "reduction", "remainder_first"),
}

LONGEST_TILE = 128
"""A sum that is stored and read again every so many k is an accumulator, and no split of K."""

_STORING_REDUCTIONS = "rounded", "in-place"
_ALL = slice(None)
_PLAIN_FLOATS = [FORMATS[name].dtype for name in ("f64", "f32", "f16", "bf16")]


@dataclass(frozen=True)
class Claim:
    """Its arrays have the same batch axes, and those of the epilogue have the result's shape."""

    a: Array  # rounded to its format, as `b` is
    b: Array
    block_scales: tuple[Array | None, Array | None]
    grain: int  # the k that stay together in any order: those of a scale, or of a sparse group
    outer_scales: tuple[Array, Array] | None  # of A's rows and B's columns
    c: Array | None
    alpha: float
    beta: float | None
    arch: str | None
    accumulator: Format
    keywords: dict[str, Any]  # the rest of `matmul`'s

    @property
    def k(self) -> int:
        return int(self.a.shape[-1])

    @property
    def has_order(self) -> bool:
        return any(map(self.keywords.get, ORDER_KEYWORDS))

    @property
    def stored_chains(self) -> int:
        """How many partial sums it rounds to the result's format."""
        if self.keywords.get("reduction") not in _STORING_REDUCTIONS:
            return 0
        slice_k = self.keywords.get("slice_k")
        return int(self.keywords.get("split_k") or (-(-self.k // slice_k) if slice_k else 1))

    @property
    def is_scaled(self) -> bool:
        has_blocks = any(each is not None for each in self.block_scales)
        return has_blocks or self.outer_scales is not None or self.alpha != 1

    @property
    def epilogue_rounds(self) -> bool:
        """Integers that only become floats have outer scales of 1."""
        if self.outer_scales is None:
            return self.alpha != 1
        has_factors = self.alpha != 1 or any((each != 1).any() for each in self.outer_scales)
        return has_factors or self.c is not None

    @property
    def wide(self) -> np.dtype[Any]:
        """The type in which a kernel scales and adds its sums."""
        return np.dtype(np.float64 if self.accumulator.name == "f64" else np.float32)

    @cached_property
    def has_whole_sums(self) -> bool:
        """Whether they are integers that f32 holds in any order, so that no sum need round."""
        if self.accumulator.name == "i32":
            return True
        if any(each is not None for each in self.block_scales):
            return False
        a, b, c = self.a.astype(np.float64), self.b.astype(np.float64), self.addend()
        if any((each != np.trunc(each)).any() for each in (a, b, c)):
            return False
        return bool((abs(a) @ abs(b) + abs(c) <= 2**24).all())

    def part(self, matrix: tuple[int, ...], rows: Any = _ALL, columns: Any = _ALL) -> Self:
        def of_d(x: Array) -> Array:
            return np.asarray(x[matrix][rows][:, columns])

        left, right = self.block_scales
        outer = self.outer_scales
        return replace(
            self,
            a=self.a[matrix][rows],
            b=self.b[matrix][:, columns],
            block_scales=(
                None if left is None else left[matrix][rows],
                None if right is None else right[matrix][:, columns],
            ),
            outer_scales=outer and (of_d(outer[0]), of_d(outer[1])),
            c=None if self.c is None else of_d(self.c),
        )

    def shuffled(self, rng: np.random.Generator) -> Self:
        """The same product, with its k in another order. A short last grain stays last."""
        whole = self.k // self.grain
        grains = np.append(rng.permutation(whole), whole)[: -(-self.k // self.grain)]
        order = (grains[:, None] * self.grain + np.arange(self.grain)).ravel()[: self.k]
        left, right = self.block_scales
        return replace(
            self,
            a=self.a.take(order, -1),
            b=self.b.take(order, -2),
            block_scales=(
                None if left is None else left.take(grains, -1),
                None if right is None else right.take(grains, -2),
            ),
        )

    def flushed(self) -> Self | None:
        """With zeros for its subnormal inputs, if it has any."""
        if self.accumulator.name == "i32":
            return None
        a, b = map(_is_subnormal, (self.a, self.b))
        if not (a.any() or b.any()):
            return None
        zero_a, zero_b = np.zeros((), self.a.dtype), np.zeros((), self.b.dtype)
        return replace(self, a=np.where(a, zero_a, self.a), b=np.where(b, zero_b, self.b))

    def exact_sums(self) -> Array:
        return np.asarray(np.matmul(*self.scaled_factors()) + self.addend())

    def sums(self, stored: Format, **changes: Any) -> Array:
        """What the hardware gives. It is rounded to `stored` only if the order does that."""
        keywords = {"beta": self.beta, **self.keywords, **changes}
        keywords["scale_a"], keywords["scale_b"] = self.block_scales
        stores_sums = keywords.get("reduction") in _STORING_REDUCTIONS
        shape = product_shape(self.a.shape, self.b.shape)
        if self.outer_scales is None:
            out = np.empty(shape, (stored if stores_sums else self.accumulator).dtype)
            return matmul(self.a, self.b, c=self.c, alpha=self.alpha, out=out, **keywords)

        # As cuBLAS applies them. No sum is stored, since it might not fit before it is scaled.
        of_rows, of_columns = self.outer_scales
        sums = np.empty(shape, self.accumulator.dtype)
        matmul(self.a, self.b, out=sums, **keywords | {"beta": None})
        scaled = (sums.astype(self.wide) * of_columns).astype(self.wide) * (of_rows * self.alpha)
        return np.asarray(scaled if self.c is None else scaled + self.addend(), self.wide)

    def scaled_factors(self) -> tuple[Array, Array]:
        """A and B in f64, with alpha and every scale multiplied in."""
        a, b = self.a.astype(np.float64) * self.alpha, self.b.astype(np.float64)
        left, right = self.block_scales
        if left is not None:
            a *= left.astype(np.float64).repeat(self.grain, -1)[..., : self.k]
        if right is not None:
            b *= right.astype(np.float64).repeat(self.grain, -2)[..., : self.k, :]
        if self.outer_scales is not None:
            a *= self.outer_scales[0][..., :1]
            b *= self.outer_scales[1][..., :1, :]
        return a, b

    def addend(self) -> Array:
        """beta C in f64. A beta of zero does not read C."""
        if self.c is None or self.beta == 0:
            return np.zeros(())
        return self.c.astype(np.float64) * (1 if self.beta is None else self.beta)


def read_claim(
    a: Array,
    b: Array,
    stored: Format,
    arch: str | None,
    *,
    arithmetic: ArithmeticLike | None,
    c: Array | None,  # of the result's shape
    alpha: float,
    beta: float | None,
    scale_a: Array | None,
    scale_b: Array | None,
    type: FormatLike | None = None,
    type_a: FormatLike | None = None,
    type_b: FormatLike | None = None,
    input_rounding: str | None = None,
    saturate: bool = False,
    accumulator: FormatLike | None = None,
    sparse: bool = False,
    prune: str | None = None,
    scale_type: FormatLike | None = None,
    **options: Any,
) -> Claim:
    """Takes `matmul`'s arguments, with `a` and `b` as matrices or batches of them."""
    if beta and c is None:
        raise ValueError("beta scales c, but there is no c")
    given = None if arithmetic is None else as_arithmetic(arithmetic)
    target, instruction = find_target(arch, given), options.get("instruction")
    arch = None if arch is None else architecture(arch).name
    types = input_types(type, type_a, type_b)
    (a, a_format), (b, b_format) = factors(
        a, b, types, target, instruction, input_rounding, saturate
    )
    shape = product_shape(a.shape, b.shape)
    sparse = is_sparse(sparse, prune, instruction)

    of_rows, scale_a = _split_scale(scale_a, -1)
    of_columns, scale_b = _split_scale(scale_b, -2)
    scales = read_scales(
        scale_a, scale_b, scale_type, a.shape[-1], (target,), instruction, a_format.number
    )
    accumulator = formats_with(options.get("tensile"), accumulator, None)[0]
    chains = choose_chain(target, instruction, accumulator, a_format, b_format, scales, sparse)[1]
    widens_integers = chains.name == "i32" and stored.dtype.kind != "i"
    outer = None
    if widens_integers or of_rows is not None or of_columns is not None:
        outer = _spread("scale_a", of_rows, shape), _spread("scale_b", of_columns, shape)

    options |= {"type_a": a_format.name, "type_b": b_format.name, "accumulator": accumulator}
    options |= {"sparse": sparse, "scale_type": scale_type, "saturate": saturate}
    if arch and _needs_multiply_adds(arch, a_format, b_format) and not options.get("tensile"):
        nan = np.array(np.nan, a_format.dtype).byteswap().tobytes().hex()
        given = multiply_adds(a_format.name, nan)
    options |= {"arch": arch if given is None else None, "arithmetic": given}

    def batched(x: Array) -> Array:
        return np.broadcast_to(x, shape[:-2] + x.shape[-2:])

    left, right = (each and batched(each[0]) for each in scales.operands)
    return Claim(
        a=batched(a if prune is None else pruned(a, prune)),
        b=batched(b),
        block_scales=(left, right),
        grain=scales.kind[1] or (4 if sparse else 1),
        outer_scales=outer,
        c=c,
        alpha=alpha,
        beta=beta,
        arch=arch,
        accumulator=chains,
        keywords=options,
    )


def on_host(value: ArrayLike) -> Array:
    """A tensor may be on any device, and need gradients."""
    tensor: Any = value
    return readable(tensor.detach().cpu() if hasattr(value, "detach") else value)


def broadcast(name: str, array: Array, shape: tuple[int, ...]) -> Array:
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        raise ValueError(f"{name} has the shape {array.shape}, but the product {shape}") from None


def _is_subnormal(x: Array) -> Array:
    least = ml_dtypes.finfo(x.dtype).smallest_normal  # type: ignore[no-untyped-call]
    return np.asarray((x != 0) & (abs(x) < least))


def _split_scale(scale: Array | None, k_axis: int) -> tuple[Array | None, Array | None]:
    """It is the first if it is the same for every k, and the second if it is for blocks."""
    if scale is None or (scale.ndim and scale.dtype not in _PLAIN_FLOATS):
        return None, scale
    if scale.ndim == 1:
        scale = np.expand_dims(scale, k_axis)
    return (scale, None) if not scale.ndim or scale.shape[k_axis] == 1 else (None, scale)


def _spread(name: str, scale: Array | None, shape: tuple[int, ...]) -> Array:
    return broadcast(name, np.ones(()) if scale is None else scale.astype(np.float64), shape)


def _needs_multiply_adds(arch: str, a: Format, b: Format) -> bool:
    """Every GPU multiplies f32 and f64, if not with its matrix cores."""
    if a != b or a.name not in ("f32", "f64"):
        return False
    return all(each.a != a.name for each in architecture(arch).instructions)
