"""Gives each run a copy of the program, and leaves the user's as it was."""

import copy
import threading
from collections.abc import Sequence
from typing import Any

from torch import Tensor
from torch.nn import Parameter
from torch.overrides import TorchFunctionMode

from .._tensors import is_plain
from ._guard import Guard
from ._program import Program
from ._state import State
from ._values import Tensors, tensors_of

_NEW_LOCK = {type(make()): make for make in (threading.Lock, threading.RLock)}


class Replica(State):
    """Make it while the user's state is loaded."""

    def __init__(self, program: Program) -> None:
        kept = *program.holders, *program.containers, *program.generators
        memo: dict[int, Any] = {id(each): each for each in kept}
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
        self.guard = Guard(program, tensors)
        super().__init__(attributes, program)

    def tensors_of(self, output: object) -> Tensors:
        """A function may return the user's own weights, and mean this run's."""
        with self.guard:
            return tensors_of(output)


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
