"""Fused attention, with the roundings of a FlashAttention kernel that has one tile of keys.

Scores and the softmax stay in float32 (or float64), and are rounded to the inputs' type only to
enter a product. The arguments are those of PyTorch's fused CPU kernel, which has no dropout.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import Tensor

Multiply: TypeAlias = Callable[[Tensor, Tensor], Tensor]
"""A product, in the type of its accumulator."""


def _for_each_head(shared: Tensor, query: Tensor) -> Tensor:
    """In grouped-query attention, several heads share their keys and values."""
    group = query.shape[1] // shared.shape[1]
    return shared if group == 1 else shared.repeat_interleave(group, dim=1)


def _scale_for(query: Tensor, scale: float | None) -> float:
    return 1 / math.sqrt(query.shape[-1]) if scale is None else scale


def _masked(scores: Tensor, is_causal: bool, mask: Tensor | None) -> Tensor:
    if is_causal:
        future = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1)
        scores = scores.masked_fill(future, -math.inf)
    return scores if mask is None else scores + mask


def _like(model: Tensor, values: Tensor) -> Tensor:
    """Rounds to `model`'s type, with its strides, summing the heads that share one of its own."""
    by_group = values.unflatten(1, (model.shape[1], -1))
    return torch.empty_like(model).copy_(values if by_group.shape[2] == 1 else by_group.sum(2))


def forward(
    multiply: Multiply,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    attn_mask: Tensor | None = None,
    scale: float | None = None,
) -> tuple[Tensor, Tensor]:
    """The output and each query's log-sum-exp. A query that may see no key gives zeros."""
    keys, values = _for_each_head(key, query), _for_each_head(value, query)
    scores = _masked(multiply(query, keys.mT) * _scale_for(query, scale), is_causal, attn_mask)
    largest = scores.amax(-1, keepdim=True)
    blind = largest == -math.inf
    largest = largest.masked_fill(blind, 0)
    weights = (scores - largest).exp()
    total = weights.sum(-1, keepdim=True).masked_fill(blind, 1)
    output = multiply(weights.to(query.dtype), values) / total
    return _like(query, output), (largest + total.log()).squeeze(-1)


def backward(
    multiply: Multiply,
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
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of the query, the key and the value."""
    keys, values = _for_each_head(key, query), _for_each_head(value, query)
    scale = _scale_for(query, scale)
    scores = _masked(multiply(query, keys.mT) * scale, is_causal, attn_mask)
    weights = (scores - logsumexp.unsqueeze(-1)).exp()
    expected = (grad_out.to(scores.dtype) * out.to(scores.dtype)).sum(-1, keepdim=True)
    grad_scores = (weights * (multiply(grad_out, values.mT) - expected)).to(query.dtype)
    return (
        _like(query, multiply(grad_scores, keys) * scale),
        _like(key, multiply(grad_scores.mT, query) * scale),
        _like(value, multiply(weights.to(query.dtype).mT, grad_out)),
    )
