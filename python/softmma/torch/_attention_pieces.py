"""Recognises 16-bit attention that PyTorch has taken apart into products of float32.

It does so above the operators' mode, when TorchScript or a transform keeps `_unfused_attention`
from running. No GPU kernel multiplies those factors, so they are left to PyTorch.

The pieces come in this order: the query, the key and the value are widened; the query is scaled by
`mul.Scalar`, which Python's `*` never calls; products; `_safe_softmax`; products; a narrowing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch._C._autograd import _get_sequence_nr as next_node_number

from ._tensors import HALVES, is_plain

_CHECKS_OF_TANGENTS = ("aten::is_same_size", "aten::_has_same_storage_numel")
_WHY = "TorchScript or a transform took it apart into products of float32"


@dataclass
class _Call:
    first_node: int
    stage: Literal["scaled", "scores", "weights", "output"] = "scaled"
    backward_pass: int | None = None  # the last that was accounted for


class AttentionPieces:
    def __init__(self, leave: Callable[[str, str], None]) -> None:
        self._leave = leave
        self._widenings = 0
        self._call: _Call | None = None
        self._calls_by_node: dict[int, _Call] = {}

    def see(self, operator: str, args: Sequence[Any], kwargs: dict[str, Any]) -> None:
        """Takes every operator, by its full name."""
        if operator in _CHECKS_OF_TANGENTS:
            return
        source = target = None
        if operator == "aten::_to_copy" and is_plain(args[0]) and args[0].numel():
            source, target = args[0].dtype, kwargs.get("dtype")
        narrows = source == torch.float32 and target in HALVES

        if operator == "aten::mul.Scalar" and self._widenings >= 3:
            self._call = _Call(next_node_number())
        elif self._call and operator == "aten::_safe_softmax":
            self._call.stage = "weights"
        elif self._call and self._call.stage != "weights" and narrows:
            self._call = None
        widens = source in HALVES and target == torch.float32
        self._widenings = self._widenings + 1 if widens else 0

    def abandon(self) -> None:
        """An error has ended the call, if there was one."""
        self._call = None

    def claim(self) -> bool:
        """Whether the float32 product at hand is a piece or its gradient, now accounted for."""
        call = self._call
        if call is None:
            return self._claim_gradient()
        if call.stage == "scaled":
            self._leave("attention", _WHY)
            call.stage = "scores"
        elif call.stage == "weights":
            call.stage = "output"
        self._calls_by_node |= dict.fromkeys(range(call.first_node, next_node_number()), call)
        return True

    def _claim_gradient(self) -> bool:
        node = torch._C._current_autograd_node() if self._calls_by_node else None
        call = None if node is None else self._calls_by_node.get(node._sequence_nr())
        if call and call.backward_pass != torch._C._current_graph_task_id():
            call.backward_pass = torch._C._current_graph_task_id()
            self._leave("attention_backward", _WHY)
        return call is not None
