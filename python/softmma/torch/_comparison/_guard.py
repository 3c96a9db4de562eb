"""Keeps a run off the user's own tensors.

A closure cannot be copied. Where one hands PyTorch a tensor of the user's, the run's own takes its
place. Weights are shared until a run is about to change one.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from .._tensors import is_plain, tensors_in
from .._uncompiled import uncompiled
from ._program import Program

_BACKWARD = (Tensor.backward, torch.autograd.backward, torch.autograd.grad)
_EXPORTS = (Tensor.numpy, Tensor.__array__, Tensor.data_ptr)  # Writes through these are unseen.


# A model's `except Exception` must not catch these two.
class WritesWeights(BaseException):
    """Stops a run before it changes a weight that is the user's."""


class TakesGradients(BaseException):
    """Stops a run that has kept no graph, and now wants one."""


class Guard(TorchFunctionMode):
    def __init__(self, program: Program, own: dict[int, Tensor]) -> None:
        """`own` has the run's tensors, by the ids of the user's."""
        super().__init__()
        self._program, self._own = program, own
        weights = tensors_in([(each, each.grad) for each in program.weights])
        self._storages = {_storage_of(each) for each in weights if each.numel()} - {None}

    def check(self, operator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> None:
        written = (args[i] if i < len(args) else kwargs.get(k) for i, k in _written_by(operator))
        if any(_storage_of(each) in self._storages for each in tensors_in(*written)):
            raise WritesWeights(operator)

    @uncompiled
    def __torch_function__(
        self, function: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        args = self._redirected(tuple(args))
        kwargs = {key: self._redirected(value) for key, value in (kwargs or {}).items()}
        if function in _BACKWARD:
            self._check_backward(tensors_in(args[0]))
        may_write = function in _EXPORTS and not self._program.writes_weights
        if may_write and _storage_of(args[0]) in self._storages:
            raise WritesWeights(function.__name__)
        return function(*args, **kwargs)

    def _redirected(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(self._redirected, value))
        return self._own.get(id(value), value)

    def _check_backward(self, roots: list[Tensor]) -> None:
        if not (self._program.takes_gradients or torch.is_grad_enabled()):
            raise TakesGradients
        # No mode sees the arguments of a custom function.
        if any(self._own.get(id(leaf), leaf) is not leaf for leaf in _leaves_of(roots)):
            raise ValueError(
                "an autograd.Function takes a tensor from an outer scope, whose gradient the runs "
                "would share; pass that tensor to compare as an input"
            )


def _leaves_of(roots: list[Tensor]) -> Iterator[Tensor]:
    nodes: list[Any] = [each.grad_fn for each in roots]
    seen = {None}
    while nodes:
        if (node := nodes.pop()) not in seen:
            seen.add(node)
            nodes += (each for each, _ in node.next_functions)
            if hasattr(node, "variable"):
                yield node.variable


def _storage_of(tensor: Tensor) -> int | None:
    is_wrapped = torch._C._functorch.is_functorch_wrapped_tensor(tensor)
    return tensor.untyped_storage()._cdata if is_plain(tensor) and not is_wrapped else None


@cache
def _written_by(operator: Any) -> list[tuple[int, str]]:
    arguments = enumerate(operator._schema.arguments)
    return [(i, each.name) for i, each in arguments if each.alias_info and each.alias_info.is_write]
