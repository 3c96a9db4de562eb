"""Repeats each of the baseline's operations on the other GPUs, to see what each adds by itself."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._block import Block, Declined, Product
from .._tensors import tensors_in, to_tensor
from ._blocks import ObservedBlock, Operation, TargetBlock
from ._explanation import Outcome, Witnesses, factors_of, witness_of
from ._records import Cause, Layer
from ._targets import Targets
from ._values import chunks, measure

# Against a floor that it passes by less than this factor, a difference is of the same kind.
_MARGIN = 4

# So many outputs may round the other way by chance, however little their sums differ.
_CHANCE_ROUNDINGS = 4


class _Seen(threading.local):
    def __init__(self) -> None:
        self.products: list[Product] = []


class RepeatingBlock(ObservedBlock):
    """The baseline's. It fills in each layer's `added` and `unusual`."""

    def __init__(self, targets: Targets, layer: Callable[[], Layer]) -> None:
        baseline, floor, others, _ = targets
        super().__init__(baseline)
        self._layer, self._seen = layer, _Seen()
        self._floor = TargetBlock(floor)
        self._others = [(TargetBlock(t), TargetBlock(t.with_another_kernel())) for t in others]
        for block in (self, self._floor, *(each for pair in self._others for each in pair)):
            block.watcher = self._see
        self.witnesses: dict[int, Witnesses] = {}  # by the layer's id

    def _see(self, product: Product) -> None:
        self._seen.products.append(product._replace(result=product.result.copy()))

    def observe(self, operation: Operation, inputs: list[Tensor]) -> Any:
        self._seen.products = []
        result = operation(self)
        ours = Outcome(tensors_in(result), self._seen.products)
        if ours.products:
            floor = self._repeat(operation, self._floor)
            if floor:
                self._note(self._floor, ours, floor, Cause.SUMS if _excess(ours, floor) else None)
            for block, its_floor in self._others:
                if theirs := self._repeat(operation, block):
                    split = partial(self._repeat, operation, its_floor)
                    self._note(block, ours, theirs, _cause_of(ours, floor, theirs, split))
        self._seen.products = []
        return result

    def _repeat(self, operation: Operation, block: Block) -> Outcome | None:
        """None if the block leaves it to PyTorch, which that GPU's own run reports."""
        self._seen.products = []
        with suppress(Declined):
            if tensors := tensors_in(operation(block)):
                return Outcome(tensors, self._seen.products)
        return None

    def _note(
        self, block: TargetBlock, ours: Outcome, theirs: Outcome, cause: Cause | None
    ) -> None:
        layer, label = self._layer(), block.target.label
        found = measure(zip(ours.tensors, theirs.tensors, strict=True))
        with self._counting:
            if label not in layer.added or found.severity > layer.added[label].severity:
                layer.added[label] = found
                self.witnesses.setdefault(id(layer), {})[label] = witness_of(ours, theirs)
            if cause and found.differing:
                layer.unusual.setdefault(label, cause)
        if len(theirs.products) > 1:
            theirs.products.clear()  # A convolution's pieces are large, and of no more use.


def _cause_of(
    ours: Outcome, floor: Outcome | None, theirs: Outcome, its_floor: Callable[[], Outcome | None]
) -> Cause | None:
    """None if the two differ by just the usual rounding of sums."""
    first = [side.products[0] for side in (ours, theirs) if side.products]
    if len(set(map(factors_of, first))) > 1:
        return Cause.FACTORS
    excess = _excess(ours, theirs)
    # Sums that cancel err more, but then a change of kernel shows it on both GPUs.
    if not (excess and (_passes(excess, ours, floor) or _passes(excess, theirs, its_floor()))):
        return None
    has_bias = {each.keywords.get("c") is not None for each in first}
    return Cause.FUSING if len(has_bias) > 1 else Cause.SUMS


def _excess(ours: Outcome, theirs: Outcome) -> float:
    """The gap that chance does not account for, or 0 if it is within the usual error of sums."""
    gaps = [_gap(zip(ours.tensors, theirs.tensors, strict=True)), _gap(_unrounded(ours, theirs))]
    excess = max(each.total - _CHANCE_ROUNDINGS * each.largest_rounding for each in gaps)
    depth = max(each.a.shape[-1] for each in ours.products)
    unit = 2.0 ** (-53 if ours.tensors[0].dtype == torch.float64 else -24)
    # A chain that cuts its sums, as NVIDIA's do, errs in proportion to its length.
    return excess if excess > (8 + depth / 16) * unit else 0.0


def _unrounded(ours: Outcome, theirs: Outcome) -> Iterator[tuple[Tensor, Tensor]]:
    """The sums of an fp8 product, of which a few outputs in 16 bits would tell little."""
    if len(ours.products) == len(theirs.products) == 1 and ours.products[0].a.itemsize == 1:
        x, y = (to_tensor(side.products[0].result).float() for side in (ours, theirs))
        ratio = float(x.abs().sum() / y.abs().sum())
        if x.shape == y.shape and 0 < ratio < math.inf:
            yield x, y * 2.0 ** round(math.log2(ratio))  # FNUZ moves a power of 2 to the scales.


def _passes(excess: float, plain: Outcome, split: Outcome | None) -> bool:
    if split is None:
        return True
    return excess > _MARGIN * _gap(zip(plain.tensors, split.tensors, strict=True)).total


class _Gap(NamedTuple):
    """In sums of magnitudes, over that of the values. On average, rounding two numbers leaves the
    magnitude of their gap as it is."""

    total: float
    largest_rounding: float  # the most of one element's gap that its last rounding may account for


def _gap(pairs: Iterable[tuple[Tensor, Tensor]]) -> _Gap:
    total = rounding = magnitude = 0.0
    for first, second in pairs:
        if not first.is_floating_point():
            if first.equal(second):
                continue
            return _Gap(math.inf, 0.0)
        format = torch.finfo(first.dtype)
        for x, y in chunks(first, second):
            if not x.isfinite().equal(y.isfinite()):
                return _Gap(math.inf, 0.0)
            gap, size = (each.abs().nan_to_num(0, 0) for each in (y - x, x))
            ulp = size.clamp(min=format.smallest_normal) * format.eps
            total, magnitude = total + float(gap.sum()), magnitude + float(size.sum())
            rounding = max(rounding, float(gap.minimum(ulp).max()))
    scale = magnitude or total or 1.0
    return _Gap(total / scale, rounding / scale)
