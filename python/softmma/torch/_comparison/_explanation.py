"""From a layer to `softmma.explain`. One row and one column of its product are all that is kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from torch import Tensor

from ..._arrays import Array
from ..._mismatches import Report, explain
from .._block import Product
from .._tensors import to_array


class Sum(NamedTuple):
    """One element of a product: `matmul(a, b, **keywords)` gives `value` again."""

    a: Array
    b: Array
    keywords: dict[str, Any]
    value: float


class Witness(NamedTuple):
    """The element on which two GPUs differ most."""

    shape: tuple[int, ...]
    element: tuple[int, ...]
    ours: Sum
    theirs: Sum


Witnesses: TypeAlias = dict[str, Witness | None]
"""A layer's, by GPU."""


class Outcome(NamedTuple):
    """What an operation returns, and the products that it is made of."""

    tensors: list[Tensor]
    products: list[Product]


def witness_of(ours: Outcome, theirs: Outcome) -> Witness | None:
    """None if the two GPUs' products do not make up the same elements.

    A convolution comes in pieces of some columns each, which need not be the same on both. So the
    elements are numbered column by column, from one product to the next.
    """
    results = [[each.result for each in side.products] for side in (ours, theirs)]
    extents = [({x.shape[:-1] for x in side}, sum(x.size for x in side)) for side in results]
    if extents[0] != extents[1] or not extents[0][1]:
        return None
    if [x.shape for x in results[0]] == [ours.tensors[0].shape] and results[0][0].ndim == 2:
        # Scales come after a product, and need not be the same on both.
        results = [[to_array(side.tensors[0])] for side in (ours, theirs)]
    x, y = (np.concatenate([each.ravel("F") for each in side]) for side in results)
    number = int(_gaps(x, y).argmax())
    product, element = _find(ours.products, number)
    sums = _sum_of(product, element), _sum_of(*_find(theirs.products, number))
    return Witness(product.result.shape, element, *sums)


def _find(products: Sequence[Product], number: int) -> tuple[Product, tuple[int, ...]]:
    for product in products:
        if number < product.result.size:
            break
        number -= product.result.size
    return product, tuple(map(int, np.unravel_index(number, product.result.shape, order="F")))


def _gaps(x: Array, y: Array) -> Array:
    wide = np.float64 if x.dtype in (np.float64, np.int32) else np.float32
    with np.errstate(all="ignore"):
        x, y = x.astype(wide), y.astype(wide)
        gaps: Array = np.abs(x - y)
    gaps[np.isnan(gaps)] = np.inf
    gaps[(x == y) | (np.isnan(x) & np.isnan(y))] = 0
    return gaps


def _sum_of(product: Product, element: tuple[int, ...]) -> Sum:
    *batch, i, j = element
    shape = product.result.shape

    def matrix(values: Array) -> Array:
        return np.asarray(np.broadcast_to(values, shape[:-2] + values.shape[-2:])[tuple(batch)])

    unwanted = ("out", "threads", "backend")
    keywords = {k: v for k, v in product.keywords.items() if k not in unwanted and v is not None}
    if "out" in product.keywords:
        keywords["output_type"] = product.result.dtype
    if "c" in keywords:
        keywords["c"] = np.broadcast_to(keywords["c"], shape)[element].reshape(1, 1)
    if "scale_a" in keywords:
        keywords["scale_a"] = matrix(keywords["scale_a"])[[i]]
    if "scale_b" in keywords:
        keywords["scale_b"] = matrix(keywords["scale_b"])[:, [j]]
    a, b = matrix(product.a)[[i]], matrix(product.b)[:, [j]]
    return Sum(a, b, keywords, float(product.result[element]))


def factors_of(product: Product | Sum) -> str | None:
    """In words, the format that a product takes float32 in. None if it has other factors."""
    if product.a.dtype != np.float32:
        return None
    how = {"cut": " cut toward zero", "even": " rounded to even", "away": " rounded half away"}
    format, rounding = product.keywords["type_a"], product.keywords.get("input_rounding")
    return "f32" if format == "f32" else format.replace("xf32", "TF32") + how.get(str(rounding), "")


def _notes_on(sums: dict[str, Sum]) -> Iterator[str]:
    """Why two values that stand for the same output may look unlike."""
    with_bias = [label for label, each in sums.items() if "c" in each.keywords]
    if len(with_bias) == 1:
        yield f"The bias is in the sum on {with_bias[0]} alone."
    halvings = {
        label: sum(str(each.keywords[key]).endswith("_fnuz") for key in ("type_a", "type_b"))
        for label, each in sums.items()
    }
    if lost := max(halvings.values()) - min(halvings.values()):
        label = max(halvings, key=halvings.__getitem__)
        yield (
            f"These sums come before their scales. {label} reads the same bits as FNUZ, at half "
            f"their value, and its scales make up for that: times {2**lost}, its sum is "
            f"{sums[label].value * 2**lost:.9g}."
        )


@dataclass(repr=False)
class Explanation:
    """How two GPUs compute one element of a product from the same inputs."""

    layer: str
    shape: tuple[int, ...]
    element: tuple[int, ...]

    sums: dict[str, Sum]
    """By GPU: the row, the column and the keywords that `softmma.explain` was given."""

    reports: dict[str, Report]
    """By GPU: what it returned."""

    notes: list[str]

    @classmethod
    def of(cls, layer: str, witness: Witness, labels: Sequence[str], steps: int) -> "Explanation":
        sums = dict(zip(labels, (witness.ours, witness.theirs), strict=True))
        reports = {k: explain(v.a, v.b, steps=steps, **v.keywords) for k, v in sums.items()}
        return cls(layer, witness.shape, witness.element, sums, reports, [*_notes_on(sums)])

    def __repr__(self) -> str:
        values = " and ".join(f"{each.value:.9g} on {label}" for label, each in self.sums.items())
        parts = [
            f"{self.layer}, element {list(self.element)} of a product of {list(self.shape)}:\n"
            f"{values}. Below, that element is D[0,0].",
            *self.notes,
            *(f"==== {label} ====\n{report}" for label, report in self.reports.items()),
        ]
        return "\n\n".join(parts)
