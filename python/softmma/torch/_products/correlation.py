"""Slides filters over a source as products of matrices, a piece of the windows at a time.

A convolution and both of its gradients are such a correlation. They differ in which tensor is the
source, and in how the outputs and the filters' taps lie along each axis.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch.nn.functional as F
from torch import Tensor

from .._block import Block
from .._tensors import to_array
from .convolution_kernels import Kernel

_PIECE = 1 << 21
"""The elements of the windows that are copied out at once, unless the filters have more."""


class Run(NamedTuple):
    """Outputs along one axis that share their taps.

    The j-th of them reads the source at `start + j * stride + i * dilation` for the i-th tap.
    """

    outputs: range
    taps: range
    start: int
    stride: int
    dilation: int

    @property
    def window(self) -> int:
        return (len(self.taps) - 1) * self.dilation + 1

    @property
    def stop(self) -> int:
        return self.start + (len(self.outputs) - 1) * self.stride + self.window


def phases(outputs: int, taps: int, start: int, stride: int, dilation: int) -> Iterator[Run]:
    """For a source that is spread out by `stride`. Each run leaves out the taps that would fall in
    the gaps, since zeros there would turn an infinite weight into NaNs."""
    common = math.gcd(stride, dilation)
    for phase in range(min(stride, outputs)):
        first = next((i for i in range(taps) if (start + phase + i * dilation) % stride == 0), None)
        if first is not None:
            at = (start + phase + first * dilation) // stride
            used = range(first, taps, stride // common)
            yield Run(range(phase, outputs, stride), used, at, 1, dilation // common)


def _without_padding(run: Run, size: int) -> Iterator[Run]:
    def taps_inside(j: int) -> range:
        at = run.start + j * run.stride
        first, last = -(at // run.dilation), (size - 1 - at) // run.dilation
        return range(max(first, 0), min(last + 1, len(run.taps)))

    for inside, group in itertools.groupby(range(len(run.outputs)), taps_inside):
        alike = list(group)
        if inside:
            yield run._replace(
                outputs=run.outputs[alike[0] : alike[-1] + 1],
                taps=run.taps[inside[0] : inside[-1] + 1],
                start=run.start + alike[0] * run.stride + inside[0] * run.dilation,
            )


def correlate(
    block: Block,
    kernel: Kernel,
    source: Tensor,
    filters: Tensor,
    axes: Sequence[Sequence[Run]],
    result: Tensor,
    bias: Tensor | None = None,
) -> None:
    """Fills `result`. The source is zero beyond its ends.

    Args:
        source: (groups, channels, batch, *positions)
        filters: (groups, channels, filters, *taps)
        result: (groups, filters, batch, *outputs)
        bias: (groups, filters), for a kernel that adds it before rounding.
    """
    keywords: dict[str, Any] = {"library": kernel.library, "rounding": kernel.rounding}
    if kernel.slice_k:
        keywords["slice_k"] = kernel.slice_k
    if bias is None:
        result.zero_()  # Some outputs may have no taps.
    else:
        result.movedim((0, 1), (-2, -1)).copy_(bias)
        # PyTorch's chains start from the bias, except in three dimensions, where it comes last.
        keywords |= {"c": to_array(bias[..., None]), "beta": 1 if len(axes) == 3 else None}
    if kernel.is_pytorchs_depthwise and not filters.isfinite().all():  # It skips the padding.
        sized = zip(axes, source.shape[3:], strict=True)
        axes = [[part for run in runs for part in _without_padding(run, n)] for runs, n in sized]

    spare = -source.shape[1] % kernel.channels  # Zeros fill the last block.
    source, origins = _with_margins(source, axes, spare)
    filters = _padded(filters, [(0, spare), *[(0, 0)] * (1 + len(axes))])

    for runs in itertools.product(*axes):
        windows = _windows(source, runs, origins)
        taps = filters[..., *(_as_slice(run.taps) for run in runs)].movedim(2, -1)
        outputs = result[..., *(_as_slice(run.outputs) for run in runs)]
        a = _as_matrices(taps, len(runs), kernel).mT
        columns = max(_PIECE, a.numel()) // (len(a) * a.shape[2])
        for piece in _pieces(outputs.shape[2:], columns):
            b = _as_matrices(windows[..., *piece], len(runs), kernel)
            target = outputs[..., *piece]
            target.copy_(block.multiply(a, b, dtype=result.dtype, **keywords).view(target.shape))


def _with_margins(
    source: Tensor, axes: Sequence[Sequence[Run]], spare: int
) -> tuple[Tensor, list[int]]:
    """Adds the zeros that any run reads, and spare channels. Also returns where the source now
    begins on each axis."""
    margins = [
        (max([0, *(-run.start for run in runs)]), max([0, *(run.stop - size for run in runs)]))
        for runs, size in zip(axes, source.shape[3:], strict=True)
    ]
    return _padded(source, [(0, spare), (0, 0), *margins]), [before for before, _ in margins]


def _padded(tensor: Tensor, margins: Sequence[tuple[int, int]]) -> Tensor:
    """Along its last axes."""
    widths = [width for pair in reversed(margins) for width in pair]
    return F.pad(tensor, widths) if any(widths) else tensor


def _as_slice(indices: range) -> slice:
    return slice(indices.start, indices.stop, indices.step)


def _windows(source: Tensor, runs: Sequence[Run], origins: Sequence[int]) -> Tensor:
    """A view of the shape (groups, channels, *taps, batch, *outputs)."""
    for axis, (run, origin) in enumerate(zip(runs, origins, strict=True), start=3):
        reached = source.narrow(axis, origin + run.start, run.stop - run.start)
        source = reached.unfold(axis, run.window, run.stride)[..., :: run.dilation]
    return source.movedim(tuple(range(-len(runs), 0)), tuple(range(2, 2 + len(runs))))


def _as_matrices(tensor: Tensor, rank: int, kernel: Kernel) -> Tensor:
    """From (groups, channels, *taps, ...) to (groups, k, columns), with k in the kernel's order."""
    if kernel.walks_backward:
        tensor = tensor.flip(tuple(range(2, 2 + rank)))
    if kernel.pairs_taps:
        row, *others = tensor.shape[1 + rank :]
        tensor = _padded(tensor, [(0, row % 2), *[(0, 0)] * len(others)])
    blocks = tensor.unflatten(1, (-1, kernel.channels)).movedim(2, 2 + rank)
    return blocks.reshape(len(blocks), math.prod(blocks.shape[1 : 3 + rank]), -1)


def _pieces(shape: Sequence[int], limit: int) -> Iterator[tuple[slice, ...]]:
    """Boxes of at most `limit` elements that cover a shape."""
    steps = []
    for size in reversed(shape):
        steps.append(min(size, limit))
        limit //= steps[-1]
    cuts = (
        [slice(start, start + step) for start in range(0, size, step)]
        for size, step in zip(shape, reversed(steps), strict=True)
    )
    return itertools.product(*cuts)
