"""What the user asks to run, and the things in it that have a state."""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import torch
from torch import Tensor
from torch.jit import ScriptModule
from torch.nn import Module, Parameter
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from .._tensors import is_plain

_REACH = 4  # A function's modules are sought through this many names, attributes and items.


class Program:
    def __init__(self, model: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.model, self.args, self.kwargs = model, args, kwargs
        self.takes_gradients = self.writes_weights = False  # until a run shows otherwise
        inputs = [(f"input{i}", each) for i, each in enumerate(args)]
        training = Optimizer, LRScheduler, torch.amp.GradScaler
        sought = Module, Tensor, torch.Generator, *training
        found = list(_find(sought, [("", model), *inputs, *kwargs.items()]))
        self.names = _names_of([each for each in found if isinstance(each[1], Module)])
        for module, name in self.names.items():
            _check(module, name)

        def found_of(kinds: Any) -> list[Any]:
            return [value for _, value in found if isinstance(value, kinds)]

        eager = [each for each in self.names if _is_eager(each)]
        self.holders: list[object] = [*eager, *found_of(training), *_owners_of_hooks(eager)]
        """They keep their identity in every run, and each run has its own attributes for them."""

        self.containers = _containers_of(model)
        """The same, with their items. A hook may fill one for the function to return."""

        self.generators: list[torch.Generator] = [torch.default_generator]
        self.generators += found_of(torch.Generator)
        self.tensors: list[Tensor] = [x for module in eager for x in _tensors_of(module)]
        self.tensors += found_of(Tensor)
        self.weights = [x for x in self.tensors if type(x) is Parameter and is_plain(x)]
        """Those whose values runs can share."""


def _names_of(found: list[tuple[str, Module]]) -> dict[Module, str]:
    """Of the modules that were found, and of those in them. A part takes its name in the whole."""
    parts = {part for _, root in found for part in root.modules() if part is not root}
    roots = [(name, root) for name, root in found if root not in parts]
    names: dict[Module, str] = {}
    for prefix, root in roots:
        for name, module in _named_modules(root, prefix if len(roots) > 1 else ""):
            names.setdefault(module, name or "(model)")
    return names


def _owners_of_hooks(modules: list[Module]) -> Iterator[object]:
    """Objects that are hooks, or whose methods are."""
    for module in modules:
        for hook in (*module._forward_pre_hooks.values(), *module._forward_hooks.values()):
            owner = getattr(hook, "__self__", hook)
            is_code = isinstance(owner, FunctionType | partial | type | ModuleType | Module)
            if hasattr(owner, "__dict__") and not is_code:
                yield owner


def _containers_of(model: Any) -> list[Any]:
    """Those that the user's own function names. A library's, such as its caches, are left alone."""
    function = inspect.unwrap(model) if isinstance(model, FunctionType) else None
    variables = _variables(function) if isinstance(function, FunctionType) else ()
    return [value for _, value in variables if isinstance(value, list | dict)]


def _tensors_of(module: Module) -> list[Tensor]:
    return [*module.parameters(recurse=False), *module.buffers(recurse=False)]


def _check(module: Module, name: str) -> None:
    for tensor in _tensors_of(module):
        if torch.nn.parameter.is_lazy(tensor):
            raise ValueError(f"{name} is lazy and has no weights yet; run the model once")
        if not tensor.is_cpu:
            raise ValueError(f"{name} is on {tensor.device}; move the model to the CPU")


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


def _find(kinds: Any, named: Iterable[tuple[str, object]]) -> Iterator[tuple[str, Any]]:
    """The nearest first, each with the names that lead to it."""
    level, seen = list(named), {}
    for _ in range(_REACH + 1):
        values, level = level, []
        for name, value in values:
            if id(value) in seen or isinstance(value, str | int | float):
                continue
            seen[id(value)] = value
            if isinstance(value, kinds):
                yield name, value
            else:
                level += ((_joined(name, str(key)), each) for key, each in _references(value))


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
