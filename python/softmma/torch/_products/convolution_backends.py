"""PyTorch's ways to convolve on a CPU are operators too, and a program or a trace may name them."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from .._block import Block, Declined
from .convolution import Gradients, Sizes, convolve, convolve_backward


def _mkldnn(
    block: Block,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    padding: Sizes,
    stride: Sizes = (1,),
    dilation: Sizes = (1,),
    groups: int = 1,
) -> Tensor | None:
    return convolve(block, input, weight, bias, stride, padding, dilation, False, (0,), groups)


def _slow(
    block: Block,
    input: Tensor,
    weight: Tensor,
    taps: Sizes,
    bias: Tensor | None = None,
    stride: Sizes = (1,),
    padding: Sizes = (0,),
    dilation: Sizes = (1,),
    *,
    output_padding: Sizes | None = None,
    groups: int = 1,
) -> Tensor | None:
    weight, is_batched = _with_taps(weight, taps), input.dim() != len(taps) + 1
    if weight.shape[2:] != tuple(taps):
        return None
    geometry = stride, padding, dilation, bool(output_padding), output_padding or (0,), groups
    result = convolve(block, input if is_batched else input[None], weight, bias, *geometry)
    return result if result is None or is_batched else result[0].clone()


def _slow_3d(block: Block, input: Tensor, weight: Tensor, *others: Any) -> Tensor | None:
    is_whole = input.dim() == weight.dim() == 5 and weight.numel()
    groups = input.shape[1] // weight.shape[1] if is_whole else 1
    return _slow(block, input, weight, *others, groups=groups)


def _slow_transposed(block: Block, *args: Any) -> Tensor | None:
    output_padding = args[6] if len(args) > 6 else (0,)
    return _slow(block, *args[:6], *args[7:], output_padding=output_padding)


def _slow_backward(
    block: Block,
    grad: Tensor,
    input: Tensor,
    weight: Tensor,
    taps: Sizes,
    stride: Sizes,
    padding: Sizes,
    wanted: Sequence[bool] = (True, True, True),
) -> Gradients | None:
    settings = stride, padding, (1,), False, (0,), 1, wanted
    result = convolve_backward(block, grad, input, _with_taps(weight, taps), None, *settings)
    if result is None or result[1] is None:
        return result
    return result[0], result[1].reshape(weight.shape), result[2]


def _with_taps(weight: Tensor, taps: Sizes) -> Tensor:
    """These backends also take the filters as the rows of a matrix."""
    return weight.unflatten(1, (-1, *taps)) if weight.dim() == 2 else weight


def _to_mkldnn(_block: Block, *_args: Any, **_kwargs: Any) -> None:
    """After `torch.jit.optimize_for_inference`, this is all that can be seen of a convolution."""
    raise Declined("oneDNN may multiply its result without calling an operator")


OPERATORS: dict[str, Any] = {
    "mkldnn_convolution": _mkldnn,
    "to_mkldnn": _to_mkldnn,
    "_nnpack_spatial_convolution": _mkldnn,
    "_slow_conv2d_forward": _slow,
    "_slow_conv2d_backward": _slow_backward,
    "slow_conv3d_forward": _slow_3d,
    "slow_conv_dilated2d": _slow,
    "slow_conv_dilated3d": _slow,
    "slow_conv_transpose2d": _slow_transposed,
    "slow_conv_transpose3d": _slow_transposed,
}
