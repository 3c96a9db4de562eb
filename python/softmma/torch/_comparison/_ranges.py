"""Counts the values that a GPU's products flush or overflow."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from torch import Tensor

from ..._arithmetic import Arithmetic
from ..._arrays import Array
from ..._catalogue import Instruction
from ..._formats import find_format
from .._chains import Chain
from .._tensors import tensors_in
from ._blocks import ObservedBlock, Operation
from ._records import Layer, OutOfRange
from ._targets import Target
from ._values import count_nonfinite


class CountingBlock(ObservedBlock):
    def __init__(self, target: Target, layer: Callable[[], Layer]) -> None:
        super().__init__(target)
        self._layer = layer
        self.fused: set[int] = set()  # the ids of layers

    def note_fusion(self) -> None:
        self.fused.add(id(self._layer()))

    def observe(self, operation: Operation, inputs: list[Tensor]) -> Any:
        result = operation(self)
        overflows = sum(map(count_nonfinite, tensors_in(result)))
        if overflows and not any(map(count_nonfinite, inputs)):
            self._add(OutOfRange(overflows=overflows))
        return result

    def run(self, chain: Chain, a: Array, b: Array, **keywords: Any) -> Array:
        result = super().run(chain, a, b, **keywords)
        keywords = chain.keywords | keywords
        flushes, lost = _flushing_of(chain.link, keywords.get("arithmetic")), OutOfRange()
        if flushes.inputs:
            for factor, key in ((a, "type_a"), (b, "type_b")):
                least = _least_normal(find_format(keywords[key], keywords.get("arch")).dtype)
                lost.flushed_inputs += _count_below(factor, least)
        if flushes.sums_below:
            lost.flushed_outputs = _count_flushed(a, b, keywords, result, flushes.sums_below)
        self._add(lost)
        return result

    def _add(self, lost: OutOfRange) -> None:
        if lost:
            counts, label = self._layer().out_of_range, self.target.label
            with self._counting:
                counts[label] = counts.get(label, OutOfRange()) + lost


class _Flushing(NamedTuple):
    inputs: bool
    sums_below: float  # 0 if it keeps them


@lru_cache(maxsize=64)
def _flushing_of(link: Instruction | str, given: Arithmetic | None) -> _Flushing:
    if isinstance(link, Instruction):
        chosen = next(iter(Arithmetic.of(link.arch, instruction=link.name)))
    else:
        chosen = next(each for each in given or () if each.name == link)
    constants = chosen.constants
    flushes_sums = constants.get("flush_results") == "yes"
    return _Flushing(
        constants.get("subnormal_inputs", "kept") != "kept",
        _least_normal(find_format(constants["d"]).dtype) if flushes_sums else 0.0,
    )


def _least_normal(dtype: np.dtype[Any]) -> float:
    return float(ml_dtypes.finfo(dtype).smallest_normal)  # type: ignore[no-untyped-call]


def _count_below(values: Array, least: float) -> int:
    """Magnitudes are ordered as their bits are, which are much faster to compare."""
    bits = np.dtype(f"u{values.itemsize}")
    magnitudes = values.view(bits) & bits.type(np.iinfo(bits).max >> 1)
    limit = np.array(least, values.dtype).view(bits)
    return int(np.count_nonzero((magnitudes != 0) & (magnitudes < limit)))


def _count_flushed(
    a: Array, b: Array, keywords: dict[str, Any], result: Array, least: float
) -> int:
    """The zeros of `result` whose exact values are subnormal, and would not round to zero."""
    count, batch = 0, result.shape[:-2]
    a, b = (np.broadcast_to(each, batch + each.shape[-2:]) for each in (a, b))
    c = np.broadcast_to(keywords["c"], result.shape) if keywords.get("c") is not None else None
    beta = keywords.get("beta")
    with np.errstate(all="ignore"):
        zeros = result == 0
        for matrix in map(tuple, np.argwhere(zeros.any((-2, -1)))):
            rows, columns = np.ix_(zeros[matrix].any(1), zeros[matrix].any(0))
            exact = a[matrix][rows[:, 0]].astype(float) @ b[matrix][:, columns[0]].astype(float)
            exact *= keywords.get("alpha", 1)
            if c is not None and beta != 0:
                exact += (beta or 1) * c[matrix][rows, columns].astype(float)
            is_subnormal = (abs(exact) < least) & (exact.astype(result.dtype) != 0)
            count += int(np.count_nonzero(is_subnormal & zeros[matrix][rows, columns]))
    return count
