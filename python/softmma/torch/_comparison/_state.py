"""What changes hands when one run gives way to another.

A module or an optimizer keeps its identity, since closures and compiled wrappers refer to it. A run
has its own `__dict__` for each, and its own values of what the whole process shares.
"""

import copy
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from ._program import Program


class State:
    def __init__(self, attributes: dict[int, dict[str, Any]], program: Program) -> None:
        """`attributes` has those of each of the program's holders, by its id."""
        self._attributes = [(each, attributes[id(each)]) for each in program.holders]
        self._variables = [
            _Variable(np.random.get_state, np.random.set_state),
            _Variable(random.getstate, random.setstate),
            *(_Variable(x.get_state, x.set_state) for x in program.generators),
            *(_Variable(partial(copy.copy, x), partial(_refill, x)) for x in program.containers),
        ]
        self.save()

    def save(self) -> None:
        self._values = [each.get() for each in self._variables]
        self._settings = [each.read() for each in _SETTINGS]

    def load(self) -> None:
        for holder, attributes in self._attributes:
            object.__setattr__(holder, "__dict__", attributes)
        for variable, value in zip(self._variables, self._values, strict=True):
            variable.put(value)
        for setting, value in zip(_SETTINGS, self._settings, strict=True):
            if value is not None and value != setting.read():
                setting.put(value)


class _Variable(NamedTuple):
    get: Callable[[], Any]
    put: Callable[[Any], object]

    def read(self) -> Any:
        """A switch may be too new for this PyTorch, or too old to read once a new one is set."""
        with suppress(AttributeError, RuntimeError):
            return self.get()
        return None


def _refill(container: list[Any] | dict[Any, Any], items: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(items)


def _attributes(owner: object, *names: str) -> list[_Variable]:
    return [_Variable(partial(getattr, owner, x), partial(setattr, owner, x)) for x in names]


_cuda, _cudnn = torch.backends.cuda, torch.backends.cudnn


def _attention_switch(kind: str) -> _Variable:
    return _Variable(
        lambda: getattr(_cuda, f"{kind}_sdp_enabled")(),
        lambda is_on: getattr(_cuda, f"enable_{kind}_sdp")(is_on),
    )


# A model may hold these in a `with` while it calls a module. Were they shared, the second run would
# take the first one's value for the one to put back.
_SETTINGS = [
    _Variable(torch.get_default_dtype, torch.set_default_dtype),
    _Variable(torch.get_float32_matmul_precision, torch.set_float32_matmul_precision),
    *_attributes(_cudnn, "allow_tf32", "enabled", "benchmark", "deterministic"),
    *_attributes(_cuda.matmul, "fp32_precision"),
    *_attributes(getattr(_cudnn, "conv", None), "fp32_precision"),
    *_attributes(getattr(_cudnn, "rnn", None), "fp32_precision"),
    *_attributes(torch.backends.mkldnn, "enabled"),
    *map(_attention_switch, ("flash", "mem_efficient", "math", "cudnn")),
    _Variable(torch.get_deterministic_debug_mode, torch.set_deterministic_debug_mode),
    *_attributes(sys, "stdout", "stderr"),
]
