"""The forms of attention that PyTorch's fused CPU kernel lacks, kept whole.

PyTorch would take them apart into products of float32, which is not what a GPU multiplies.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.backends.cuda import SDPBackend

from . import _attention
from ._attention import Inputs, Settings
from ._block import Block
from ._differentiable import any_product, autocast, is_ordinary, wide_product
from ._scope import current_block
from ._tensors import wide_type


def attend(
    block: Block,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor | None:
    """`scaled_dot_product_attention`. None leaves it to PyTorch, whose operators are then seen."""
    given = query, key, value, attn_mask
    if not all(is_ordinary(each) for each in given if each is not None):
        return None
    x = Inputs(*map(autocast, given))
    shape = _shape_of_scores(x, enable_gqa)
    if shape is None or not block.accepts(*x[:3]) or not 0 <= dropout_p <= 1:
        return None
    chosen = torch._fused_sdp_choice(*x, dropout_p, is_causal, scale=scale, enable_gqa=enable_gqa)
    if chosen != SDPBackend.MATH.value:
        return None
    if x.mask is not None and (is_causal or not _is_mask_for(x.mask, x.query, shape)):
        with torch._C._DisableTorchDispatch():  # For PyTorch's error, before any product is seen.
            F.scaled_dot_product_attention(*x, 0.0, is_causal, enable_gqa=enable_gqa)
        return None

    kept = None
    if dropout_p:  # Drawn as PyTorch draws it, so that a seed drops the same weights.
        kept = F.dropout(x.query.new_ones(shape, dtype=wide_type(x.query)), dropout_p) != 0
    block.count("attention")
    output: Tensor = _Attention.apply(*x, Settings(is_causal, scale, dropout_p, kept))
    return output


def _broadcast(*shapes: tuple[int, ...]) -> tuple[int, ...] | None:
    try:
        return tuple(torch.broadcast_shapes(*shapes))
    except RuntimeError:
        return None


def _shape_of_scores(x: Inputs, grouped: bool) -> tuple[int, ...] | None:
    """None if the inputs are empty, or do not fit together."""
    query, key, value = (list(each.shape) for each in x[:3])
    if any(len(shape) < 2 + grouped or 0 in shape for shape in (query, key, value)):
        return None
    if grouped:
        if query[-3] % key[-3] or query[-3] % value[-3]:
            return None
        key[-3] = value[-3] = query[-3]
    batch = _broadcast(tuple(query[:-2]), tuple(key[:-2]))
    if batch is None or _broadcast(batch, tuple(value[:-2])) is None:
        return None
    return (*batch, query[-2], key[-2]) if (query[-1], key[-2]) == (key[-1], value[-2]) else None


def _is_mask_for(mask: Tensor, query: Tensor, shape: tuple[int, ...]) -> bool:
    has_right_type = mask.dtype in (torch.bool, torch.float32, query.dtype)
    return has_right_type and _broadcast(mask.shape, shape) == shape


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Tensor:
        *inputs, ctx.how = arguments
        ctx.save_for_backward(*inputs)
        output, _ = _attention.forward(wide_product, Inputs(*inputs), ctx.how)
        return output.clone(memory_format=torch.contiguous_format)

    @staticmethod
    def backward(ctx: Any, grad_out: Tensor) -> tuple[Tensor | None, ...]:
        inputs = Inputs(*ctx.saved_tensors)
        block = current_block()
        if block and block.accepts(*inputs[:3]):
            block.count("attention_backward")
        return *_attention.backward(any_product, grad_out, inputs, ctx.how), None
