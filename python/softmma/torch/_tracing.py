"""What PyTorch's tracers need of the modes, to record what they would record without them."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch._C import DispatchKey, _TorchDispatchModeKey

from ._kinds import kind_of

# The tracer lets these pass, and records the operators that they call.
_TRACED_BY_PARTS = re.compile(r"aten::(convolution|conv(_transpose)?\dd|\w+_cell)(\.padding)?")

_TYPES_OF_NUMBERS = {float: torch.float64, complex: torch.complex128}


def is_under_tracer() -> bool:
    """`torch.export` and `make_fx` work beneath the modes, so these must pass everything on."""
    mode = torch._C._get_dispatch_mode
    return bool(mode(_TorchDispatchModeKey.FAKE) or mode(_TorchDispatchModeKey.PROXY))


# The rest is for `torch.jit.trace`, which works above them.


def awaits_parts(operator: Any) -> bool:
    """Whether a trace would take the result for a constant, unless `call_parts` computes it."""
    return bool(torch.jit.is_tracing() and _TRACED_BY_PARTS.fullmatch(operator.name()))


def call_parts(operator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """PyTorch has switched the tracer off for the mode."""
    key = DispatchKey.CompositeExplicitAutograd
    if kind_of(operator).is_composite:
        key = DispatchKey.CompositeImplicitAutograd
    with torch._C._SetExcludeDispatchKeyGuard(torch._C._dispatch_key_parse("Tracer"), False):
        return operator._op_dk(key, *args, **kwargs)


def with_tensors(operator: Any, args: Sequence[Any]) -> Sequence[Any]:
    """A trace keeps the 2 of `x // 2` as a tensor. A mode gets it as a number again, which few
    operators accept in a tensor's place."""
    for at in _places_of_tensors(operator):
        if at < len(args) and isinstance(number := args[at], (int, float, complex)):
            tensor = torch.full((), number, dtype=_TYPES_OF_NUMBERS.get(type(number)), device="cpu")
            args = (*args[:at], tensor, *args[at + 1 :])
    return args


@cache
def _places_of_tensors(operator: Any) -> list[int]:
    if torch._C._should_allow_numbers_as_tensors(kind_of(operator).name):
        return []
    types = (each.type for each in operator._schema.arguments)
    return [at for at, type in enumerate(types) if isinstance(type, torch.TensorType)]
