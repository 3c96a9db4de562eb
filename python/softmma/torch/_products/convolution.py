"""Convolutions and their gradients, which PyTorch hands to cuDNN or MIOpen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._block import Block
from .convolution_kernels import Kernel, Pass, Problem, choose_kernel
from .correlation import Run, correlate, phases

Sizes = Sequence[int]
Gradients = tuple[Tensor | None, Tensor | None, Tensor | None]


class _Steps(NamedTuple):
    """Along one axis."""

    stride: int
    padding: int
    dilation: int


@dataclass(frozen=True)
class _Convolution:
    """A call that PyTorch would accept. Its passes are named as if it were not transposed: they
    relate an `image` to its `features`, and either may be the input."""

    input: Tensor
    weight: Tensor
    output_shape: tuple[int, ...]
    memory_format: torch.memory_format
    steps: list[_Steps]
    transposed: bool
    groups: int

    def empty(self, shape: Sizes) -> Tensor:
        dtype, format = self.input.dtype, self.memory_format
        return torch.empty(shape, dtype=dtype, device="cpu", memory_format=format)

    def kernel(self, block: Block, which: Pass) -> Kernel:
        batch, _, *outputs = self.input.shape if self.transposed else self.output_shape
        problem = Problem(
            dtype=self.input.dtype,
            groups=self.groups,
            channels=self.weight.shape[1],
            filters=len(self.weight) // self.groups,
            taps=math.prod(self.weight.shape[2:]),
            outputs=batch * math.prod(outputs),
            is_strided=any(each.stride > 1 for each in self.steps),
            is_transposed=self.transposed,
            is_channels_last=_is_channels_last(self.input, self.weight),
        )
        kernel = choose_kernel(block, problem, which)
        block.require(self.input, library=kernel.library)
        return kernel

    def features(self, block: Block, image: Tensor, shape: Sizes, bias: Tensor | None) -> Tensor:
        kernel, result = self.kernel(block, Pass.FORWARD), self.empty(shape)
        fused = None
        if bias is not None and kernel.is_pytorchs_depthwise:
            fused, bias = bias.unflatten(0, (self.groups, -1)), None
        axes = [
            [Run(range(outputs), range(taps), -padding, stride, dilation)]
            for outputs, taps, (stride, padding, dilation) in self._axes(shape)
        ]
        filters = self._by_group(self.weight, 0).transpose(1, 2)
        source, target = self._by_group(image), self._by_group(result)
        correlate(block, kernel, source, filters, axes, target, fused)
        return _biased(result, bias)

    def image(self, block: Block, features: Tensor, shape: Sizes, bias: Tensor | None) -> Tensor:
        kernel, result = self.kernel(block, Pass.DATA), self.empty(shape)
        axes = [
            list(phases(outputs, taps, padding - (taps - 1) * dilation, stride, dilation))
            for outputs, taps, (stride, padding, dilation) in self._axes(shape)
        ]
        filters = self._by_group(self.weight.flip(tuple(range(2, len(shape)))), 0)
        correlate(block, kernel, self._by_group(features), filters, axes, self._by_group(result))
        return _biased(result, bias)

    def weight_gradient(self, block: Block, image: Tensor, features: Tensor) -> Tensor:
        """The features slide over the image. Batch and channels trade places."""
        kernel, result = self.kernel(block, Pass.WEIGHT), self.empty(self.weight.shape)
        axes = [
            [Run(range(taps), range(outputs), -padding, dilation, stride)]
            for outputs, taps, (stride, padding, dilation) in self._axes(features.shape)
        ]
        source, filters = (self._by_group(each).transpose(1, 2) for each in (image, features))
        correlate(block, kernel, source, filters, axes, self._by_group(result, 0))
        return result

    def _axes(self, shape: Sizes) -> Iterator[tuple[int, int, _Steps]]:
        """For each, its length in `shape`, its number of taps and its steps."""
        return zip(shape[2:], self.weight.shape[2:], self.steps, strict=True)

    def _by_group(self, tensor: Tensor, axis: int = 1) -> Tensor:
        """Splits an axis into (groups, those of one group), and puts the two first."""
        return tensor.movedim(axis, 0).unflatten(0, (self.groups, -1))


def _is_channels_last(input: Tensor, weight: Tensor) -> bool:
    """PyTorch has the same rule for cuDNN as for oneDNN, of which a CPU build can be asked."""
    backend = torch._C._ConvBackend.Mkldnn
    format = torch._C._conv_determine_backend_memory_format(input, weight, backend)
    return bool(format != torch.contiguous_format)


def _biased(result: Tensor, bias: Tensor | None) -> Tensor:
    """PyTorch adds it to what the library has already rounded."""
    if bias is not None:
        result.movedim(1, -1).add_(bias)
    return result


def _checked(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sizes,
    padding: Sizes,
    dilation: Sizes,
    transposed: bool,
    output_padding: Sizes,
    groups: int,
) -> _Convolution | None:
    """None if there is nothing to multiply, or if PyTorch has an error to raise."""
    rank = weight.dim() - 2
    is_of_one_type = all(each.dtype == input.dtype for each in (weight, bias) if each is not None)
    if not (1 <= rank <= 3 and groups > 0 and is_of_one_type and input.numel() and weight.numel()):
        return None
    try:  # This checks the shapes.
        backend = torch._C._select_conv_backend(
            input, weight, bias, stride, padding, dilation, transposed, output_padding, groups
        )
    except RuntimeError:
        return None

    shape = [len(input), weight.shape[1] * groups if transposed else len(weight)]
    lists, steps = (stride, padding, dilation, output_padding), []
    for axis, (size, taps) in enumerate(zip(input.shape[2:], weight.shape[2:], strict=True)):
        step, margin, gap, extra = (each[axis % len(each)] for each in lists)  # One serves all.
        reach = (taps - 1) * gap - 2 * margin
        last = (size - 1) * step + reach + extra if transposed else (size - 1 - reach) // step
        shape.append(last + 1)
        steps.append(_Steps(step, margin, gap))
        if gap < 1 or last < 0 or (transposed and extra >= max(step, gap)):
            return None
    memory_format = torch._C._conv_determine_backend_memory_format(input, weight, backend)
    return _Convolution(input, weight, tuple(shape), memory_format, steps, transposed, groups)


def convolve(
    block: Block, input: Tensor, weight: Tensor, bias: Tensor | None, *settings: Any
) -> Tensor | None:
    call = _checked(input, weight, bias, *settings[:6])  # Only `_convolution` has more.
    if call is None:
        return None
    forward = call.image if call.transposed else call.features
    return forward(block, input, call.output_shape, bias)


def convolve_backward(
    block: Block, grad: Tensor, input: Tensor, weight: Tensor, _bias_sizes: Any, *settings: Any
) -> Gradients | None:
    *geometry, (wants_input, wants_weight, wants_bias) = settings
    call = _checked(input, weight, None, *geometry) if wants_input or wants_weight else None
    if call is None or (grad.shape, grad.dtype) != (call.output_shape, input.dtype):
        return None
    backward = call.features if call.transposed else call.image
    image, features = (grad, input) if call.transposed else (input, grad)
    return (
        backward(block, grad, input.shape, None) if wants_input else None,
        call.weight_gradient(block, image, features) if wants_weight else None,
        grad.sum([0, *range(2, grad.dim())]) if wants_bias else None,
    )


OPERATORS: dict[str, Any] = {
    "convolution": convolve,
    "_convolution": convolve,
    "convolution_backward": convolve_backward,
}
