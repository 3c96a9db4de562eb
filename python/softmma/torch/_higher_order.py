"""Operators that take functions. With the compiler kept out, they arrive above autograd as written.

Each has the arguments of its namesake in `torch.ops.higher_order`, after the block.
"""

import math
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, cast

import torch
from torch import Tensor

from .._wrapping import Function
from . import _attention
from ._attention import Inputs, Settings
from ._block import Block, Declined
from ._differentiable import autocast, wide_product


def _cond(_: Block, test: Any, if_true: Function, if_false: Function, operands: Any) -> Any:
    return (if_true if test else if_false)(*operands)


def _while_loop(
    _: Block, test: Function, body: Function, carried: Sequence[Any], fixed: Sequence[Any]
) -> Any:
    while test(*carried, *fixed):
        carried = body(*carried, *fixed)
    return tuple(carried)


def _flex_attention(
    block: Block,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    score_mod: Function,
    block_mask: Sequence[Any],
    scale: float,
    _kernel_options: object,
    score_buffers: Sequence[Any] = (),
    mask_buffers: Sequence[Any] = (),
) -> tuple[Tensor, ...]:
    from torch.nn.attention import flex_attention as flex

    x = Inputs(*map(autocast, (query, key, value, None)))
    try:
        block.require(*x[:3])
        block.count("attention")
    except Declined as why:
        block.leave("flex_attention", str(why))
    how = Settings(False, scale)
    scores = _attention.scores_of(wide_product, x, how)
    places = [torch.arange(size, device=scores.device) for size in scores.shape]
    score_mod = flex._vmap_for_bhqkv(score_mod, (0,), (None,) * len(score_buffers))
    mask_mod = flex._vmap_for_bhqkv(block_mask[-1], (), (None,) * len(mask_buffers))
    with _indexing_under_vmap():
        is_seen = mask_mod(*places, *mask_buffers)
        scores = score_mod(scores, *places, *score_buffers).to(scores).where(is_seen, -math.inf)
    output, logsumexp = _attention.weighted_values(wide_product, scores, x, how)
    largest = scores.amax(-1)
    statistics = logsumexp.masked_fill(largest == -math.inf, -math.inf), largest
    count = 2 if hasattr(flex, "AuxRequest") else 1  # The largest score came with PyTorch 2.9.
    return output, *(each / math.log(2) for each in statistics[:count])


def _indexing_under_vmap() -> Any:
    """PyTorch 2.6 moved it."""
    homes = "torch._dynamo._trace_wrapped_higher_order_op", "torch.nn.attention.flex_attention"
    new, old = (getattr(import_module(each), "TransformGetItemToIndex", None) for each in homes)
    return cast(Function, new or old)()


OPERATORS: dict[str, Callable[..., Any]] = {
    "cond": _cond,
    "while_loop": _while_loop,
    "flex_attention": _flex_attention,
}
