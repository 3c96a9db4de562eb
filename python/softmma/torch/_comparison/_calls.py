"""Follows a run from module to module, and pairs its calls with the baseline's."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import torch
from torch.nn import Module

from .._block import Block
from .._emulate import acting
from .._operators import ModeOfThread
from .._uncompiled import uncompiled
from ._program import uncompiled_form
from ._records import Layer
from ._replicas import Replica
from ._values import Tensors, digest, tensors_of

# A router takes some rows out of a tensor, and later puts them back.
_GATHERS = {"index": 1, "index_select": 2, "masked_select": 1}  # and where the choice is
_SCATTERS = ("index_add", "index_put", "index_copy", "scatter", "masked_scatter")


class Cancelled(BaseException):
    """Unwinds a run that is no longer wanted."""


@dataclass(eq=False)
class Call:
    """One that the baseline made."""

    layer: Layer
    route: int = 0  # digests of the rows that its caller had chosen: those still out,
    history: int = 0  # and all so far
    children: list["Call"] = field(default_factory=list)
    index: int = 0  # in the order of returning
    digest: int = 0  # of its outputs
    size: int = 0  # of its outputs, in bytes
    own_history: int = 0  # a digest of the rows that it chose itself

    @cached_property
    def sole_children(self) -> dict[str, int]:
        """The places of the modules that it calls just once."""
        names = [each.layer.name for each in self.children]
        counts = Counter(names)
        return {name: place for place, name in enumerate(names) if counts[name] == 1}

    def with_descendants(self) -> Iterator["Call"]:
        yield self
        for child in self.children:
            yield from child.with_descendants()


@dataclass
class Frame:
    """A call in progress."""

    name: str
    call: Call | None  # the baseline's that it stands for
    route: int = 0
    history: int = 0
    next_child: int = 0
    has_parted: bool = False
    guesses: dict[str, Call] = field(default_factory=dict)  # pairs made since it parted


class Run:
    """One run of a replica. Subclasses say what a call stands for, and what its return does."""

    def __init__(self, replica: Replica) -> None:
        self.replica, self.is_cancelled = replica, False
        self._stack: list[Frame] = []
        self._paired: list[Call] = []
        self._thread: int | None = None

    def _open(self, name: str, kind: str) -> Call | None:
        raise NotImplementedError

    def _close(self, frame: Frame, output: object) -> None:
        raise NotImplementedError

    @property
    def call(self) -> Call:
        """The innermost that has a pair, and so accounts for a product."""
        return self._paired[-1]

    def execute(self, block: Block) -> object:
        model, self._thread = self.replica.model, threading.get_ident()
        root = uncompiled_form(model)
        for module, name in self.replica.names.items():
            if module is not root:  # These are Module's methods, since TorchScript's refuse hooks.
                enter, leave = partial(self._enter, name), partial(self._leave, name)
                Module.register_forward_pre_hook(module, _on_call(enter), prepend=True)
                Module.register_forward_hook(module, _on_return(leave), always_call=True)
        name = "(model)" if isinstance(model, Module) else "(function)"
        self._enter(name, root)
        with (
            torch.set_grad_enabled(self.replica.takes_gradients),
            torch.jit.optimized_execution(False),
            acting(block),
            _Watching(self._compute),
            self.replica.guard,
        ):
            output = model(*self.replica.args, **self.replica.kwargs)
        self._leave(name, output)
        return output

    def _enter(self, name: str, module: object) -> None:
        if threading.get_ident() == self._thread:  # Calls on other threads have no fixed order.
            call = self._open(name, _kind_of(module))
            self._stack.append(Frame(name, call))
            if call:
                self._paired.append(call)

    def _leave(self, name: str, output: object) -> None:
        if threading.get_ident() == self._thread and self._stack[-1].name == name:
            frame = self._stack[-1]
            self._stack.append(Frame(name, None))  # It takes the operators that `_close` runs.
            self._close(frame, output)
            del self._stack[-2:]
            if frame.call and self._stack:
                self._paired.pop()

    def _compute(self, operator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if self.is_cancelled:
            raise Cancelled
        frame, name = self._stack[-1], operator.overloadpacket.__name__
        self.replica.guard.check(operator, args, kwargs)
        result = operator(*args, **kwargs)
        if name in _GATHERS or name == "nonzero":
            choice = tensors_of(args[_GATHERS[name]] if name in _GATHERS else result).values()
            frame.history = digest(choice, frame.history)
            if name in _GATHERS:
                frame.route = digest(choice, frame.route)
        elif name.startswith(_SCATTERS):
            frame.route = 0
        return result


def _on_call(enter: Callable[[Module], None]) -> Callable[..., None]:
    return uncompiled(lambda module, _inputs: enter(module))


def _on_return(leave: Callable[[object], None]) -> Callable[..., None]:
    return uncompiled(lambda _module, _inputs, output: leave(output))


def _kind_of(callee: object) -> str:
    attribute = "original_name" if isinstance(callee, Module) else "__name__"  # TorchScript's
    return str(getattr(callee, attribute, type(callee).__name__))


class _Watching(ModeOfThread):
    def __init__(self, compute: Callable[..., Any]) -> None:
        super().__init__()
        self._compute = compute

    @uncompiled
    def __torch_dispatch__(
        self, operator: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        return self._compute(operator, args, kwargs or {})


class Survey(Run):
    """A run by itself, which notes its calls."""

    def __init__(self, replica: Replica, on_return: Callable[[Call], None]) -> None:
        super().__init__(replica)
        self.calls: list[Call] = []
        self._counts: Counter[str] = Counter()
        self._on_return = on_return

    def run(self, block: Block) -> Tensors:
        self.replica.load()
        return self.replica.tensors_of(self.execute(block))

    def _open(self, name: str, kind: str) -> Call:
        call = Call(Layer(name, kind, depth=len(self._stack)))
        if self._stack:
            call.route, call.history = self._stack[-1].route, self._stack[-1].history
            self.call.children.append(call)
        return call

    def _close(self, frame: Frame, output: object) -> None:
        call = self.call
        call.index, call.own_history = len(self.calls), frame.history
        tensors = self.replica.tensors_of(output).values()
        call.digest, call.size = digest(tensors), sum(each.nbytes for each in tensors)
        call.layer.call = self._counts[frame.name]
        self._counts[frame.name] += 1
        self.calls.append(call)
        self._on_return(call)


class Follower(Run):
    """A later run. It offers the output of each call that is surely one of the survey's."""

    def __init__(self, replica: Replica, root: Call, offer: Callable[[Call, object], None]) -> None:
        super().__init__(replica)
        self._root, self._offer = root, offer
        self.parted_in: list[Call] = []  # those in which it made other calls or chose other rows
        self.mispaired: list[Call] = []

    def _open(self, name: str, kind: str) -> Call | None:
        if not self._stack:
            return self._root
        caller = self._stack[-1]
        if caller.call is None:
            return None
        children, sole_place = caller.call.children, caller.call.sole_children.get(name)
        place = caller.next_child
        caller.has_parted |= place == len(children) or children[place].layer.name != name
        if caller.has_parted:
            # The order no longer tells which call of a module is which, so each must have just one.
            if name in caller.guesses:
                self.mispaired += caller.guesses.pop(name).with_descendants()
            if sole_place is None or sole_place < place:
                return None
            place = sole_place
            caller.guesses[name] = children[place]
        caller.next_child = place + 1
        call = children[place]
        if sole_place is None:
            return call if call.history == caller.history else None
        return call if call.route == caller.route else None

    def _close(self, frame: Frame, output: object) -> None:
        if call := frame.call:
            is_whole = frame.next_child == len(call.children) and not frame.has_parted
            if not is_whole or frame.history != call.own_history:
                self.parted_in.append(call)
            self._offer(call, output)
