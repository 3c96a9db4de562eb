"""Which kernel a GPU runs for a convolution, as far as that decides the bits.

cuDNN chooses by heuristics that are not published. These rules give its usual choice in version
9.19 on sm_90. Of MIOpen's kernels we know nothing that was measured.
"""

import math
from enum import Enum, auto
from typing import NamedTuple

import torch

from .._block import Block
from .._libraries import Library

_LARGE = 1 << 28
"""From about this many multiplications, cuDNN prefers the kernels that were written for sm_90."""

_LONGEST_CHAIN = 1 << 17
"""A weight's gradient with more terms is summed in slices. A card spreads such a sum over its
processors, in an order that we do not know. One chain would be far less accurate than that."""

_SLICE = 1 << 14

_INSTRUCTION_BYTES = 32
"""The length along k of NVIDIA's instructions."""


class Pass(Enum):
    """A transposed convolution's output is a `DATA` pass, and its input's gradient a `FORWARD`."""

    FORWARD = auto()
    DATA = auto()
    WEIGHT = auto()


class Problem(NamedTuple):
    """Of the convolution that is not transposed. Channels and filters are those of one group."""

    dtype: torch.dtype
    groups: int
    channels: int
    filters: int
    taps: int
    outputs: int  # of one filter, over the whole batch
    is_strided: bool
    is_transposed: bool
    is_channels_last: bool

    @property
    def is_large(self) -> bool:
        sizes = self.groups, self.channels, self.filters, self.taps, self.outputs
        return math.prod(sizes) > _LARGE

    def summed(self, which: Pass) -> int:
        """The channels that a pass sums over. For a weight they are the images, each by itself."""
        return {Pass.FORWARD: self.channels, Pass.DATA: self.filters, Pass.WEIGHT: 1}[which]


class Kernel(NamedTuple):
    """It sums over blocks of channels, in each over the taps, and for each tap over the block."""

    library: Library
    channels: int  # in a block; the last is filled with zeros
    walks_backward: bool = False  # through the source, as a `DATA` pass does from the first tap on
    rounding: str | None = None  # to TF32, where it is not the library's usual one
    pairs_taps: bool = False  # A row of the filter is filled up to an even number of them.
    is_pytorchs_depthwise: bool = False
    slice_k: int | None = None


def choose_kernel(block: Block, problem: Problem, which: Pass) -> Kernel:
    kernel = _usual_kernel(block, problem, which)
    is_split_by_user = block.options.get("split_k") or block.options.get("slice_k")
    if which is Pass.WEIGHT and problem.outputs > _LONGEST_CHAIN and not is_split_by_user:
        return kernel._replace(slice_k=_SLICE)
    return kernel


def _usual_kernel(block: Block, problem: Problem, which: Pass) -> Kernel:
    by_channel = Kernel(Library.CONVOLUTION, 1, walks_backward=which is Pass.DATA)
    is_enabled = torch.backends.cudnn.enabled  # It switches MIOpen too.
    if problem.groups > 1 and problem.channels == 1:
        has_other = is_enabled and (problem.is_channels_last or block.vendor == "amd")
        is_pytorchs = not (has_other or problem.is_transposed)
        return by_channel._replace(library=Library.VECTOR, is_pytorchs_depthwise=is_pytorchs)
    if not is_enabled:
        return by_channel._replace(library=Library.GEMM)

    by_tap = by_channel._replace(channels=problem.summed(which))
    if block.vendor != "nvidia":
        return by_tap
    if problem.dtype == torch.float64 or block.uses_fmas(problem.dtype, Library.CONVOLUTION):
        is_by_tap = which is Pass.FORWARD and problem.is_channels_last and problem.channels < 24
        return by_tap if is_by_tap else by_channel
    return _on_matrix_cores(problem, which, block.arch == "sm_90")


def _on_matrix_cores(problem: Problem, which: Pass, is_sm_90: bool) -> Kernel:
    dtype, summed = problem.dtype, problem.summed(which)
    is_wgmma = is_sm_90 and _takes_wgmma(problem, which)
    if which is Pass.WEIGHT:
        return Kernel(Library.CONVOLUTION, summed, rounding="cut" if is_wgmma else None)
    is_stem = (problem.groups, summed, problem.taps, problem.is_strided) == (1, 3, 49, True)
    if is_sm_90 and is_stem and problem.is_large and dtype == torch.float16:
        return Kernel(Library.CONVOLUTION, 8, pairs_taps=True)  # ResNet's has its own kernel.

    # Each tap begins a new instruction, except in the older kernels for few channels.
    has_older = not (is_wgmma or (problem.is_large and dtype == torch.bfloat16))
    step = 1 if has_older and problem.groups * summed < 64 else _INSTRUCTION_BYTES // dtype.itemsize
    width = 32 if dtype == torch.float32 and (is_wgmma or problem.is_large) else 64
    channels = min(width, summed + -summed % step)
    if is_wgmma:
        return Kernel(Library.CONVOLUTION, channels, rounding="even")
    return Kernel(Library.CONVOLUTION, channels, walks_backward=which is Pass.DATA)


def _takes_wgmma(problem: Problem, which: Pass) -> bool:
    """Whether the kernel is one for sm_90, and not one that was written for sm_80."""
    if problem.groups * problem.channels <= 4:
        return False
    if problem.dtype != torch.float32:
        is_deep = which is Pass.DATA and problem.filters >= 256 and not problem.is_strided
        return problem.is_large or is_deep
    if problem.is_channels_last or (problem.taps == 1 and problem.channels >= 64):
        return True
    return problem.is_large and (which is Pass.DATA or problem.channels * problem.filters > 8192)
