"""Attention, with the roundings of a FlashAttention kernel that has one tile of keys.

Scores and the softmax stay in float32 (or float64), and are rounded to the inputs' type only to
enter a product.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor

from ._block import Block, Declined
from ._tensors import wide_type

Multiply: TypeAlias = Callable[[Tensor, Tensor], Tensor]
"""A product, in the type of its accumulator."""


class Settings(NamedTuple):
    is_causal: bool
    scale: float | None
    dropout_p: float = 0.0
    kept: Tensor | None = None  # Which weights survive the dropout.


class Inputs(NamedTuple):
    query: Tensor
    key: Tensor
    value: Tensor
    mask: Tensor | None


def _heads(tensor: Tensor) -> int:
    return int(tensor.shape[-3]) if tensor.dim() > 2 else 1


def _for_each_head(shared: Tensor, query: Tensor) -> Tensor:
    """In grouped-query attention, several heads share their keys and values."""
    if not 1 < _heads(shared) < _heads(query):
        return shared
    return shared.repeat_interleave(_heads(query) // _heads(shared), dim=-3)


def _summed_for(model: Tensor, gradient: Tensor) -> Tensor:
    """Sums over the heads and batches that share an element of `model`, and then rounds."""
    if 1 < _heads(model) < _heads(gradient):
        gradient = gradient.unflatten(-3, (_heads(model), -1)).sum(-3)
    return gradient.sum_to_size(model.shape).to(model.dtype)


def _scale_for(query: Tensor, how: Settings) -> float:
    return 1 / math.sqrt(query.shape[-1]) if how.scale is None else how.scale


def scores_of(multiply: Multiply, x: Inputs, how: Settings) -> Tensor:
    scores = multiply(x.query, _for_each_head(x.key, x.query).mT).to(wide_type(x.query))
    scores = scores * _scale_for(x.query, how)
    if how.is_causal:
        future = torch.ones(scores.shape[-2:], dtype=torch.bool, device="cpu").triu(1)
        scores = scores.masked_fill(future, -math.inf)
    if x.mask is None:
        return scores
    return scores.where(x.mask, -math.inf) if x.mask.dtype == torch.bool else scores + x.mask


def _exponentials(scores: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Those of the scores less each row's largest, their totals, and the largest. A query that may
    see no key gets zeros, with a total of 1."""
    largest = scores.detach().amax(-1, keepdim=True)
    blind = largest == -math.inf
    largest = largest.masked_fill(blind, 0)
    weights = (scores - largest).exp()
    return weights, weights.sum(-1, keepdim=True).masked_fill(blind, 1), largest


def _dropped(weights: Tensor, how: Settings) -> Tensor:
    return weights if how.kept is None else weights * how.kept


def _made_up(sums: Tensor, how: Settings) -> Tensor:
    """Makes up for the dropout after a product, where it costs no rounding to 16 bits."""
    return sums / (1 - how.dropout_p) if 0 < how.dropout_p < 1 else sums


def forward(multiply: Multiply, x: Inputs, how: Settings) -> tuple[Tensor, Tensor]:
    """The output and each query's log-sum-exp."""
    return weighted_values(multiply, scores_of(multiply, x, how), x, how)


def weighted_values(
    multiply: Multiply, scores: Tensor, x: Inputs, how: Settings
) -> tuple[Tensor, Tensor]:
    """The second half of `forward`."""
    weights, total, largest = _exponentials(scores)
    sums = multiply(_dropped(weights, how).to(x.query.dtype), _for_each_head(x.value, x.query))
    return _made_up(sums / total, how).to(x.query.dtype), (largest + total.log()).squeeze(-1)


def backward(multiply: Multiply, grad_out: Tensor, x: Inputs, how: Settings) -> Inputs:
    """Each input's gradient. The softmax is computed afresh: the rounded output and log-sum-exp,
    from which a kernel would restore it, are too coarse where scores are large."""

    def wide_product(a: Tensor, b: Tensor) -> Tensor:
        return multiply(a.to(x.query.dtype), b).to(wide_type(x.query))

    keys, values = _for_each_head(x.key, x.query), _for_each_head(x.value, x.query)
    weights, total, _ = _exponentials(scores_of(multiply, x, how))
    weights = weights / total
    grad_weights = _made_up(_dropped(wide_product(grad_out, values.mT), how), how)
    grad_scores = weights * (grad_weights - (weights * grad_weights).sum(-1, keepdim=True))
    grad_values = _made_up(wide_product(_dropped(weights, how).mT, grad_out), how)
    scale = _scale_for(x.query, how)
    return Inputs(
        _summed_for(x.query, wide_product(grad_scores, keys) * scale),
        _summed_for(x.key, wide_product(grad_scores.mT, x.query) * scale),
        _summed_for(x.value, grad_values),
        grad_scores.sum_to_size(x.mask.shape).to(x.mask.dtype)
        if x.mask is not None and x.mask.requires_grad
        else None,
    )


# These two have the arguments and the strides of PyTorch's fused CPU kernel, which has no dropout.


def fused_forward(
    block: Block,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    attn_mask: Tensor | None = None,
    scale: float | None = None,
) -> tuple[Tensor, Tensor]:
    block.require(query, key, value)
    if dropout_p:
        raise Declined("this kernel has no dropout")
    inputs = Inputs(query, key, value, attn_mask)
    output, logsumexp = forward(block.multiply, inputs, Settings(is_causal, scale))
    return torch.empty_like(query).copy_(output), logsumexp


def fused_backward(
    block: Block,
    grad_out: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    out: Tensor,
    logsumexp: Tensor,
    dropout_p: float,
    is_causal: bool,
    *,
    attn_mask: Tensor | None = None,
    scale: float | None = None,
) -> tuple[Tensor, ...]:
    block.require(grad_out, query, key, value)
    inputs = Inputs(query, key, value, attn_mask)
    gradients = backward(block.multiply, grad_out, inputs, Settings(is_causal, scale))
    pairs = zip(inputs[:3], gradients[:3], strict=True)
    return tuple(torch.empty_like(each).copy_(gradient) for each, gradient in pairs)
