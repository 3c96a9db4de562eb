"""Changes other libraries' functions, where they offer no hook."""

import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

Function = Callable[..., Any]


def wrapped(function: Function, wrapper: Function) -> Function:
    """Stands in for `function`. `wrapper` gets that, and then each call's arguments."""

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return wrapper(function, *args, **kwargs)

    return call


def wrap(owner: object, name: str, wrapper: Function) -> None:
    setattr(owner, name, wrapped(getattr(owner, name), wrapper))


def once(action: Callable[[], None]) -> Callable[[], None]:
    """A thread that comes second waits until the first is done."""
    lock, remembered = threading.Lock(), cache(action)

    @wraps(action)
    def call() -> None:
        with lock:
            remembered()

    return call
