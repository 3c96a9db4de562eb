"""Tells the GPUs from the model's arguments, in the forms that people write them."""

import inspect
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._arithmetic import Arithmetic
from .._block import OPTIONS
from ._program import uncompiled_form
from ._targets import Targets, read_targets


class Arguments(NamedTuple):
    targets: Targets
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


def read_arguments(
    model: Any, inputs: tuple[Any, ...], archs: Any, keywords: dict[str, Any]
) -> Arguments:
    if not callable(model):
        raise TypeError(f"model must be a module or a function, not {type(model).__name__}")
    signature = _signature_of(model)
    ours = keywords.keys() - signature.parameters.keys()
    if archs is None and inputs and _lists_gpus(inputs[-1]):
        inputs, archs = inputs[:-1], inputs[-1]
    elif archs is None and "arch" in ours:
        archs = keywords.pop("arch")
    elif archs is None:
        raise TypeError("name the GPUs, as in compare(model, x, archs=['h100', 'mi300x'])")
    shared = {key: keywords.pop(key) for key in ours & {"float32_as", *OPTIONS}}
    return Arguments(read_targets(archs, shared), *_unpacked(signature, inputs, keywords))


def _signature_of(model: Any) -> inspect.Signature:
    model = uncompiled_form(model)
    try:
        return inspect.signature(getattr(model, "forward", model))
    except ValueError:  # Built-in functions and TorchScript have none.
        return inspect.signature(lambda *args, **kwargs: None)


def _lists_gpus(value: object) -> bool:
    def is_gpu(each: object) -> bool:
        if isinstance(each, Mapping):
            return "arch" in each or "arithmetic" in each
        return isinstance(each, str | os.PathLike | Arithmetic)

    return isinstance(value, list | tuple) and bool(value) and all(map(is_gpu, value))


def _unpacked(
    signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """A lone tuple or dict may hold the arguments, as for `torch.export`, or be one."""
    if len(args) == 1:
        (lone,) = args
        if type(lone) is tuple and (len(lone) == 1 or not _takes(signature, args, kwargs)):
            return lone, kwargs
        if isinstance(lone, Mapping) and lone and lone.keys() <= signature.parameters.keys():
            named = dict(**lone, **kwargs)
            if _takes(signature, (), named):
                return (), named
    return args, kwargs


def _takes(signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    try:
        signature.bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def hint_for(args: tuple[Any, ...]) -> str | None:
    """For a model that has failed, perhaps because its arguments came packed."""
    if len(args) != 1 or not isinstance(args[0], tuple | list | Mapping):
        return None
    stars = "**" if isinstance(args[0], Mapping) else "*"
    return (
        f"The model was given the {type(args[0]).__name__} as one argument. If it holds the "
        f"arguments, write compare(model, {stars}inputs, archs=...)."
    )
