"""What the user asks to run, and the modules in it."""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import torch
from torch.jit import ScriptModule
from torch.nn import Module, Parameter

from .._tensors import is_plain

_REACH = 4  # A function's modules are sought through this many names, attributes and items.


class Program:
    def __init__(self, model: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.model, self.args, self.kwargs = model, args, kwargs
        self.names: dict[Module, str] = {}
        roots = _roots_of(model)
        for root, prefix in roots.items():
            for name, module in _named_modules(root, prefix if len(roots) > 1 else ""):
                self.names.setdefault(module, name or "(model)")
        for module, name in self.names.items():
            for tensor in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
                if torch.nn.parameter.is_lazy(tensor):
                    raise ValueError(f"{name} is lazy and has no weights yet; run the model once")
                if not tensor.is_cpu:
                    raise ValueError(f"{name} is on {tensor.device}; move the model to the CPU")

        self.eager = [each for each in self.names if not isinstance(each, ScriptModule)]
        self.weights = [
            weight
            for module in self.eager
            for weight in module.parameters(recurse=False)
            if type(weight) is Parameter and is_plain(weight)
        ]
        """Those that runs can share."""


def uncompiled_form(model: Any) -> Any:
    """The module inside the wrapper of `torch.compile`."""
    return model._modules.get("_orig_mod", model) if _is_eager(model) else model


def _is_eager(model: object) -> bool:
    return isinstance(model, Module) and not isinstance(model, ScriptModule)


def _named_modules(module: Module, name: str) -> Iterator[tuple[str, Module]]:
    """TorchScript shows no calls inside it."""
    module = uncompiled_form(module)
    yield name, module
    for key, child in module.named_children() if _is_eager(module) else ():
        yield from _named_modules(child, _joined(name, key))


def _roots_of(model: object) -> dict[Module, str]:
    """The module itself, a method's owner, or those that a function refers to; with names."""
    roots: dict[Module, str] = {}
    level, seen = [("", model)], set()
    for _ in range(_REACH + 1):
        values, level = level, []
        for name, value in values:
            if isinstance(value, Module):
                roots.setdefault(value, name)
            elif id(value) not in seen and not isinstance(value, str | int | float):
                seen.add(id(value))
                level += ((_joined(name, str(key)), each) for key, each in _references(value))
    return roots


def _references(value: Any) -> Iterable[tuple[object, object]]:
    if inspect.ismethod(value):
        return [("", value.__self__)]
    if isinstance(value, FunctionType):
        return [("", value.__wrapped__)] if hasattr(value, "__wrapped__") else _variables(value)
    if isinstance(value, partial):
        return [("", value.func), *enumerate(value.args), *value.keywords.items()]
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, list | tuple):
        return enumerate(value)
    is_namespace = inspect.ismodule(value) or inspect.isclass(value)
    return () if is_namespace else getattr(value, "__dict__", {}).items()


def _variables(function: FunctionType) -> Iterator[tuple[str, object]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It is not assigned yet.
            yield name, cell.cell_contents
    for name in _names_in(function.__code__):
        if name in function.__globals__:
            yield name, function.__globals__[name]
    yield from (("", each) for each in function.__defaults__ or ())


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names_in(inner)


def _joined(name: str, key: str) -> str:
    return ".".join(filter(None, (name, key)))
