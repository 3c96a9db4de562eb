"""The blocks of `emulate` through which a comparison sees products."""

import threading
from collections.abc import Callable
from typing import Any

from torch import Tensor

from .._block import Block
from .._tensors import tensors_in
from ._targets import Target

Operation = Callable[[Block], Any]
"""Computes an operator, or one product of it, as a given block does."""


# These round and exponentiate between their products, which are taken one by one.
_COMPOUND = ("attention", "rnn")


class TargetBlock(Block):
    def __init__(self, target: Target) -> None:
        options = dict(target.options)
        named = [options.pop(key, None) for key in ("arch", "arithmetic", "float32_as")]
        super().__init__(named[0], named[1], named[2], options)
        self.target = target


class _Nesting(threading.local):
    is_inside = False


class ObservedBlock(TargetBlock):
    """Hands each operation to `observe`."""

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._nesting = _Nesting()

    def observe(self, operation: Operation, inputs: list[Tensor]) -> Any:
        raise NotImplementedError

    def compute(self, name: str, handle: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if any(word in name for word in _COMPOUND):
            return handle(self, *args, **kwargs)
        return self._outermost(handle, args, kwargs)

    def multiply(self, *args: Any, **kwargs: Any) -> Any:
        return self._outermost(Block.multiply, args, kwargs)

    def _outermost(
        self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if self._nesting.is_inside:
            return function(self, *args, **kwargs)
        self._nesting.is_inside = True
        try:
            inputs = tensors_in(*args, *kwargs.values())
            return self.observe(lambda block: function(block, *args, **kwargs), inputs)
        finally:
            self._nesting.is_inside = False
