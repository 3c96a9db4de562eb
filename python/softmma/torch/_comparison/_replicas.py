"""Gives each run a copy of the program, and leaves the user's as it was."""

import copy
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import Parameter
from torch.overrides import TorchFunctionMode

from .._tensors import is_plain, tensors_in
from .._uncompiled import uncompiled
from ._program import Program
from ._state import State
from ._values import Tensors, tensors_of

_NEW_LOCK = {type(make()): make for make in (threading.Lock, threading.RLock)}
_BACKWARD = (Tensor.backward, torch.autograd.backward, torch.autograd.grad)


# A model's `except Exception` must not catch these two.
class WritesWeights(BaseException):
    """Stops a run before it changes a weight that is the user's."""


class TakesGradients(BaseException):
    """Stops a run that has kept no graph, and now wants one."""


class Replica(State):
    """Make it while the user's state is loaded."""

    def __init__(self, program: Program) -> None:
        memo: dict[int, Any] = {id(each): each for each in (*program.holders, *program.generators)}
        memo |= {id(each): _own_weight(each, program.writes_weights) for each in program.weights}
        with _CopyingResults():
            attributes = {
                id(holder): {key: _own_copy(value, memo) for key, value in vars(holder).items()}
                for holder in program.holders
            }
            self.model = _own_copy(program.model, memo)
            self.names = {copy.deepcopy(each, memo): name for each, name in program.names.items()}
            tensors = {id(each): _own_copy(each, memo) for each in program.tensors}
            try:
                self.args, self.kwargs = copy.deepcopy((program.args, program.kwargs), memo)
            except TypeError as error:
                raise TypeError(f"each run needs a copy of the inputs: {error}") from None
        self.takes_gradients = program.takes_gradients
        self.redirection = _Redirection(tensors, self.takes_gradients)
        shared = tensors_in([(each, each.grad) for each in program.weights])
        self._users_storages = {_storage_of(each) for each in shared if each.numel()}
        super().__init__(attributes, program)

    def tensors_of(self, output: object) -> Tensors:
        """A function may return the user's own weights, and mean this run's."""
        with self.redirection:
            return tensors_of(output)

    def writes_weights(self, operator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
        written = (args[i] if i < len(args) else kwargs.get(k) for i, k in _written_by(operator))
        return any(_storage_of(each) in self._users_storages for each in tensors_in(*written))


def _storage_of(tensor: Tensor) -> int | None:
    return tensor.untyped_storage()._cdata if is_plain(tensor) else None


@cache
def _written_by(operator: Any) -> list[tuple[int, str]]:
    arguments = enumerate(operator._schema.arguments)
    return [(i, each.name) for i, each in arguments if each.alias_info and each.alias_info.is_write]


def _own_weight(weight: Parameter, is_written: bool) -> Parameter:
    """It shares the user's values and gradient for as long as nothing writes to them."""

    def own(tensor: Tensor) -> Tensor:
        return tensor.data.clone() if is_written or not is_plain(tensor) else tensor.data

    result = Parameter(own(weight), weight.requires_grad and not weight.is_inference())
    vars(result).update(vars(weight))
    if result.requires_grad:
        result.grad = None if weight.grad is None else own(weight.grad)
        for hook in (weight._backward_hooks or {}).values():
            result.register_hook(hook)
        for hook in (weight._post_accumulate_grad_hooks or {}).values():
            result.register_post_accumulate_grad_hook(hook)
    return result


def _own_copy(value: Any, memo: dict[int, Any]) -> Any:
    """What cannot be copied, such as a file or a pool of threads, is shared."""
    if type(value) in _NEW_LOCK:
        return memo.setdefault(id(value), _NEW_LOCK[type(value)]())
    known = len(memo)
    try:
        return copy.deepcopy(value, memo)
    except (TypeError, RuntimeError):
        while len(memo) > known:  # These copies may be half made.
            memo.popitem()
        return value


class _CopyingResults(TorchFunctionMode):
    """PyTorch refuses to copy a tensor that has a history, such as an earlier call's output."""

    def __torch_function__(
        self, function: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if function is Tensor.__deepcopy__ and not args[0].is_leaf:
            return copy.deepcopy(args[0].detach(), args[1])
        return function(*args, **(kwargs or {}))


class _Redirection(TorchFunctionMode):
    """A closure cannot be copied. Where one hands PyTorch a tensor of the user's, the run's own
    takes its place."""

    def __init__(self, tensors: dict[int, Tensor], takes_gradients: bool) -> None:
        super().__init__()
        self._tensors, self._takes_gradients = tensors, takes_gradients

    @uncompiled
    def __torch_function__(
        self, function: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if function in _BACKWARD and not (self._takes_gradients or torch.is_grad_enabled()):
            raise TakesGradients
        keywords = {key: self._own(value) for key, value in (kwargs or {}).items()}
        return function(*map(self._own, args), **keywords)

    def _own(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(self._own, value))
        return self._tensors.get(id(value), value)
