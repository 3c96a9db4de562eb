"""Notices a backward pass that runs after its block, which unlike autocast does not reach it.

A hook goes on the node of autograd that owns a product. Below autograd, where all products are
seen, no result has its node yet, so the results are followed until they get one. Nodes are numbered
as they are made, and an owner is made before its product: that of the operator itself, or that of a
custom `autograd.Function` or of a TorchScript graph around it.
"""

import threading
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor
from torch._C._autograd import _get_sequence_nr as next_node_number
from torch.utils.weak import WeakTensorKeyDictionary

from ._block import Block
from ._scope import current_block
from ._tensors import tensors_in


class _Thread(threading.local):
    def __init__(self) -> None:
        # Each tensor made at or since a product, its block, and the first node made after it.
        self.followed: Any = WeakTensorKeyDictionary()
        self.product: tuple[Block, int] | None = None
        self.settled_at = 0


_this_thread = _Thread()


def watch(block: Block, result: object) -> None:
    """For what a function with products returns, above autograd. Only there are wrappers seen."""
    for node in map(_node_of, tensors_in(result)):
        if node is not None:
            _hook(block, node)


def follow(block: Block, result: object, is_product: bool) -> None:
    """For what any operator returns, below autograd."""
    if not (torch.is_grad_enabled() or _in_custom_function()):
        return
    if is_product:
        _this_thread.settled_at = next_node_number()
        _this_thread.product = block, _this_thread.settled_at
    if _this_thread.product:
        with torch._C.DisableTorchFunction():
            for tensor in tensors_in(result):
                if is_product or not tensor.requires_grad:  # Otherwise it is an older tensor.
                    _this_thread.followed[tensor] = _this_thread.product


def settle_if_due() -> None:
    """An operator that extends the graph has just made a node, and may be its input's last use."""
    if _this_thread.product and _this_thread.settled_at != next_node_number():
        settle()


def settle() -> None:
    """Hooks the owners that have appeared."""
    _this_thread.settled_at = next_node_number()
    for tensor, (block, first_later) in list(_this_thread.followed.items()):
        node = _node_of(tensor)
        if node is not None and node._sequence_nr() < first_later:
            _hook(block, node)
    if not _in_custom_function():
        _this_thread.followed.clear()
        _this_thread.product = None


def _in_custom_function() -> bool:
    """Unlike `no_grad`, its `forward` also turns off forward-mode gradients."""
    return not (torch._C._is_fwd_grad_enabled() or torch.is_inference_mode_enabled())


def _node_of(tensor: Tensor) -> Any:
    """For a view, that of its base: an operator in place replaces the view's own."""
    # A view that was changed in a way that autograd forbids refuses to name its node.
    with torch._C.DisableTorchFunction(), suppress(RuntimeError):
        base = tensor._base
        return (base if base is not None and base.requires_grad else tensor).grad_fn
    return None


def _hook(block: Block, node: Any) -> None:
    def check(_gradients: object) -> None:
        if current_block() is None:
            block.leave("backward", "it was called outside the block")

    if "softmma" not in node.metadata:
        node.metadata["softmma"] = node.register_prehook(check)
