"""Calls an operator's handler, and does for all handlers what they leave out: `out=`, the forms in
place, and the report."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor

from . import _attention
from ._block import Block, Declined
from ._kinds import Kind
from ._products import OPERATORS, Handler, dense, scaled
from ._tensors import are_plain, have_values, keep_device, tensors_in

_ATTENTION: dict[str, tuple[str, Handler]] = {
    "_scaled_dot_product_flash_attention_for_cpu": ("attention", _attention.fused_forward),
    "_scaled_dot_product_flash_attention_for_cpu_backward": (
        "attention_backward",
        _attention.fused_backward,
    ),
}


def handler_for(block: Block, kind: Kind) -> tuple[str, Handler] | None:
    """With the name under which the report counts it."""
    if not kind.is_aten:
        return None
    if kind.base_name in OPERATORS:
        return kind.name, OPERATORS[kind.base_name]
    if kind.name == "sum" and block.this_thread.inner_product:
        return block.this_thread.inner_product, dense.sum_of_products
    return _ATTENTION.get(kind.name)


def emulated(
    block: Block,
    name: str,
    handle: Handler,
    operator: Any,
    args: Sequence[Any],
    kwargs: dict[str, Any],
) -> Any:
    """None leaves the call to PyTorch."""
    if not have_values(*args) or _is_piece_of_attention(block, name, args):
        return None
    inputs = {key: value for key, value in kwargs.items() if key not in _outputs_of(operator)}
    if name in scaled.TYPED_BY_OUT and "out" in kwargs:
        inputs["type_of_out"] = kwargs["out"].dtype
    try:
        if not are_plain(*args, *kwargs.values()):
            raise Declined("its tensors are not all dense and on the CPU")
        result = block.compute(name, handle, *args, **inputs)
    except Declined as why:
        if all(each.numel() for each in tensors_in(*args[:3])):
            block.leave(name, str(why))
        return None
    if result is None:
        return None
    keep_device(result, *args)
    outputs = [args[0]] if name.endswith("_") else [kwargs[k] for k in _outputs_of(operator)]
    if outputs:
        result = _stored(name, result, outputs)
    block.count(name)
    return result


@cache
def _outputs_of(operator: Any) -> tuple[str, ...]:
    return tuple(each.name for each in operator._schema.arguments if each.is_out)


def _stored(name: str, result: Any, outputs: list[Tensor]) -> Any:
    for value, output in zip(tensors_in(result), outputs, strict=True):
        if value.dtype != output.dtype:
            raise RuntimeError(f"{name} gives {value.dtype}, but its output holds {output.dtype}")
        if value.shape != output.shape:
            if name.endswith("_"):
                raise RuntimeError(f"{name} gives {value.shape}, in place of {output.shape}")
            output.resize_(value.shape)
        output.copy_(value)
    return outputs[0] if isinstance(result, Tensor) else tuple(outputs)


def _is_piece_of_attention(block: Block, name: str, args: Sequence[Any]) -> bool:
    if name not in ("mm", "bmm") or args[0].dtype != torch.float32 or not are_plain(*args):
        return False
    return dense.can_multiply(args[0], args[1]) and block.this_thread.attention_pieces.claim()
