"""Gives each run a state of its own, and leaves the user's as it was.

A module keeps its identity, since closures and compiled wrappers refer to it. What changes hands is
its `__dict__`, together with the settings and generators that the whole process shares.
"""

import copy
import random
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import Module, Parameter
from torch.overrides import TorchFunctionMode

from ._program import Program

_NEW_LOCK = {type(make()): make for make in (threading.Lock, threading.RLock)}


class State:
    """The attributes of some modules, and what PyTorch keeps for the whole process."""

    def __init__(self, attributes: dict[Module, dict[str, Any]]) -> None:
        self._attributes = attributes
        self.save()

    def save(self) -> None:
        self._generators = torch.get_rng_state(), np.random.get_state(), random.getstate()  # noqa: NPY002
        self._settings = [_read(get) for get, _ in _SETTINGS]

    def load(self) -> None:
        for module, attributes in self._attributes.items():
            object.__setattr__(module, "__dict__", attributes)
        torch.set_rng_state(self._generators[0])
        np.random.set_state(self._generators[1])  # noqa: NPY002
        random.setstate(self._generators[2])
        for (get, put), value in zip(_SETTINGS, self._settings, strict=True):
            if value is not None and value != _read(get):
                put(value)


def _attribute(owner: object, name: str) -> tuple[Callable[[], Any], Callable[[Any], None]]:
    return partial(getattr, owner, name), partial(setattr, owner, name)


def _read(get: Callable[[], Any]) -> Any:
    """A TF32 switch may be too new for this PyTorch, or too old to read once a new one is set."""
    with suppress(AttributeError, RuntimeError):
        return get()
    return None


_cudnn = torch.backends.cudnn
_SETTINGS = [
    (torch.get_default_dtype, torch.set_default_dtype),
    (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision),
    _attribute(_cudnn, "allow_tf32"),
    _attribute(torch.backends.cuda.matmul, "fp32_precision"),
    *(_attribute(getattr(_cudnn, part, None), "fp32_precision") for part in ("conv", "rnn")),
]


class Replica(State):
    """A copy of a program. Make it while the user's state is loaded."""

    def __init__(self, program: Program, shares_weights: bool) -> None:
        memo: dict[int, Any] = {id(each): each for each in program.eager}
        if shares_weights:  # Each run still has its own `grad`.
            memo |= {id(each): _alias(each) for each in program.weights}
        with _CopyingResults():
            attributes = {
                module: {key: _own_copy(value, memo) for key, value in vars(module).items()}
                for module in program.eager
            }
            self.model = _own_copy(program.model, memo)
            self.names = {copy.deepcopy(each, memo): name for each, name in program.names.items()}
            try:
                self.args, self.kwargs = copy.deepcopy((program.args, program.kwargs), memo)
            except TypeError as error:
                raise TypeError(f"each run needs a copy of the inputs: {error}") from None
        super().__init__(attributes)


def _alias(weight: Parameter) -> Parameter:
    alias = Parameter(weight.data, weight.requires_grad and not weight.is_inference())
    vars(alias).update(vars(weight))
    return alias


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
